//! Interface blocks.

use std::fmt;

use crate::{Array, Length, Location, Member, Packing, Slot, Type};

/// How a shader reaches a block. It displays as a word for messages, such as `uniform` or `push`.
///
/// ```
/// # use shaderpact_contract::*;
/// let text = "layout(push_constant) uniform Draw { uint first; };";
/// # let (contract, _) = Contract::load(&["a.glsl"], &Options::in_memory(&[("a.glsl", text)]));
/// assert_eq!(contract.blocks[0].kind, BlockKind::Push);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum BlockKind {
    /// `uniform`.
    Uniform,
    /// `buffer`.
    Storage,
    /// `layout(push_constant) uniform`.
    Push,
    /// `layout(buffer_reference) buffer`, reached by a device address.
    Reference,
    /// `layout(shaderRecordEXT) buffer`, held in a shader binding table.
    ShaderRecord,
}

impl fmt::Display for BlockKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Uniform => "uniform",
            Self::Storage => "storage",
            Self::Push => "push",
            Self::Reference => "buffer-reference",
            Self::ShaderRecord => "shader-record",
        })
    }
}

/// An interface block with its layout.
///
/// ```
/// # use shaderpact_contract::*;
/// let text = "layout(binding = 3) buffer Points { uint count; vec3 points[]; };";
/// # let (contract, _) = Contract::load(&["a.glsl"], &Options::in_memory(&[("a.glsl", text)]));
/// let block = contract.block("Points").unwrap();
/// let (member, array) = block.runtime_array().unwrap();
/// assert_eq!((block.set, block.binding, member.offset, array.stride), (Some(0), Some(3), 16, 16));
/// ```
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Block {
    /// The name before the braces.
    pub name: String,
    /// The name after the braces.
    pub instance: Option<String>,
    /// The comment on the declaration, without delimiters.
    pub doc: String,
    /// The name's place.
    pub location: Location,
    /// How a shader reaches it.
    pub kind: BlockKind,
    /// The rules that placed the members.
    pub packing: Packing,
    /// The descriptor set: 0 if only a binding is given. `None` if it is left to the includer, or the kind has none.
    pub set: Option<u32>,
    /// The binding. `None` if it is left to the includer, or the kind has none.
    pub binding: Option<u32>,
    /// How many descriptors it takes: more than one for an array of blocks.
    pub count: Length,
    /// The constants that the set and the binding name.
    pub depends_on: Vec<String>,
    /// Its members, in the order declared.
    pub members: Vec<Member>,
    /// Where the last member ends, or where the runtime array starts.
    pub size: u32,
    /// The base alignment that a struct of these members would have, or 1 if the reader cannot know it.
    pub align: u32,
    /// For a buffer reference, what its address must be a multiple of.
    pub address_align: Option<u32>,
}

impl Block {
    /// A block whose offsets a compiler has chosen. It has no instance name, set, binding or location yet.
    pub fn new(name: impl Into<String>, kind: BlockKind, members: Vec<Member>) -> Self {
        Self {
            name: name.into(),
            instance: None,
            doc: String::new(),
            location: Location::default(),
            kind,
            packing: Packing::Explicit,
            set: None,
            binding: None,
            count: Length::Fixed(1),
            depends_on: Vec::new(),
            size: Member::end_of(&members),
            members,
            align: 1,
            address_align: None,
        }
    }

    /// Where it is bound, if it has both a set and a binding.
    pub fn slot(&self) -> Option<Slot> {
        self.set.zip(self.binding).map(|(set, binding)| Slot { set, binding })
    }

    /// Its size as a `VkDeviceSize`.
    pub fn size(&self) -> u64 {
        self.size.into()
    }

    /// The trailing runtime array, if there is one.
    pub fn runtime_array(&self) -> Option<(&Member, &Array)> {
        let member = self.members.last()?;
        match &member.ty {
            Type::Array(array) if array.extent() == Length::Runtime => Some((member, array)),
            _ => None,
        }
    }
}
