//! Mutations of WGSL, Slang and HLSL: copies of constants, structs that drift or grow, and inputs that nothing feeds.

use std::collections::BTreeSet;
use std::ops::Range;

use shaderpact_contract::{Block, BlockKind, Location as Place, Stage, StageInterface, Varying};

use super::modules::{FAR_LOCATION, GROWN, UNFED};
use super::names::COPY;
use super::{Family, Mutation};
use crate::paths::name_of;
use crate::project::Analysis;
use crate::read::Kind;
use crate::read::token::{self, Language, Token, find_end};
use crate::{Config, Rule};

const DRIFTED: Family =
    Family { name: "a copy with a member moved", rule: Some(Rule::Layout), advice: "remove the waiver that covers it" };

pub(super) fn mutations(config: &Config, analysis: &Analysis) -> Vec<Mutation> {
    let built = || analysis.outcomes.iter().filter(|(job, _)| job.kind.has_imports() || job.kind.language().is_some());
    let shaders = || built().filter_map(|(_, outcome)| outcome.shader.as_ref());
    let contract = &analysis.contract;
    let is_shared = |place: &Place| contract.files.iter().any(|file| file == place.file());

    let mut mutations = Vec::new();
    let roots = built().filter(|(job, outcome)| job.kind.has_imports() && !outcome.is_header).map(|(job, _)| &job.file);
    let roots: Vec<_> =
        BTreeSet::from_iter(roots).into_iter().filter_map(|file| analysis.tree.source(file).ok()).collect();
    for (constant, source) in contract.constants.iter().zip(roots.iter().cycle()) {
        let line = format!("fn guard_mutant() {{ const {} = {}; }}", constant.name, constant.value);
        mutations.push(Mutation::append(&COPY, source, &line, format!("`{line}` is added")));
    }
    for block in contract.blocks.iter().filter(|block| is_wgsl(&block.location)) {
        let max_size = match block.kind {
            BlockKind::Push => config.device.max_push_constants_size,
            BlockKind::Uniform => config.device.max_uniform_buffer_range,
            _ => continue,
        };
        mutations.extend(with_member(&GROWN, block, &format!("guard_mutant: array<vec4f, {}>,", max_size / 16 + 1)));
    }
    let blocks = shaders().flat_map(|shader| &shader.blocks).map(|variable| &variable.block);
    let copies = blocks.filter(|own| !is_shared(&own.location) && contract.block(&own.name).is_some());
    let vector = |copy: &Block| if is_wgsl(&copy.location) { "guard_mutant: vec4f," } else { "float4 guardMutant;" };
    mutations.extend(copies.filter_map(|copy| with_member(&DRIFTED, copy, vector(copy))));

    let stages = || shaders().flat_map(|shader| &shader.stages);
    // An input in a struct that a vertex stage returns is skipped, since it would move on both sides.
    let written: BTreeSet<String> =
        stages().flat_map(|entry| &entry.outputs).map(|own| own.location.to_string()).collect();
    let is_fragment = |entry: &&StageInterface| entry.stage == Some(Stage::Fragment);
    let read = stages().filter(is_fragment).flat_map(|entry| &entry.inputs).filter(|own| own.accessed.contains(&true));
    mutations.extend(read.filter(|input| !written.contains(&input.location.to_string())).filter_map(moved_input));

    let mut seen = BTreeSet::new();
    mutations.retain(|mutation| seen.insert((mutation.location.clone(), mutation.description.clone())));
    mutations
}

fn is_wgsl(place: &Place) -> bool {
    Kind::of_contract(name_of(&place.source)).has_imports()
}

/// Inserts a member before the first member of a block's struct.
fn with_member(family: &'static Family, block: &Block, member: &str) -> Option<Mutation> {
    let Place { source, span } = &block.location;
    // A `cbuffer` may have a `register` before its members.
    let brace = source.text()[span.end..].find(['{', ';']).map(|at| span.end + at)?;
    let description = format!("`{}` gains the first member `{}`", block.name, member.trim_end_matches([',', ';']));
    let at = brace + 1;
    source.text()[brace..].starts_with('{').then(|| Mutation::replace(family, source, at..at, member, description))
}

fn moved_input(input: &Varying) -> Option<Mutation> {
    let Place { source, span } = &input.location;
    let before = &source.text()[..span.start];
    let (bytes, text) = match is_wgsl(&input.location) {
        true => (location_value(&token::lex(before, Language::Wgsl))?, FAR_LOCATION.to_owned()),
        false => {
            let tokens = token::lex(before, Language::Cpp);
            let tokens: Vec<Token> = tokens.into_iter().filter(Token::is_code).collect();
            let declaration = declaration_at_end(&tokens);
            let start = declaration.first()?.start;
            let attribute = (start..start, format!("[[vk::location({FAR_LOCATION})]] "));
            location_value(declaration).map_or(attribute, |bytes| (bytes, FAR_LOCATION.to_owned()))
        }
    };
    let description = format!("`{}` moves to location {FAR_LOCATION}", input.name);
    Some(Mutation::replace(&UNFED, source, bytes, &text, description))
}

/// The bytes between the parentheses of the last `location(…)`.
fn location_value(tokens: &[Token]) -> Option<Range<usize>> {
    let value = tokens.windows(2).rposition(|pair| pair[0].is("location") && pair[1].is("("))? + 2;
    Some(tokens.get(value)?.start..tokens.get(find_end(tokens, value, &[]))?.start)
}

/// The tokens of the member or parameter that some tokens of HLSL end in.
fn declaration_at_end<'a>(tokens: &'a [Token<'a>]) -> &'a [Token<'a>] {
    let mut depth = 0;
    let before = tokens.iter().rposition(|word| {
        match word.text {
            ")" | "]" => depth += 1,
            "(" | "[" => depth -= 1,
            _ => {}
        }
        depth < 0 || depth == 0 && matches!(word.text, ";" | "," | "{")
    });
    &tokens[before.map_or(0, |at| at + 1)..]
}
