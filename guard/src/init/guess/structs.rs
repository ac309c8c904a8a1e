//! Guesses which host struct fills each block, and which blocks are copies of each other.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use rayon::prelude::*;

use super::evidence::{Evidence, is_bare_array, subject};
use super::mentions::{Mentions, Nearness};
use crate::Location;
use crate::config::{Named, Pair, own_name};
use crate::layout::{Layout, Renamed};
use crate::paths::{are_close, split};
use crate::project::host::ShaderSide;
use crate::read::Kind;
use crate::rules::host::declarations::Declaration;
use crate::rules::host::pairing::{Counterpart, Pairing};
use crate::rules::host::side::{HostSide, HostType, are_related, member_names};

/// What a struct gains for lying in the shader's own package: more than another can for agreeing with it.
const OWN_PACKAGE: f32 = 3.0;

/// In a file with more structs than this, one that has a block's bytes may have them by chance.
const MANY_STRUCTS: usize = 32;

fn named(file: &str, name: String) -> Named {
    Named { file: file.to_owned(), name, location: Location::default() }
}

fn of_shader(declaration: &Declaration) -> Named {
    named(&declaration.file, declaration.key())
}

/// How a host file stands to a declaration. One that is imported may be filled by a file that names none of its importers.
fn nearness_of(declaration: &Declaration, host: &str, mentions: &Mentions) -> Nearness {
    let is_imported = Kind::of_contract(&declaration.file).has_imports()
        && declaration.users.iter().any(|user| *user != declaration.file);
    match mentions.nearness(host, declaration.users.iter().copied().chain([&*declaration.file])) {
        Nearness::Apart if is_imported && mentions.packages.are_linked(host, &declaration.file) => Nearness::Unknown,
        nearness => nearness,
    }
}

/// The host's structs, by what may lead to them.
struct Hosts<'a> {
    all: &'a [HostType],
    members: Vec<BTreeSet<String>>,
    by_member: HashMap<String, Vec<usize>>,
    by_subject: HashMap<String, Vec<usize>>,
    by_file: BTreeMap<&'a str, Vec<usize>>,
}

impl<'a> Hosts<'a> {
    fn new(all: &'a [HostType]) -> Self {
        let members: Vec<_> = all.iter().map(|host| member_names(&host.found.body.members)).collect();
        let mut hosts =
            Self { all, members, by_member: HashMap::new(), by_subject: HashMap::new(), by_file: BTreeMap::new() };
        for (index, host) in all.iter().enumerate().filter(|(_, host)| !host.found.body.name.is_empty()) {
            hosts.members[index].iter().for_each(|name| hosts.by_member.entry(name.clone()).or_default().push(index));
            hosts.by_subject.entry(subject(own_name(&host.found.body.name))).or_default().push(index);
            hosts.by_file.entry(&host.location.file).or_default().push(index);
        }
        hosts
    }

    fn best(
        &self,
        declaration: &Declaration,
        mentions: &Mentions,
        is_allowed: &dyn Fn(&HostType) -> bool,
    ) -> Option<&'a HostType> {
        let own = member_names(declaration.members);
        let nearness = |file: &str| match file == declaration.file {
            true => Nearness::Near,
            false => match nearness_of(declaration, file, mentions) {
                Nearness::Near if mentions.serves_many(file) && self.by_file[file].len() > MANY_STRUCTS => {
                    Nearness::Unknown
                }
                nearness => nearness,
            },
        };
        let by_file: HashMap<&str, Nearness> = self.by_file.keys().map(|&file| (file, nearness(file))).collect();
        let near = self.by_file.iter().filter(|(file, _)| by_file[*file] == Nearness::Near).map(|(_, hosts)| hosts);
        let namesakes = self.by_subject.get(&subject(declaration.name));
        let sharing = own.iter().filter_map(|name| self.by_member.get(name));
        let candidates: BTreeSet<usize> = near.chain(namesakes).chain(sharing).flatten().copied().collect();
        let judged = candidates.into_iter().filter_map(|index| {
            let host = &self.all[index];
            let composed = host.composed_names(&own);
            let members = composed.as_ref().unwrap_or(&self.members[index]);
            // A wrapper is left to the struct in it, unless the host has a wrapper too.
            if !is_allowed(host) || declaration.is_wrapper() && own.is_disjoint(members) {
                return None;
            }
            let namesakes =
                self.by_subject[&subject(own_name(&host.found.body.name))].iter().map(|&other| &self.all[other]);
            let is_sole = namesakes
                .filter(|other| other.found.body.name == host.found.body.name)
                .all(|other| other.key() == host.key());
            let evidence = Evidence::new((declaration, &own), (host, members), by_file[&*host.location.file]);
            let is_in_package = mentions.packages.of(&host.location.file) == mentions.packages.of(&declaration.file);
            evidence
                .is_enough(host, is_sole)
                .then(|| (evidence.weight() + if is_in_package { OWN_PACKAGE } else { 0.0 }, host))
        });
        judged.rev().max_by(|(a, _), (b, _)| a.total_cmp(b)).map(|(_, host)| host)
    }
}

