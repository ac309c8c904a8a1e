//! Finds the block of the contract that a shader's block is a copy of.

use shaderpact_contract::{Block, BlockKind, BlockVariable, Shader};

use crate::Location;
use crate::layout::{Layout, plain_name};

/// A block of the contract.
pub(super) struct Declared<'a> {
    pub block: &'a Block,
    pub layout: Layout,
    pub location: Location,
}

impl<'a> Declared<'a> {
    pub fn new(block: &'a Block) -> Self {
        Self { block, layout: Layout::new(&block.members), location: (&block.location).into() }
    }
}

/// A block of a shader, with the contract's block that it is a copy of.
pub(super) struct Matched<'a> {
    pub block: &'a Block,
    /// The entry points that use it, by index.
    pub users: &'a [usize],
    pub layout: Layout,
    pub declared: Option<&'a Declared<'a>>,
    pub location: Location,
}

impl<'a> Matched<'a> {
    /// One for each block of the shader in `file`, in the same order.
    pub fn all(file: &str, shader: &'a Shader, contract: &'a [Declared<'a>]) -> Vec<Self> {
        let matched = |variable: &'a BlockVariable| {
            let layout = Layout::of(variable);
            let declared = counterpart(variable, &layout, contract);
            let mut location = Location::or_file(&variable.block.location, file);
            // If the contract's own text came out differently, the cause lies in the shader that includes it.
            if declared.is_some_and(|declared| declared.location.file == location.file) {
                location = Location::file(file);
            }
            Self { block: &variable.block, users: &variable.users, layout, declared, location }
        };
        shader.blocks.iter().map(matched).collect()
    }

    /// What a message calls it.
    pub fn title(&self) -> String {
        title(self.declared.map_or(self.block, |declared| declared.block))
    }
}

/// What a message calls a block.
pub(super) fn title(block: &Block) -> String {
    match (&*block.name, block.slot()) {
        ("", Some(slot)) => format!("the {} block at {slot}", block.kind),
        ("", None) => format!("the {} block", block.kind),
        (name, _) => format!("`{name}`"),
    }
}

fn counterpart<'a>(variable: &BlockVariable, layout: &Layout, all: &'a [Declared<'a>]) -> Option<&'a Declared<'a>> {
    let block = &variable.block;
    let faults = |declared: &&Declared<'_>| layout.differences(&declared.layout, "").len();
    let at_slot = all.iter().filter(|declared| block.slot().is_some() && declared.block.slot() == block.slot());
    if !block.name.is_empty() {
        let named = |name: &String| all.iter().find(|declared| declared.block.name == *name);
        return variable.type_names.iter().find_map(named).or_else(|| {
            // A structured buffer, or an array in WGSL, has no type of its own: only its variable has a name.
            let instance = plain_name(block.instance.as_ref().filter(|_| variable.is_named_by_instance)?);
            let is_instance = |name: &str| plain_name(name) == instance;
            let by_name = all.iter().find(|declared| is_instance(&declared.block.name));
            let is_called_so = |declared: &&Declared<'_>| {
                let sole_member = if let [only] = &declared.block.members[..] { Some(&only.name) } else { None };
                declared.block.instance.iter().chain(sole_member).any(|name| is_instance(name))
            };
            by_name.or_else(|| at_slot.clone().find(is_called_so))
        });
    }
    if block.kind == BlockKind::Push {
        let mut pushed = all.iter().filter(|declared| declared.block.kind == BlockKind::Push);
        return pushed.next().filter(|_| pushed.next().is_none());
    }
    // Pipelines may use one slot for different blocks. One of another kind is the same block only if it looks it.
    at_slot
        .filter(|declared| declared.block.kind == block.kind || layout.is_same_as(&declared.layout))
        .min_by_key(|declared| (faults(declared), declared.block.kind != block.kind))
}
