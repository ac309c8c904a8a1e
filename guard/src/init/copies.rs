//! Decides what belongs in a first contract, and finds the copies of it that already disagree.
//!
//! A name alone proves little: two hundred samples may each have a `UBO`. So blocks count as copies only if they share
//! most of their members, and a name that stands for different things stays out of the contract.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use shaderpact_contract::{
    Block, BlockKind, Constant, Contract, Descriptor, Location as Place, Member, Slot, Struct, Type,
};

use super::guess::evidence::{is_bare_array, subject};
use super::inventory::{Inventory, Reflected};
use crate::layout::{Layout, normalized_name};
use crate::paths::{are_close, name_of, split};
use crate::project::options;
use crate::project::tree::Reader;
use crate::read::Kind;
use crate::rules::redeclared::plain_number;
use crate::{Finding, Location, Rule};

/// What the first contract will hold.
#[derive(Default)]
pub(super) struct Choice<'a> {
    /// The project's own headers that can be the contract as they are.
    pub headers: Vec<String>,
    pub blocks: Vec<RepeatedBlock<'a>>,
    /// The constants that give the lengths of arrays in `blocks`.
    pub constants: Vec<&'a Constant>,
    pub disagreements: Vec<Finding>,
    /// The names that stand for different blocks in different shaders.
    ambiguous: BTreeSet<&'a str>,
    /// The blocks whose copies are at different sets or bindings.
    without_one_slot: BTreeSet<&'a str>,
    /// The names of the structs in `headers` and of the blocks, which no drafted struct may take.
    pub taken: BTreeSet<String>,
}

/// A block that several shaders declare.
#[derive(Clone, Copy)]
pub(super) struct RepeatedBlock<'a> {
    /// The best of the copies.
    pub block: &'a Block,
    /// Whether all copies have its set and binding.
    pub has_one_slot: bool,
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

/// Groups declarations by name. A declaration that many shaders include counts once.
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

/// Chooses the contract. Repeated blocks are chosen only if a header is to be drafted for them.
pub(super) fn choose(inventory: &Inventory, drafts_header: bool) -> Choice<'_> {
    let all_blocks = inventory.shaders.iter().flat_map(|shader| &shader.blocks);
    let bound =
        all_blocks.filter(|block| matches!(block.kind, BlockKind::Uniform | BlockKind::Storage | BlockKind::Push));
    let blocks = by_name(bound, |block| (&block.name, &block.location));
    let constants = by_name(inventory.shaders.iter().flat_map(|shader| &shader.constants), |constant| {
        (&constant.name, &constant.location)
    });

    let mut choice = Choice::default();
    let mut repeated = Vec::new();
    for (&name, sources) in &blocks {
        let best = best_copy(sources);
        let names = BTreeSet::from([name.to_owned(), normalized_name(name)]);
        let reflected = names.iter().filter_map(|name| inventory.reflected.get(name)).flatten();
        let copies: Vec<BlockCopy> =
            sources.iter().map(|&block| block.into()).chain(reflected.map(BlockCopy::from)).collect();
        if sources.iter().all(|copy| are_related(copy, best)) && read_one_buffer(&copies, best) {
            choice.disagreements.extend(disagreements(&copies, best));
            let has_one_slot = copies.iter().all(|copy| copy.slot == best.slot());
            if drafts_header && sources.len() > 1 {
                repeated.push(RepeatedBlock { block: best, has_one_slot });
            }
            if !has_one_slot {
                choice.without_one_slot.insert(name);
            }
        } else {
            choice.ambiguous.insert(name);
            choice.disagreements.extend(disagreements_within_pipelines(sources));
        }
    }

    let mut limits = BTreeSet::new();
    repeated.iter().for_each(|repeated| add_length_constants(&repeated.block.members, &mut limits));
    let shared = choose_headers(inventory, &blocks, &constants, &mut choice);
    choice.blocks = repeated.into_iter().filter(|repeated| shared.block(&repeated.block.name).is_none()).collect();
    choice.taken =
        shared.structs.iter().map(|own| own.name.clone()).chain(blocks.keys().map(|&name| name.to_owned())).collect();
    limits.retain(|name| shared.constant(name).is_none());
    for copies in limits.into_iter().filter_map(|name| constants.get(name)) {
        choose_constant(copies, &mut choice);
    }
    choice.disagreements.sort();
    choice
}

