//! Mutations of the host: structs whose members move, and copies of constants that change.
//!
//! The guard does not build the host. So a struct is changed in the model, as if it had been edited and built again.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;
use shaderpact_contract::{Member, Scalar, Struct, TokenKind, Type};

use super::{Family, Mutant, Mutation};
use crate::layout::is_padding;
use crate::project::host::{self, HostQuery, ShaderSide};
use crate::project::{Analysis, Project};
use crate::read::token;
use crate::rules::host::declarations::Declaration;
use crate::rules::host::{Compared, compare};
use crate::{Config, Location, Report, Rule, waiver};

const NAMES: &str = "name the members alike, or under `members` in the `[[pair]]`, and remove any waiver of `host`";

const INSERTED: Family = Family { name: "a host struct with one more member", rule: Some(Rule::Host), advice: NAMES };
const SWAPPED: Family = Family { name: "two host members swapped", rule: Some(Rule::Host), advice: NAMES };
const RETYPED: Family = Family { name: "a host member of another type", rule: Some(Rule::Host), advice: NAMES };
const COPY: Family = Family {
    name: "a copied constant with another value",
    rule: Some(Rule::Redeclared),
    advice: "give the copy a value that the guard can work out",
};

/// The size of an inserted member. It equals the largest alignment, so that no padding absorbs it.
const INSERTED_BYTES: u32 = 16;

/// A host struct after one mutation.
struct StructEdit<'a> {
    family: &'static Family,
    /// The member at which the original struct was changed.
    member: &'a Member,
    description: String,
    body: Struct,
}

/// Tries the mutations of each host struct that is compared with a shader.
pub(super) fn mutants(project: &Project, analysis: &Analysis) -> Vec<Mutant> {
    let config = &project.config;
    let shaders = ShaderSide::new(analysis);
    let side = host::read(project, analysis, &HostQuery::for_pairs(config, &shaders)).side;
    let mut by_host: BTreeMap<String, Vec<Compared>> = BTreeMap::new();
    for pair in host::check_structs(config, &shaders, &side, &|_| false, &mut Report::default()).pairs {
        by_host.entry(pair.host.key()).or_default().push(pair);
    }
    let waivers: Vec<_> =
        analysis.outcomes.iter().flat_map(|(_, outcome)| &outcome.waivers).chain(&config.waivers).collect();
    let attempt = |pairs: &Vec<Compared>| -> Vec<Mutant> {
        let host = &pairs[0].host;
        let read = pairs.iter().map(|pair| bytes_read(&shaders.declarations[pair.declaration])).max().unwrap_or(0);
        let mutant = |StructEdit { family, member, description, body }: StructEdit| {
            let mut changed = host.clone();
            changed.found.body = Arc::new(body);
            let mut report = Report::default();
            for pair in pairs {
                compare(&shaders.declarations[pair.declaration], &changed, &pair.renamed, &mut report);
            }
            waiver::apply(waivers.iter().copied(), &mut report);
            Mutant {
                kind: family.name,
                location: if member.location.is_known() { (&member.location).into() } else { host.location.clone() },
                description: format!("in `{}`, {description}", host.found.path()),
                caught_by: report.findings.first().map(|finding| finding.rule),
                advice: family.advice,
            }
        };
        edits(&host.found.body, read).into_iter().map(mutant).collect()
    };
    by_host.into_values().collect::<Vec<_>>().par_iter().flat_map(attempt).collect()
}

/// How many bytes of a host struct a declaration reads.
fn bytes_read(declaration: &Declaration) -> u32 {
    let start = declaration.members.iter().map(|member| member.offset).min().unwrap_or(0);
    let members: Vec<Member> = declaration.real_members().cloned().collect();
    Member::end_of(&members).saturating_sub(start)
}

