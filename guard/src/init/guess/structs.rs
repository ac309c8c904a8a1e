//! Guesses which host struct fills each block.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};

use rayon::prelude::*;

use super::block_copies::{are_copies, groups_of_copies};
use super::evidence::{Evidence, MemberNames, subject};
use super::mentions::{Mentions, Nearness};
use crate::Location;
use crate::config::{DeclarationRef, Pair, own_name};
use crate::layout::{Layout, RenamedMembers};
use crate::project::host::ShaderSide;
use crate::read::Kind;
use crate::rules::host::declarations::Declaration;
use crate::rules::host::pairing::{Counterpart, Pairing};
use crate::rules::host::side::{HostSide, HostType, are_related, member_names};

/// The weight that a struct gains for being in the shader's own package. It outweighs another struct's agreement.
const OWN_PACKAGE: f32 = 3.0;

/// In a file with more structs than this, one that has a block's bytes may have them by chance.
const MANY_STRUCTS: usize = 32;

fn named(file: &str, name: String) -> DeclarationRef {
    DeclarationRef { file: file.to_owned(), name, location: Location::default() }
}

pub(super) fn of_shader(declaration: &Declaration) -> DeclarationRef {
    named(&declaration.file, declaration.key())
}

/// How closely a host file is tied to a declaration. An imported one may be filled by a file that names no importer.
fn nearness_of(declaration: &Declaration, host: &str, mentions: &Mentions) -> Nearness {
    let is_imported = Kind::of_contract(&declaration.file).has_imports()
        && declaration.users.iter().any(|user| *user != declaration.file);
    match mentions.nearness(host, declaration.users.iter().copied().chain([&*declaration.file])) {
        Nearness::Apart if is_imported && mentions.packages.are_linked(host, &declaration.file) => Nearness::Unknown,
        nearness => nearness,
    }
}

/// A host struct that may fill a declaration.
#[derive(Clone, Copy)]
struct Guess<'a> {
    host: &'a HostType,
    /// See [`Evidence::is_slight`].
    is_slight: bool,
}

/// The host's structs, indexed by what may lead to them.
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

    /// The struct with the best evidence of filling a declaration, among those that `is_allowed` accepts.
    fn best(
        &self,
        declaration: &Declaration,
        mentions: &Mentions,
        is_allowed: &dyn Fn(&HostType) -> bool,
    ) -> Option<Guess<'a>> {
        let own = member_names(declaration.members);
        let nearness = |file: &str| match nearness_of(declaration, file, mentions) {
            _ if file == declaration.file => Nearness::Near,
            Nearness::Near if mentions.serves_many(file) && self.by_file[file].len() > MANY_STRUCTS => {
                Nearness::Unknown
            }
            nearness => nearness,
        };
        let by_file: HashMap<&str, Nearness> = self.by_file.keys().map(|&file| (file, nearness(file))).collect();
        let near = self.by_file.iter().filter(|(file, _)| by_file[*file] == Nearness::Near).map(|(_, hosts)| hosts);
        let namesakes = self.by_subject.get(&subject(declaration.name));
        let sharing = own.iter().filter_map(|name| self.by_member.get(name));
        let candidates: BTreeSet<usize> = near.chain(namesakes).chain(sharing).flatten().copied().collect();
        let weighed = candidates.into_iter().filter_map(|index| {
            let host = &self.all[index];
            let composed = host.composed_names(&own);
            let members = composed.as_ref().unwrap_or(&self.members[index]);
            // A block that only wraps a struct is paired through that struct, unless the host has a wrapper too.
            if !is_allowed(host) || declaration.is_wrapper() && own.is_disjoint(members) {
                return None;
            }
            let namesakes =
                self.by_subject[&subject(own_name(&host.found.body.name))].iter().map(|&other| &self.all[other]);
            let is_unique = namesakes
                .filter(|other| other.found.body.name == host.found.body.name)
                .all(|other| other.key() == host.key());
            let names = MemberNames { shader: &own, host: members };
            let evidence = Evidence::new(declaration, host, names, by_file[&*host.location.file]);
            // The only struct of a name, with the same members, outweighs what the two files mention.
            let is_linked = || mentions.packages.are_linked(&host.location.file, &declaration.file);
            let is_enough = evidence.is_enough(host, is_unique) || is_unique && evidence.is_plain_copy() && is_linked();
            let is_in_package = mentions.packages.of(&host.location.file) == mentions.packages.of(&declaration.file);
            let weight = evidence.weight() + if is_in_package { OWN_PACKAGE } else { 0.0 };
            is_enough.then_some((weight, Guess { host, is_slight: evidence.is_slight(host) }))
        });
        weighed.rev().max_by(|(a, _), (b, _)| a.total_cmp(b)).map(|(_, guess)| guess)
    }
}

