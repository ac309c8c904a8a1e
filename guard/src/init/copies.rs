//! Decides what belongs in a first contract, and finds the copies of it that already disagree.
//!
//! A name alone proves little: two hundred samples may each have a `UBO`. So blocks count as copies only if they share
//! most of their members, and a name that stands for different things stays out of the contract.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use shaderpact_contract::{Block, BlockKind, Constant, Contract, Location as Place, Member, Slot, Type};

use super::guess::evidence::{is_bare_array, subject};
use super::inventory::{Inventory, Reflected};
use crate::layout::{Layout, plain_name};
use crate::paths::{are_close, name_of, split};
use crate::project::options;
use crate::project::tree::Reader;
use crate::read::Kind;
use crate::rules::redeclared::plain_number;
use crate::{Finding, Location, Rule};

#[derive(Default)]
pub(super) struct Choice<'a> {
    /// The project's own headers that can be the contract as they are.
    pub headers: Vec<String>,
    /// The best copy of each repeated block, and whether all copies have its set and binding.
    pub blocks: Vec<(&'a Block, bool)>,
    pub constants: Vec<&'a Constant>,
    pub disagreements: Vec<Finding>,
    ambiguous: BTreeSet<&'a str>,
    /// The blocks whose copies are at different sets or bindings.
    unbound: BTreeSet<&'a str>,
    /// The names of the structs in `headers` and of the blocks.
    pub taken: BTreeSet<String>,
}

/// A block of a source or of a module, for comparison.
struct BlockCopy {
    location: Location,
    layout: Layout,
    slot: Option<Slot>,
}

impl From<&Block> for BlockCopy {
    fn from(block: &Block) -> Self {
        Self { location: (&block.location).into(), layout: layout(block), slot: block.slot() }
    }
}

impl From<&Reflected> for BlockCopy {
    fn from(block: &Reflected) -> Self {
        Self { location: Location::file(&block.file), layout: block.layout.clone(), slot: block.slot }
    }
}

fn file(place: &Place) -> &str {
    name_of(&place.source)
}

/// Declarations by name. One that many shaders include counts once.
fn by_name<'a, T>(
    all: impl Iterator<Item = &'a T>,
    key: impl Fn(&'a T) -> (&'a String, &'a Place),
) -> BTreeMap<&'a str, Vec<&'a T>> {
    let mut groups: BTreeMap<&str, Vec<&T>> = BTreeMap::new();
    let mut seen = BTreeSet::new();
    for item in all {
        let (name, place) = key(item);
        if seen.insert((name, file(place), place.span.start)) {
            groups.entry(name).or_default().push(item);
        }
    }
    groups
}

/// Repeated blocks are chosen only if `drafts_header` says so.
pub(super) fn choose(inventory: &Inventory, drafts_header: bool) -> Choice<'_> {
    let bound = inventory
        .shaders
        .iter()
        .flat_map(|shader| &shader.blocks)
        .filter(|block| matches!(block.kind, BlockKind::Uniform | BlockKind::Storage | BlockKind::Push));
    let blocks = by_name(bound, |block| (&block.name, &block.location));
    let constants = by_name(inventory.shaders.iter().flat_map(|shader| &shader.constants), |constant| {
        (&constant.name, &constant.location)
    });

    let mut choice = Choice::default();
    let mut repeated = Vec::new();
    for (&name, sources) in &blocks {
        let best = best_of(sources);
        let names = BTreeSet::from([name.to_owned(), plain_name(name)]);
        let reflected = names.iter().filter_map(|name| inventory.reflected.get(name)).flatten();
        let copies: Vec<BlockCopy> =
            sources.iter().map(|&block| block.into()).chain(reflected.map(BlockCopy::from)).collect();
        if sources.iter().all(|copy| are_related(copy, best)) && is_one_thing(&copies, best) {
            choice.disagreements.extend(disagreements(&copies, best));
            let has_slot = copies.iter().all(|copy| copy.slot == best.slot());
            repeated.extend((sources.len() > 1 && drafts_header).then_some((best, has_slot)));
            choice.unbound.extend((!has_slot).then_some(name));
        } else {
            choice.ambiguous.insert(name);
            choice.disagreements.extend(disagreements_within_pipelines(sources));
        }
    }

    let mut limits = BTreeSet::new();
    repeated.iter().for_each(|(block, _)| lengths(&block.members, &mut limits));
    let shared = choose_headers(inventory, &blocks, &constants, &mut choice);
    choice.blocks = repeated.into_iter().filter(|(block, _)| shared.block(&block.name).is_none()).collect();
    choice.taken =
        shared.structs.iter().map(|own| own.name.clone()).chain(blocks.keys().map(|&name| name.to_owned())).collect();
    for copies in
        limits.into_iter().filter(|name| shared.constant(name).is_none()).filter_map(|name| constants.get(name))
    {
        let agreeing = |constant: &&&Constant| {
            copies.iter().filter(|other| plain_number(other.value) == plain_number(constant.value)).count()
        };
        let Some(&best) = copies.iter().rev().max_by_key(agreeing) else { continue };
        choice.constants.push(best);
        for copy in copies.iter().filter(|copy| plain_number(copy.value) != plain_number(best.value)) {
            let message =
                format!("`{}` is {} here, and {} in {}", copy.name, copy.value, best.value, file(&best.location));
            choice.disagreements.push(
                Finding::new(Rule::Redeclared, Location::from(&copy.location), message)
                    .related(Location::from(&best.location), "the draft takes this one"),
            );
        }
    }
    choice.disagreements.sort();
    choice
}