/// The pairs that `known` lacks.
pub(super) fn guess(shaders: &ShaderSide, host: &HostSide, known: &[Pair], mentions: &Mentions) -> Vec<Pair> {
    let declarations = &shaders.declarations;
    let pairing = Pairing::new(declarations, host, known);
    let listed = |is_meant: &dyn Fn(&Pair) -> bool| -> HashSet<usize> {
        known
            .iter()
            .filter(|pair| is_meant(pair))
            .flat_map(|pair| &pair.shaders)
            .flat_map(|named| pairing.shader(named))
            .collect()
    };
    let paired = listed(&|pair| pair.host.is_some() && !pair.is_rejected);
    let hosts = Hosts::new(&host.structs);
    let best = |index: usize| hosts.best(&declarations[index], mentions, &|host| !pairing.is_rejected(index, host));

    // The structs in a block need a pair of their own only where the block has none.
    let own_blocks = shaders.uses.iter().filter(|used| !used.follows_contract).map(|used| used.declaration);
    let in_contract =
        (0..declarations.len()).filter(|&index| declarations[index].in_contract && declarations[index].block.is_some());
    let mut level: BTreeSet<usize> = own_blocks.chain(in_contract).collect();
    let mut chosen: BTreeMap<usize, Option<&HostType>> = BTreeMap::new();
    while !level.is_empty() {
        let guessed: Vec<_> =
            level.par_iter().map(|&index| (index, (!paired.contains(&index)).then(|| best(index)).flatten())).collect();
        chosen.extend(guessed.iter().copied());
        let parts = guessed.into_iter().flat_map(|(index, host)| -> Vec<usize> {
            let declaration = &declarations[index];
            let omits_tail = |host: &HostType| {
                Layout::new(declaration.members).compare_with_host(&host.found.body, &Renamed::new()).omits_tail
            };
            match host {
                None if !paired.contains(&index) => declaration.parts.iter().map(|&(part, _)| part).collect(),
                host => declaration.tail().filter(|_| host.is_none_or(omits_tail)).into_iter().collect(),
            }
        });
        level = parts.filter(|part| !chosen.contains_key(part)).collect();
    }
    // A block that only wraps a struct of its name is written as that struct is, so it needs no entry beside it.
    let paired_names: HashSet<String> = paired.iter().map(|&it| of_shader(&declarations[it]).to_string()).collect();
    chosen.retain(|&index, _| !paired_names.contains(&of_shader(&declarations[index]).to_string()));
    adopt_copies(declarations, &mut chosen);
    drop_alternatives(declarations, &mut chosen);

    let mut pairs: BTreeMap<(bool, String), Pair> = BTreeMap::new();
    let mut add = |host: Named, declaration: &Declaration, is_rejected: bool| {
        let pair = pairs.entry((is_rejected, host.to_string())).or_insert(Pair {
            host: Some(host),
            shaders: Vec::new(),
            members: Renamed::new(),
            is_rejected,
        });
        pair.shaders.push(of_shader(declaration));
    };
    let mut written = HashSet::new();
    let mut meant: HashMap<usize, String> = HashMap::new();
    for (index, host) in chosen.iter().filter_map(|(&index, host)| Some((index, (*host)?))) {
        // Builds that give one declaration several layouts may each have a struct of their own.
        written.insert(of_shader(&declarations[index]).to_string());
        meant.insert(index, host.key());
        add(named(&host.location.file, host.found.path()), &declarations[index], false);
    }
    let lone: Vec<usize> =
        chosen.into_keys().filter(|&index| !written.contains(&of_shader(&declarations[index]).to_string())).collect();
    for &index in &lone {
        // `guard check` would pair these by their names, and nothing else speaks for it.
        for counterpart in pairing.by_name(index) {
            let Counterpart::Described(host) = counterpart else { continue };
            let own = member_names(declarations[index].members);
            let evidence = Evidence::new((&declarations[index], &own), (host, &BTreeSet::new()), Nearness::Near);
            let is_apart = nearness_of(&declarations[index], &host.location.file, mentions) == Nearness::Apart;
            let is_alike = evidence.agrees
                || host.is_plain_data() && are_related(declarations[index].members, &host.found.body.members);
            add(named(&host.location.file, host.found.path()), &declarations[index], is_apart || !is_alike);
        }
    }
    let grouped = listed(&|pair| pair.host.is_none());
    let groups = groups_of_copies(declarations, lone.into_iter().filter(|index| !grouped.contains(index)));
    let mut pairs: Vec<Pair> = pairs.into_values().chain(groups).collect();
    for pair in &mut pairs {
        pair.shaders.sort_by_key(Named::to_string);
        pair.shaders.dedup_by_key(|named| named.to_string());
        pair.members = other_names(pair, &pairing, declarations, &meant);
    }
    pairs
}