/// The host struct that was chosen for each declaration that needs one, by the declaration's index.
type Chosen<'a> = BTreeMap<usize, Option<&'a HostType>>;

/// The pairs that `known` lacks.
pub(super) fn guess(shaders: &ShaderSide, host: &HostSide, known: &[Pair], mentions: &Mentions) -> Vec<Pair> {
    let declarations = &shaders.declarations;
    let pairing = Pairing::new(declarations, host, known);
    let listed_in = |is_wanted: &dyn Fn(&Pair) -> bool| -> HashSet<usize> {
        let listed = known.iter().filter(|pair| is_wanted(pair)).flat_map(|pair| &pair.shaders);
        listed.flat_map(|named| pairing.shader(named)).collect()
    };
    let paired = listed_in(&|pair| pair.host.is_some() && !pair.is_rejected);
    let grouped = listed_in(&|pair| pair.host.is_none());
    let hosts = Hosts::new(&host.structs);
    let best = |index: usize| hosts.best(&declarations[index], mentions, &|host| !pairing.is_rejected(index, host));
    let known_names = known.iter().filter(|pair| !pair.is_rejected).filter_map(|pair| pair.host.as_ref());
    let known_hosts = known_names.flat_map(|named| pairing.host(named)).filter_map(|host| match host {
        Counterpart::Described(host) => Some(host.identity()),
        Counterpart::Undescribed(_) => None,
    });
    let mut chosen = choose(shaders, &paired, known_hosts, best);

    // A block that only wraps a struct of its own name is written like that struct, so it needs no second entry.
    let entry_of = |index: usize| of_shader(&declarations[index]).to_string();
    let paired_entries: HashSet<String> = paired.iter().copied().map(entry_of).collect();
    chosen.retain(|&index, _| !paired_entries.contains(&entry_of(index)));
    adopt_copies(declarations, &mut chosen);
    drop_alternatives(declarations, &mut chosen);

    let mut pairs: BTreeMap<(bool, String), Pair> = BTreeMap::new();
    let mut add = |host: &HostType, index: usize, is_rejected: bool| {
        let pair = pairs.entry((is_rejected, host.identity())).or_insert_with(|| Pair {
            host: Some(named(&host.location.file, host.found.path())),
            shaders: Vec::new(),
            members: RenamedMembers::new(),
            is_rejected,
        });
        pair.shaders.push(of_shader(&declarations[index]));
    };
    // Builds that give one declaration several layouts may each have a struct of their own, and share one entry.
    let mut written = HashSet::new();
    for (index, host) in chosen.iter().filter_map(|(&index, host)| Some((index, (*host)?))) {
        written.insert(entry_of(index));
        add(host, index, false);
    }
    let unpaired: Vec<usize> = chosen.keys().copied().filter(|&index| !written.contains(&entry_of(index))).collect();
    // `guard check` would pair these by their names alone, so each is written down, as a pair or as rejected.
    for &index in &unpaired {
        for counterpart in pairing.by_name(index) {
            if let Counterpart::Described(host) = counterpart {
                add(host, index, !is_plausible(&declarations[index], host, mentions));
            }
        }
    }
    let groups = groups_of_copies(declarations, unpaired.into_iter().filter(|index| !grouped.contains(index)));
    let mut pairs: Vec<Pair> = pairs.into_values().chain(groups).collect();
    for pair in &mut pairs {
        pair.shaders.sort_by_key(DeclarationRef::to_string);
        pair.shaders.dedup_by_key(|named| named.to_string());
        pair.members = renamed_members(pair, &pairing, declarations, &chosen);
    }
    pairs
}

