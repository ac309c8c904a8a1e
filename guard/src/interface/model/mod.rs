//! The description of a project's pipelines.
//!
//! Every `name` in it is an ASCII identifier that is unique among its siblings: in `snake_case`, or
//! in `CamelCase` for a block. It may still be a keyword. A `declared` name is the user's own text.

mod layout;
mod pipeline;
mod vertex;

use std::collections::HashSet;
use std::sync::Arc;

pub use layout::*;
pub use pipeline::*;
use serde::{Deserialize, Serialize};
use shaderpact_contract::{Contract, Member, Slot, Struct, Type};
pub use vertex::*;

/// Everything that a host needs to create a project's pipelines and to fill their sets.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Interface {
    /// Every module that has an entry point, whether or not a pipeline runs it.
    pub modules: Vec<Module>,
    /// The pipelines of `guard.toml` in its order, and then those that need no entry there.
    pub pipelines: Vec<Pipeline>,
    /// The pipeline layouts. Several pipelines may share one.
    pub layouts: Vec<PipelineLayout>,
    /// The layouts of descriptor sets. Several pipeline layouts may share one.
    pub sets: Vec<SetLayout>,
    /// What the buffers and the push constants hold.
    pub blocks: Vec<BlockType>,
}

impl Interface {
    /// The binding that a pipeline's layout has at a slot.
    pub fn binding(&self, pipeline: &Pipeline, slot: Slot) -> Option<&Binding> {
        let set = &self.sets[(*self.layouts[pipeline.layout].sets.get(slot.set as usize)?)?];
        set.bindings.iter().find(|binding| binding.number == slot.binding)
    }

    /// The blocks and their structs as a contract, for the emitters of structs.
    ///
    /// The blocks that the project's own contract declares are included only if `with_contract_blocks` is set.
    pub fn structs(&self, with_contract_blocks: bool) -> Contract {
        let mut contract = Contract::default();
        let mut seen = HashSet::new();
        for ty in self.blocks.iter().filter(|ty| with_contract_blocks || ty.in_contract.is_none()) {
            add_structs(&ty.block.members, &mut seen, &mut contract.structs);
            contract.blocks.push(ty.block.clone());
        }
        contract
    }
}

/// Adds each struct after those that it holds.
fn add_structs(members: &[Member], seen: &mut HashSet<*const Struct>, structs: &mut Vec<Arc<Struct>>) {
    for member in members {
        if let Type::Struct(inner) = member.ty.innermost()
            && seen.insert(Arc::as_ptr(inner))
        {
            add_structs(&inner.members, seen, structs);
            structs.push(Arc::clone(inner));
        }
    }
}