/// The host's names for the members of a pair, where they differ and all its shaders that agree say the same.
/// `meant` has the host struct that was chosen for each declaration.
fn other_names(
    pair: &Pair,
    pairing: &Pairing,
    declarations: &[Declaration],
    meant: &HashMap<usize, String>,
) -> Renamed {
    let hosts = pair.host.iter().filter(|_| !pair.is_rejected).flat_map(|named| pairing.host(named));
    let mut names: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for host in hosts {
        let Counterpart::Described(host) = host else { continue };
        let layouts = pair.shaders.iter().flat_map(|named| pairing.shader(named));
        for index in layouts.filter(|index| meant.get(index).is_none_or(|key| *key == host.key())) {
            let found = Layout::new(declarations[index].members).compare_with_host(&host.found.body, &Renamed::new());
            for (own, other) in found.renamed.into_iter().filter(|_| found.differences.is_empty()) {
                names.entry(own).or_default().insert(other);
            }
        }
    }
    names
        .into_iter()
        .filter(|(_, all)| all.len() == 1)
        .filter_map(|(own, mut all)| Some((own, all.pop_first()?)))
        .collect()
}

/// Whether two declarations look like one, of which either may have missed some members.
///
/// A name such as `UBO` proves nothing, so then they must also share their folder and their slot, and one must have all
/// the members of the other.
fn are_copies(a: &Declaration, b: &Declaration) -> bool {
    if a.name != b.name || a.kind() != b.kind() {
        return false;
    }
    if !subject(a.name).is_empty() {
        return are_close(&a.file, &b.file) && are_related(a.members, b.members);
    }
    let slot = |one: &Declaration| one.block.and_then(|block| block.slot());
    let own = member_names(a.members);
    let other = member_names(b.members);
    let is_part = own.is_subset(&other) || other.is_subset(&own);
    let is_most = 2 * own.len().min(other.len()) > own.len().max(other.len());
    (split(&a.file).0, slot(a)) == (split(&b.file).0, slot(b)) && is_part && is_most && own.len() > 1
}

/// Gives a declaration that has no host struct that of its copies. It may have drifted too far to find it alone.
fn adopt_copies(declarations: &[Declaration], chosen: &mut BTreeMap<usize, Option<&HostType>>) {
    let mut by_name: HashMap<&str, Vec<(&Declaration, &HostType)>> = HashMap::new();
    for (declaration, host) in chosen.iter().filter_map(|(&index, host)| Some((&declarations[index], (*host)?))) {
        by_name.entry(declaration.name).or_default().push((declaration, host));
    }
    for (&index, host) in chosen.iter_mut().filter(|(_, host)| host.is_none()) {
        let mut namesakes = by_name.get(declarations[index].name).into_iter().flatten();
        *host = namesakes.find(|(other, _)| are_copies(&declarations[index], other)).map(|&(_, host)| host);
    }
}