/// Every mutation of the members in the first `read` bytes of a struct.
fn edits(body: &Struct, read: u32) -> Vec<StructEdit<'_>> {
    let is_read = |member: &Member| member.offset < read && !member.name.is_empty() && !is_padding(&member.name);
    let mut edits = Vec::new();
    for (index, member) in body.members.iter().enumerate().filter(|(_, member)| is_read(member)) {
        let name = &member.name;
        let mut add = |family, description, body| edits.push(StructEdit { family, member, description, body });
        let mut grown = body.clone();
        grown.size += INSERTED_BYTES;
        for later in grown.members.iter_mut().filter(|other| other.offset >= member.offset) {
            later.offset += INSERTED_BYTES;
        }
        let inserted = Member::new("guardMutant", member.offset, Type::Vector(Scalar::F32, INSERTED_BYTES / 4));
        grown.members.insert(index, inserted);
        add(&INSERTED, format!("four floats are put before `{name}`"), grown);

        let is_alike = |next: &&Member| {
            is_read(next) && u64::from(next.offset) == member.end() && next.ty.size() == member.ty.size()
        };
        if let Some(next) = body.members.get(index + 1).filter(is_alike) {
            let mut swapped = body.clone();
            swapped.members[index] = Member { offset: member.offset, ..next.clone() };
            swapped.members[index + 1] = Member { offset: next.offset, ..member.clone() };
            add(&SWAPPED, format!("`{name}` and `{}` change places", next.name), swapped);
        }

        if let Type::Scalar(old @ (Scalar::F32 | Scalar::I32 | Scalar::U32)) = member.ty {
            let new = if old.is_float() { Scalar::I32 } else { Scalar::F32 };
            let mut retyped = body.clone();
            retyped.members[index].ty = Type::Scalar(new);
            add(&RETYPED, format!("`{name}` becomes `{}`", new.glsl_name()), retyped);
        }
    }
    edits
}

/// Puts the digit 1 before the value of each permitted copy of a constant, if that value is a plain number.
pub(super) fn mutations(config: &Config, analysis: &Analysis) -> Vec<Mutation> {
    let is_rejected =
        |file: &str, name: &str| config.constants.iter().any(|listed| listed.is_rejected && listed.lists(file, name));
    let listed =
        config.constants.iter().flat_map(|listed| &listed.copies[1..]).map(|named| (&*named.file, named.own_name()));
    let on_host =
        analysis.outcomes.iter().filter(|(job, _)| job.kind.is_host()).flat_map(|(_, outcome)| &outcome.copies);
    let mut copies: Vec<(&str, &str)> = listed.chain(on_host.map(|copy| (&*copy.location.file, &*copy.name))).collect();
    copies.sort_unstable();
    copies.dedup();
    let changed = |(file, name): (&str, &str)| {
        let source = analysis.tree.source(file).ok()?;
        let number = value_offset(source.text(), name)?;
        let mutation = Mutation::replace(&COPY, &source, number..number, "1", format!("`{name}` gains a digit"));
        Some(Mutation { location: Location::within(&source, number..number + 1), ..mutation })
    };
    copies.into_iter().filter(|(file, name)| !is_rejected(file, name)).filter_map(changed).collect()
}

/// The offset of the number in `NAME = 8` or `#define NAME 8`.
fn value_offset(text: &str, name: &str) -> Option<usize> {
    text.match_indices(name).find_map(|(at, _)| {
        let declaration = text[at..].split(['\n', ';', ',']).next().unwrap_or_default();
        let mut tokens = token::lex(declaration, token::Language::Cpp);
        tokens.retain(|token| token.is_code());
        let [first, .., number] = tokens[..] else { return None };
        let is_decimal = number.kind == TokenKind::Number && !number.text.starts_with('0');
        let is_macro = text[..at].trim_end().ends_with("define");
        let is_whole_value = is_macro || declaration[..number.start].trim_end().ends_with(" =");
        (first.is(name) && is_decimal && is_whole_value).then_some(at + number.start)
    })
}