/// Takes the copy whose value is the most common, and reports the copies that have another.
fn choose_constant<'a>(copies: &[&'a Constant], choice: &mut Choice<'a>) {
    let are_equal = |a: &Constant, b: &Constant| plain_number(a.value) == plain_number(b.value);
    let votes = |constant: &&&Constant| copies.iter().filter(|other| are_equal(other, constant)).count();
    let Some(&best) = copies.iter().rev().max_by_key(votes) else { return };
    choice.constants.push(best);
    for copy in copies.iter().filter(|copy| !are_equal(copy, best)) {
        let message = format!("`{}` is {} here, and {} in {}", copy.name, copy.value, best.value, file(&best.location));
        let finding = Finding::new(Rule::Redeclared, Location::from(&copy.location), message);
        choice.disagreements.push(finding.related(Location::from(&best.location), "the draft takes this one"));
    }
}

/// Takes each header that declares a block, a struct in a block or a limit, if it can be read together with those that
/// are already taken. Returns what they declare.
fn choose_headers(
    inventory: &Inventory,
    blocks: &BTreeMap<&str, Vec<&Block>>,
    constants: &BTreeMap<&str, Vec<&Constant>>,
    choice: &mut Choice,
) -> Contract {
    let mut limits: BTreeSet<&str> = inventory.on_host.iter().map(String::as_str).collect();
    let mut locations = Vec::new();
    for block in blocks.values().flatten() {
        add_length_constants(&block.members, &mut limits);
        locations.push(&block.location);
        add_struct_locations(&block.members, &mut locations);
    }
    let limits = limits.into_iter().filter_map(|name| constants.get(name)).flatten();
    locations.extend(limits.map(|constant| &constant.location));
    let shaders: BTreeSet<&str> = inventory.shaders.iter().map(|shader| &*shader.file).collect();
    let mut pending: BTreeSet<&str> = locations.into_iter().map(file).filter(|file| !shaders.contains(file)).collect();

    let options =
        options(inventory.config(), &Reader::new(&inventory.analysis.tree), inventory.config().defines.clone());
    let mut taken = Vec::new();
    let mut shared = Contract::default();
    // One header may rely on another without including it, so those that fail are tried again after each success.
    while let Some((header, contract)) = pending.iter().find_map(|&header| {
        let (contract, diagnostics) = Contract::load(&[&taken[..], &[header]].concat(), &options);
        (diagnostics.is_empty() && suits_all_shaders(&contract, inventory, choice)).then_some((header, contract))
    }) {
        pending.remove(header);
        taken.push(header);
        shared = contract;
    }
    choice.headers = taken.into_iter().map(str::to_owned).collect();
    shared
}

/// Whether each name of a possible contract means the same in every shader. A nearby copy that differs is no obstacle,
/// since that is the drift which the contract is there to find.
fn suits_all_shaders(contract: &Contract, inventory: &Inventory, choice: &Choice) -> bool {
    let constants: HashMap<&str, _> = contract.constants.iter().map(|shared| (&*shared.name, shared)).collect();
    let structs: HashMap<&str, _> = contract.structs.iter().map(|shared| (&*shared.name, shared)).collect();
    let is_nearby_copy = |own: &Place, shared: &Place| own != shared && are_close(file(own), file(shared));
    let suits_block = |own: &Block| {
        contract.block(&own.name).is_none_or(|shared| {
            !choice.ambiguous.contains(&*own.name)
                && (shared.binding.is_none() || !choice.without_one_slot.contains(&*own.name))
                && (own.location != shared.location || layout(own).is_same_as(&layout(shared)))
        })
    };
    let suits_constant = |own: &Constant| {
        let shared = constants.get(&*own.name);
        shared.is_none_or(|shared| own.value == shared.value || is_nearby_copy(&own.location, &shared.location))
    };
    let suits_struct = |own: &Struct| {
        structs.get(&*own.name).is_none_or(|shared| {
            let is_drift = is_nearby_copy(&own.location, &shared.location) && share_most(&own.members, &shared.members);
            is_drift || own.members.iter().map(name_and_type).eq(shared.members.iter().map(name_and_type))
        })
    };
    let suits_descriptor = |own: &Descriptor| {
        let is_namesake = |shared: &&Descriptor| {
            shared.kind == own.kind && normalized_name(&shared.name) == normalized_name(&own.name)
        };
        contract.descriptors.iter().filter(is_namesake).all(|shared| {
            shared.slot == own.slot && shared.count == own.count || is_nearby_copy(&own.location, &shared.location)
        })
    };
    inventory.shaders.iter().all(|shader| {
        shader.blocks.iter().all(suits_block)
            && shader.descriptors.iter().all(suits_descriptor)
            && shader.constants.iter().all(suits_constant)
            && shader.structs.iter().all(|own| suits_struct(own))
    })
}