/// Takes each header that declares a block, a struct in one, or a limit, if it can be read beside those already taken. Gives what they
/// declare.
fn choose_headers(
    inventory: &Inventory,
    blocks: &BTreeMap<&str, Vec<&Block>>,
    constants: &BTreeMap<&str, Vec<&Constant>>,
    choice: &mut Choice,
) -> Contract {
    let mut limits: BTreeSet<&str> = inventory.on_host.iter().map(String::as_str).collect();
    blocks.values().flatten().for_each(|block| lengths(&block.members, &mut limits));
    let limits = limits.into_iter().filter_map(|name| constants.get(name)).flatten().map(|constant| &constant.location);
    let places = limits.chain(blocks.values().flatten().map(|block| &block.location));
    let mut in_blocks = Vec::new();
    blocks.values().flatten().for_each(|block| struct_places(&block.members, &mut in_blocks));
    let places = places.chain(in_blocks);
    let shaders: BTreeSet<&str> = inventory.shaders.iter().map(|shader| &*shader.file).collect();
    let mut pending: BTreeSet<&str> = places.map(file).filter(|file| !shaders.contains(file)).collect();

    let options = options(inventory.config(), &Reader::new(&inventory.survey.tree), inventory.config().defines.clone());
    // Whatever shader includes it, it must declare the same thing.
    let is_fixed = |contract: &Contract| {
        let all_blocks = inventory.shaders.iter().flat_map(|shader| &shader.blocks);
        let mut blocks = all_blocks.filter_map(|own| Some((own, contract.block(&own.name)?)));
        let shared_constants: HashMap<&str, _> =
            contract.constants.iter().map(|shared| (&*shared.name, shared)).collect();
        let all_constants = inventory.shaders.iter().flat_map(|shader| &shader.constants);
        let mut constants = all_constants.filter_map(|own| Some((own, *shared_constants.get(&*own.name)?)));
        let shared_structs: HashMap<&str, _> = contract.structs.iter().map(|shared| (&*shared.name, shared)).collect();
        let all_structs = inventory.shaders.iter().flat_map(|shader| &shader.structs);
        let mut structs = all_structs.filter_map(|own| Some((own, *shared_structs.get(&*own.name)?)));
        blocks.all(|(own, shared)| {
            !choice.ambiguous.contains(&*own.name)
                && (shared.binding.is_none() || !choice.unbound.contains(&*own.name))
                && (own.location != shared.location || layout(own).is_same_as(&layout(shared)))
        }) && constants.all(|(own, shared)| {
            let is_drift = own.location != shared.location && are_close(file(&own.location), file(&shared.location));
            own.value == shared.value || is_drift
        }) && structs.all(|(own, shared)| {
            let is_drift = own.location != shared.location
                && are_close(file(&own.location), file(&shared.location))
                && share_most(&own.members, &shared.members);
            is_drift || own.members.iter().map(declared).eq(shared.members.iter().map(declared))
        })
    };
    let mut taken = Vec::new();
    let mut shared = Contract::default();
    // One header may rely on another without including it, so those that fail are tried again after each success.
    while let Some((header, contract)) = pending.iter().find_map(|&header| {
        let (contract, diagnostics) = Contract::load(&[&taken[..], &[header]].concat(), &options);
        (diagnostics.is_empty() && is_fixed(&contract)).then_some((header, contract))
    }) {
        pending.remove(header);
        taken.push(header);
        shared = contract;
    }
    choice.headers = taken.into_iter().map(str::to_owned).collect();
    shared
}