/// Leaves unpaired a name that conditions give to a uniform and to a storage block. The host has a struct for each,
/// and a pair would hold both blocks to one of them.
fn drop_alternatives(declarations: &[Declaration], chosen: &mut BTreeMap<usize, Option<&HostType>>) {
    let mut by_name: HashMap<(&str, &str), Vec<&Declaration>> = HashMap::new();
    for own in chosen.keys().map(|&index| &declarations[index]).filter(|own| own.block.is_some()) {
        by_name.entry((&own.file, own.name)).or_default().push(own);
    }
    for (&index, host) in chosen.iter_mut() {
        let own = &declarations[index];
        let is_alternative = |other: &&Declaration| other.kind() != own.kind() && other.location != own.location;
        if by_name.get(&(&*own.file, own.name)).is_some_and(|all| own.block.is_some() && all.iter().any(is_alternative))
        {
            *host = None;
        }
    }
}

/// Groups the copies of each block or struct that has no host struct and is not the contract's.
fn groups_of_copies(declarations: &[Declaration], lone: impl Iterator<Item = usize>) -> Vec<Pair> {
    let mut layouts: HashMap<(&str, &str), usize> = HashMap::new();
    declarations.iter().for_each(|found| *layouts.entry((&found.file, found.name)).or_default() += 1);
    // A pair would hold all layouts of a declaration to each other.
    let is_fixed = |found: &Declaration| layouts[&(&*found.file, found.name)] == 1 || found.block.is_none();
    let varying: HashSet<&str> = declarations.iter().filter(|found| !is_fixed(found)).map(|found| found.name).collect();
    let is_operand =
        |found: &Declaration| is_bare_array(found.members) && (found.name.len() < 3 || varying.contains(found.name));
    let is_telling =
        |found: &&Declaration| !found.in_contract && !found.name.is_empty() && is_fixed(found) && !is_operand(found);
    let mut by_name: BTreeMap<&str, Vec<&Declaration>> = BTreeMap::new();
    for declaration in lone.map(|index| &declarations[index]).filter(is_telling) {
        by_name.entry(declaration.name).or_default().push(declaration);
    }
    let mut pairs = Vec::new();
    for namesakes in by_name.into_values() {
        // First those that are the same, so that a copy which has drifted joins the many and not the other way round.
        let mut alike: Vec<Vec<&Declaration>> = Vec::new();
        for declaration in namesakes {
            let is_same = |group: &&mut Vec<&Declaration>| {
                are_copies(group[0], declaration)
                    && Layout::new(group[0].members).is_same_as(&Layout::new(declaration.members))
            };
            match alike.iter_mut().find(is_same) {
                Some(group) => group.push(declaration),
                None => alike.push(vec![declaration]),
            }
        }
        alike.sort_by_key(|group| std::cmp::Reverse(group.len()));
        let mut groups: Vec<Vec<&Declaration>> = Vec::new();
        for group in alike {
            let takes = |larger: &&mut Vec<&Declaration>| {
                let is_outvoted = group.len() == 1 && larger.len() > 1;
                (is_outvoted || !subject(group[0].name).is_empty()) && are_copies(larger[0], group[0])
            };
            match groups.iter_mut().find(takes) {
                Some(larger) => larger.extend(group),
                None => groups.push(group),
            }
        }
        let files = |group: &Vec<&Declaration>| group.iter().map(|copy| &copy.file).collect::<BTreeSet<_>>().len();
        let pair = |group: Vec<&Declaration>| Pair {
            host: None,
            shaders: group.into_iter().map(of_shader).collect(),
            members: Renamed::new(),
            is_rejected: false,
        };
        pairs.extend(groups.into_iter().filter(|group| files(group) > 1).map(pair));
    }
    pairs
}
