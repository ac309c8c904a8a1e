//! Compares the interface of a prebuilt module with that of its source.
//!
//! An optimiser removes what is unused, so the module may lack parts of its source. It may not have anything more.

use shaderpact_contract::{Block, BlockKind, BlockVariable, Descriptor, Shader, StageInterface, Type, Varying};

use crate::layout::Layout;
use crate::rules::matching::title;

const THERE: &str = "in the source";

/// Something that a module has and its source does not.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Mismatch {
    pub message: String,
    /// Two layouts side by side.
    pub table: Option<String>,
}

impl Mismatch {
    pub fn new(message: String) -> Self {
        Self { message, table: None }
    }
}

/// The source's counterpart of a module's block: the most similar of those that are bound in the same way.
fn partner<'a>(own: &BlockVariable, source: &'a Shader) -> Option<&'a BlockVariable> {
    let layout = Layout::of(own);
    let is_bound_alike = |other: &&BlockVariable| match own.block.kind {
        BlockKind::Reference => other.block.kind == BlockKind::Reference && other.block.name == own.block.name,
        kind => (other.block.kind, other.block.slot()) == (kind, own.block.slot()),
    };
    source.blocks.iter().filter(is_bound_alike).min_by_key(|other| {
        let there = Layout::of(other);
        let is_renamed = other.block.name != own.block.name;
        (layout.differences(&there, THERE).len(), is_renamed, !layout.is_same_as(&there), other.users.is_empty())
    })
}

/// The source's counterpart of each block of a module.
pub(crate) fn partners<'a>(module: &Shader, source: &'a Shader) -> Vec<Option<&'a Block>> {
    module.blocks.iter().map(|own| partner(own, source).map(|other| &other.block)).collect()
}

/// Every difference. `has_all_members` says that no optimiser has removed members from the module's blocks.
pub(crate) fn mismatches(module: &Shader, source: &Shader, has_all_members: bool) -> Vec<Mismatch> {
    let descriptors = module.descriptors.iter().filter_map(|own| descriptor_mismatch(own, source));
    let blocks = module.blocks.iter().filter_map(|own| block_mismatch(own, source, has_all_members));
    let stages = module.stages.iter().flat_map(|own| stage_mismatches(own, source));
    descriptors.map(Mismatch::new).chain(blocks).chain(stages.map(Mismatch::new)).collect()
}

fn descriptor_mismatch(own: &Descriptor, source: &Shader) -> Option<String> {
    let Descriptor { name, kind, slot, .. } = own;
    let namesake = source.descriptors.iter().find(|other| !name.is_empty() && other.name == *name);
    if let Some(moved) = namesake.filter(|other| other.slot != *slot) {
        return Some(format!("`{name}` is at {slot} here and at {} {THERE}", moved.slot));
    }
    let mut at_slot = source.descriptors.iter().filter(|other| other.slot == *slot).peekable();
    let Some(first) = at_slot.peek().copied() else {
        return Some(format!("{slot} holds a {kind} here and nothing {THERE}"));
    };
    let is_alike = |other: &Descriptor| (other.kind, &other.image, other.count) == (*kind, &own.image, own.count);
    (!at_slot.any(is_alike)).then(|| format!("{slot} holds {} here and {} {THERE}", describe(own), describe(first)))
}

fn describe(descriptor: &Descriptor) -> String {
    let image = descriptor.image.as_ref().map(|image| {
        let format = image.format.clone().unwrap_or_else(|| Type::Scalar(image.sampled).to_string());
        format!(" ({}, {format})", image.view)
    });
    format!("`{}{}`{}", descriptor.kind, descriptor.count, image.unwrap_or_default())
}

fn block_mismatch(own: &BlockVariable, source: &Shader, has_all_members: bool) -> Option<Mismatch> {
    let Some(other) = partner(own, source) else {
        // A block that has a binding is reported by `descriptor_mismatch`.
        let is_missing = own.block.slot().is_none() && own.block.kind != BlockKind::Reference;
        return is_missing.then(|| Mismatch::new(format!("the source has no {} block", own.block.kind)));
    };
    let here = Layout::of(own);
    let there = Layout::of(other);
    let differences = here.differences(&there, THERE);
    let fault = match differences.first() {
        Some(first) => first.message.clone(),
        None if has_all_members && !here.is_same_as(&there) => {
            format!(
                "it has fewer members here, and takes {} bytes to the source's {}",
                own.block.size, other.block.size
            )
        }
        None => return None,
    };
    let table = Some(here.side_by_side(&there, &differences, ["here", THERE]));
    Some(Mismatch { message: format!("in {}, {fault}", title(&other.block)), table })
}

fn stage_mismatches(own: &StageInterface, source: &Shader) -> Vec<String> {
    let alike = source.stages.iter().filter(|other| other.stage == own.stage);
    let Some(other) = alike.min_by_key(|other| other.name != own.name) else { return Vec::new() };
    let missing = |noun: &str, here: &[Varying], there: &[Varying]| {
        let is_missing = |own: &&Varying| {
            own.accessed.contains(&true) && there.iter().all(|other| other.components != own.components)
        };
        let own = here.iter().find(is_missing)?;
        let (location, ..) = own.components.first()?;
        Some(format!("the source has no {noun} of type `{}` at location {location}", own.ty))
    };
    let workgroups = own.workgroup_size.zip(other.workgroup_size).filter(|(here, there)| here != there);
    let workgroup = workgroups.map(|(here, there)| format!("the workgroup is {here:?} here and {there:?} {THERE}"));
    let input = missing("input", &own.inputs, &other.inputs);
    let output = missing("output", &own.outputs, &other.outputs);
    [input, output, workgroup].into_iter().flatten().collect()
}