/// Chooses a host struct for each block that is not `paired` yet, and then for the structs that this leaves uncovered.
/// `known_hosts` are the identities of the host structs that the configuration pairs.
fn choose<'a>(
    shaders: &ShaderSide,
    paired: &HashSet<usize>,
    known_hosts: impl Iterator<Item = String>,
    best: impl Fn(usize) -> Option<Guess<'a>> + Sync,
) -> Chosen<'a> {
    let declarations = &shaders.declarations;
    let own_blocks = shaders.uses.iter().filter(|used| !used.follows_contract).map(|used| used.declaration);
    let contract_blocks =
        (0..declarations.len()).filter(|&index| declarations[index].in_contract && declarations[index].block.is_some());
    let uncovered_parts = |(index, host): (usize, Option<&HostType>)| -> Vec<usize> {
        let declaration = &declarations[index];
        if host.is_none() && !paired.contains(&index) {
            return declaration.parts.iter().map(|part| part.declaration).collect();
        }
        let omits_runtime_array = |host: &HostType| {
            Layout::new(declaration.members)
                .compare_with_host(&host.found.body, &RenamedMembers::new())
                .omits_runtime_array
        };
        declaration.runtime_element().filter(|_| host.is_none_or(omits_runtime_array)).into_iter().collect()
    };
    let mut level: BTreeSet<usize> = own_blocks.chain(contract_blocks).collect();
    let mut chosen = Chosen::new();
    let mut guesses: Vec<(usize, Guess)> = Vec::new();
    while !level.is_empty() {
        let guessed: Vec<_> =
            level.par_iter().map(|&index| (index, if paired.contains(&index) { None } else { best(index) })).collect();
        let hosts = guessed.iter().map(|&(index, guess)| (index, guess.map(|guess| guess.host)));
        chosen.extend(hosts.clone());
        guesses.extend(guessed.iter().filter_map(|&(index, guess)| Some((index, guess?))));
        level = hosts.flat_map(uncovered_parts).filter(|part| !chosen.contains_key(part)).collect();
    }
    // A struct that plainly fills one declaration is not also paired with another on slight evidence.
    let mut taken: HashSet<String> = known_hosts.collect();
    taken.extend(guesses.iter().filter(|(_, guess)| !guess.is_slight).map(|(_, guess)| guess.host.identity()));
    for (index, _) in guesses.iter().filter(|(_, guess)| guess.is_slight && taken.contains(&guess.host.identity())) {
        chosen.insert(*index, None);
    }
    chosen
}

/// Whether a host struct that has only a declaration's name in its favour may be meant for it.
fn is_plausible(declaration: &Declaration, host: &HostType, mentions: &Mentions) -> bool {
    let names = MemberNames { shader: &member_names(declaration.members), host: &BTreeSet::new() };
    let is_alike = Evidence::new(declaration, host, names, Nearness::Near).agrees
        || host.is_plain_data() && are_related(declaration.members, &host.found.body.members);
    is_alike && nearness_of(declaration, &host.location.file, mentions) != Nearness::Apart
}

/// The host's name for each member that the shaders of a pair call something else, if all that agree imply the same.
fn renamed_members(pair: &Pair, pairing: &Pairing, declarations: &[Declaration], chosen: &Chosen) -> RenamedMembers {
    let hosts = pair.host.iter().filter(|_| !pair.is_rejected).flat_map(|named| pairing.host(named));
    let mut names: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
    for host in hosts {
        let Counterpart::Described(host) = host else { continue };
        let layouts = pair.shaders.iter().flat_map(|named| pairing.shader(named));
        let is_meant =
            |index: &usize| chosen.get(index).copied().flatten().is_none_or(|own| own.identity() == host.identity());
        for index in layouts.filter(is_meant) {
            let found =
                Layout::new(declarations[index].members).compare_with_host(&host.found.body, &RenamedMembers::new());
            for (own, other) in found.renamed.into_iter().filter(|_| found.differences.is_empty()) {
                names.entry(own).or_default().insert(other);
            }
        }
    }
    names.retain(|_, candidates| candidates.len() == 1);
    names.into_iter().filter_map(|(own, mut candidates)| Some((own, candidates.pop_first()?))).collect()
}

/// Gives a declaration without a host struct that of its copies. It may have drifted too far to find the struct itself.
fn adopt_copies(declarations: &[Declaration], chosen: &mut Chosen) {
    let mut by_name: HashMap<&str, Vec<(&Declaration, &HostType)>> = HashMap::new();
    for (declaration, host) in chosen.iter().filter_map(|(&index, host)| Some((&declarations[index], (*host)?))) {
        by_name.entry(declaration.name).or_default().push((declaration, host));
    }
    for (&index, host) in chosen.iter_mut().filter(|(_, host)| host.is_none()) {
        let mut namesakes = by_name.get(declarations[index].name).into_iter().flatten();
        *host = namesakes.find(|(other, _)| are_copies(&declarations[index], other)).map(|&(_, host)| host);
    }
}

/// Unpairs a name that is a uniform block in one branch of a conditional and a storage block in another. The host has a
/// struct for each, and a pair would compare both blocks with one of them.
fn drop_alternatives(declarations: &[Declaration], chosen: &mut Chosen) {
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