/// Adds the constants that give the lengths of arrays among the members.
fn add_length_constants<'a>(members: &'a [Member], names: &mut BTreeSet<&'a str>) {
    for member in members {
        let mut ty = &member.ty;
        while let Type::Array(array) = ty {
            names.extend(array.depends_on.iter().map(String::as_str));
            ty = &array.element;
        }
        if let Type::Struct(inner) = ty {
            add_length_constants(&inner.members, names);
        }
    }
}

/// Adds the locations of the structs among the members, at any depth.
fn add_struct_locations<'a>(members: &'a [Member], places: &mut Vec<&'a Place>) {
    for member in members {
        if let Type::Struct(inner) = member.ty.innermost() {
            places.push(&inner.location);
            add_struct_locations(&inner.members, places);
        }
    }
}

/// A member's name and type, which do not depend on the packing that its struct is used in.
fn name_and_type(member: &Member) -> (&str, String) {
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
    let are_other_operands = is_bare_array(&a.members)
        && is_bare_array(&b.members)
        && name_and_type(&a.members[0]) != name_and_type(&b.members[0]);
    a.kind == b.kind && share_most(&a.members, &b.members) && !are_other_operands
}

/// Whether related blocks are likely to read one buffer: each agrees with the best copy, or is in a nearby file.
fn read_one_buffer(copies: &[BlockCopy], best: &Block) -> bool {
    let home = file(&best.location);
    let expected = layout(best);
    // A generic name such as `UBO` needs more evidence.
    let is_generic = subject(&best.name).is_empty();
    let is_close = |copy: &BlockCopy| {
        if is_generic {
            split(&copy.location.file).0 == split(home).0 && copy.slot.is_some() && copy.slot == best.slot()
        } else {
            are_close(&copy.location.file, home)
        }
    };
    copies.iter().all(|copy| is_close(copy) || copy.layout.differences(&expected, "").is_empty())
}

/// The copy in a header, or else the one that the most others agree with. The longest breaks a tie.
fn best_copy<'a>(copies: &[&'a Block]) -> &'a Block {
    /// The copies that have one layout.
    struct Group<'a> {
        block: &'a Block,
        layout: Layout,
        count: usize,
    }

    let is_in_header = |block: &Block| Kind::of_shader(file(&block.location)).and_then(Kind::stage).is_none();
    let mut groups: Vec<Group> = Vec::new();
    for &block in copies {
        let layout = layout(block);
        let Some(group) = groups.iter_mut().find(|group| group.layout.is_same_as(&layout)) else {
            groups.push(Group { block, layout, count: 1 });
            continue;
        };
        group.count += 1;
        if is_in_header(block) {
            group.block = block;
        }
    }
    let votes = |candidate: &Layout| -> usize {
        let agreeing = groups.iter().filter(|group| group.layout.differences(candidate, "").is_empty());
        agreeing.map(|group| group.count).sum()
    };
    let best =
        groups.iter().rev().max_by_key(|group| (is_in_header(group.block), votes(&group.layout), group.block.size));
    best.map_or(copies[0], |group| group.block)
}

fn disagreements(copies: &[BlockCopy], best: &Block) -> Vec<Finding> {
    let expected = layout(best);
    let there = file(&best.location);
    let disagreement = |copy: &BlockCopy| {
        let differences = copy.layout.differences(&expected, &format!("in {there}"));
        let message = format!("two copies of `{}` disagree: {}", best.name, differences.first()?.message);
        let table = copy.layout.side_by_side(&expected, &differences, [split(&copy.location.file).1, split(there).1]);
        let finding = Finding::new(Rule::Layout, copy.location.clone(), message);
        Some(finding.related(Location::from(&best.location), "the other copy").note(table))
    };
    copies.iter().filter_map(disagreement).collect()
}

/// Compares the copies in stages of one name. Those run together, so the same slot means the same buffer there.
fn disagreements_within_pipelines(blocks: &[&Block]) -> Vec<Finding> {
    let mut together: BTreeMap<_, Vec<&Block>> = BTreeMap::new();
    for block in blocks {
        let (folder, file) = split(file(&block.location));
        together.entry((folder, file.split('.').next(), block.set, block.binding)).or_default().push(block);
    }
    let compare = |blocks: Vec<&Block>| {
        let best = best_copy(&blocks);
        let related: Vec<BlockCopy> =
            blocks.into_iter().filter(|block| are_related(block, best)).map(BlockCopy::from).collect();
        disagreements(&related, best)
    };
    together.into_values().flat_map(compare).collect()
}