/// Adds the constants that give the lengths of arrays among the members.
fn lengths<'a>(members: &'a [Member], names: &mut BTreeSet<&'a str>) {
    for member in members {
        let mut ty = &member.ty;
        while let Type::Array(array) = ty {
            names.extend(array.depends_on.iter().map(String::as_str));
            ty = &array.element;
        }
        if let Type::Struct(inner) = ty {
            lengths(&inner.members, names);
        }
    }
}

/// Adds the places of the structs among the members, at any depth.
fn struct_places<'a>(members: &'a [Member], places: &mut Vec<&'a Place>) {
    for member in members {
        if let Type::Struct(inner) = member.ty.innermost() {
            places.push(&inner.location);
            struct_places(&inner.members, places);
        }
    }
}

/// A member as it is written, whatever layout its struct is used in.
fn declared(member: &Member) -> (&str, String) {
    (&member.name, member.ty.to_string())
}

fn layout(block: &Block) -> Layout {
    Layout::new(&block.members)
}

/// Whether most of the members of the shorter list are in the other.
fn share_most(a: &[Member], b: &[Member]) -> bool {
    2 * a.iter().filter(|member| b.iter().any(|other| other.name == member.name)).count() > a.len().min(b.len())
}

fn are_related(a: &Block, b: &Block) -> bool {
    let are_other_operands =
        is_bare_array(&a.members) && is_bare_array(&b.members) && declared(&a.members[0]) != declared(&b.members[0]);
    a.kind == b.kind && share_most(&a.members, &b.members) && !are_other_operands
}

/// Whether related blocks are likely to read one buffer: each agrees with the best, or lies close to it.
fn is_one_thing(copies: &[BlockCopy], best: &Block) -> bool {
    let home = file(&best.location);
    let expected = layout(best);
    let is_close = |copy: &BlockCopy| match subject(&best.name).is_empty() {
        true => split(&copy.location.file).0 == split(home).0 && copy.slot.is_some() && copy.slot == best.slot(),
        false => are_close(&copy.location.file, home),
    };
    copies.iter().all(|copy| is_close(copy) || copy.layout.differences(&expected, "").is_empty())
}

/// The copy in a header, or else the one that the most others agree with, and of those the longest.
fn best_of<'a>(copies: &[&'a Block]) -> &'a Block {
    let is_in_header = |block: &Block| Kind::of_shader(file(&block.location)).and_then(Kind::stage).is_none();
    let mut distinct: Vec<(&Block, Layout, usize)> = Vec::new();
    for &copy in copies {
        let own = layout(copy);
        match distinct.iter_mut().find(|(_, other, _)| other.is_same_as(&own)) {
            Some((first, _, count)) => (*first, *count) = (if is_in_header(copy) { copy } else { *first }, *count + 1),
            None => distinct.push((copy, own, 1)),
        }
    }
    let support = |candidate: &Layout| {
        distinct
            .iter()
            .filter(|(_, other, _)| other.differences(candidate, "").is_empty())
            .map(|(.., count)| count)
            .sum::<usize>()
    };
    distinct
        .iter()
        .rev()
        .max_by_key(|(block, layout, _)| (is_in_header(block), support(layout), block.size))
        .map_or(copies[0], |(block, ..)| block)
}

fn disagreements(copies: &[BlockCopy], best: &Block) -> Vec<Finding> {
    let expected = layout(best);
    let there = file(&best.location);
    let disagreement = |copy: &BlockCopy| {
        let differences = copy.layout.differences(&expected, &format!("in {there}"));
        let message = format!("two copies of `{}` disagree: {}", best.name, differences.first()?.message);
        let table = copy.layout.beside(&expected, &differences, [split(&copy.location.file).1, split(there).1]);
        let finding = Finding::new(Rule::Layout, copy.location.clone(), message);
        Some(finding.related(Location::from(&best.location), "the other copy").note(table))
    };
    copies.iter().filter_map(disagreement).collect()
}

/// Stages of one name run together, so there the same slot means the same buffer, whatever it is called elsewhere.
fn disagreements_within_pipelines(blocks: &[&Block]) -> Vec<Finding> {
    let mut together: BTreeMap<_, Vec<&Block>> = BTreeMap::new();
    for block in blocks {
        let (folder, file) = split(file(&block.location));
        together.entry((folder, file.split('.').next(), block.set, block.binding)).or_default().push(block);
    }
    let compare = |blocks: Vec<&Block>| {
        let best = best_of(&blocks);
        let related: Vec<BlockCopy> =
            blocks.into_iter().filter(|block| are_related(block, best)).map(BlockCopy::from).collect();
        disagreements(&related, best)
    };
    together.into_values().flat_map(compare).collect()
}
