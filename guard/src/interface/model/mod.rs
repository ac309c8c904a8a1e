//! The description. Every `name` in it is an ASCII identifier that is unique among its siblings: in `snake_case`, or
//! in `CamelCase` for a block. It may still be a keyword. A `declared` name is the user's own text.

mod layout;
mod pipeline;
mod vertex;

use std::sync::Arc;

pub use layout::*;
pub use pipeline::*;
use serde::{Deserialize, Serialize};
use shaderpact_contract::{Contract, Member, Slot, Struct, Type};
pub use vertex::*;

/// All that a host needs to create a project's pipelines and to fill their sets.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Interface {
    /// Every module that has an entry point, whether or not a pipeline runs it.
    pub modules: Vec<Module>,
    /// Those of `guard.toml` in its order, and then those that need no entry there.
    pub pipelines: Vec<Pipeline>,
    /// The pipeline layouts. Several pipelines may have one.
    pub layouts: Vec<PipelineLayout>,
    /// The layouts of descriptor sets. Several pipeline layouts may have one.
    pub sets: Vec<SetLayout>,
    /// What the buffers and the push constants hold.
    pub blocks: Vec<BlockType>,
}

impl Interface {
    /// What the layout of one of the pipelines has at a slot.
    pub fn binding(&self, pipeline: &Pipeline, slot: Slot) -> Option<&Binding> {
        let set = &self.sets[(*self.layouts[pipeline.layout].sets.get(slot.set as usize)?)?];
        set.bindings.iter().find(|binding| binding.number == slot.binding)
    }

    /// The blocks and their structs as a contract, for the emitters of structs.
    pub fn structs(&self, with_those_of_the_contract: bool) -> Contract {
        let mut contract = Contract::default();
        for own in self.blocks.iter().filter(|own| with_those_of_the_contract || own.in_contract.is_none()) {
            add_structs(&own.block.members, &mut contract.structs);
            contract.blocks.push(own.block.clone());
        }
        contract
    }
}

/// Adds each struct after those that it holds.
fn add_structs(members: &[Member], structs: &mut Vec<Arc<Struct>>) {
    for member in members {
        if let Type::Struct(inner) = member.ty.innermost()
            && !structs.iter().any(|known| Arc::ptr_eq(known, inner))
        {
            add_structs(&inner.members, structs);
            structs.push(Arc::clone(inner));
        }
    }
}
