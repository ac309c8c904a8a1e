//! Pipeline layouts, their sets and their push constants.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use shaderpact_contract::{Block, DescriptorKind, Scalar, Stage};

use crate::Location;

/// Some stages, in the order in which they run.
pub type Stages = BTreeSet<Stage>;

/// The descriptor sets and the push constants of one or more pipelines.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PipelineLayout {
    /// The value of `layout` in `guard.toml`, or else the name of its pipeline or its file.
    pub name: String,
    /// By set number, an index into [`Interface::sets`](super::Interface::sets). A set that is skipped has none.
    pub sets: Vec<Option<usize>>,
    /// Its push-constant ranges. No stage is in two of them.
    pub push_ranges: Vec<PushRange>,
    /// The blocks that may be pushed.
    pub pushes: Vec<Push>,
}

/// A range of the push constants, and the stages that see it. Its offset and its size are multiples of four.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct PushRange {
    /// The stages.
    pub stages: Stages,
    /// The first byte.
    pub offset: u32,
    /// The number of bytes, without the padding that may end a struct.
    pub size: u32,
}

/// A block of push constants in one layout.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Push {
    /// An index into [`Interface::blocks`](super::Interface::blocks).
    pub block: usize,
    /// The calls of `vkCmdPushConstants` that send it. It takes several where the ranges of stages overlap in part.
    pub writes: Vec<PushRange>,
}

/// The layout of a descriptor set, or of a bind group.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct SetLayout {
    /// Its name in `guard.toml`, or else one such as `blur_set0`.
    pub name: String,
    /// Whether `guard.toml` names it.
    pub is_named: bool,
    /// The set's number.
    pub number: u32,
    /// Its bindings, in the order of their numbers.
    pub bindings: Vec<Binding>,
}

impl SetLayout {
    /// The bindings that a host writes. An immutable sampler is part of the layout.
    pub fn written(&self) -> impl Iterator<Item = &Binding> {
        self.bindings
            .iter()
            .filter(|binding| !(binding.kind == DescriptorKind::Sampler && binding.has_immutable_samplers))
    }

    /// How many offsets are given when the set is bound.
    pub fn dynamic_offsets(&self) -> u64 {
        let dynamic = self.bindings.iter().filter(|binding| binding.is_dynamic);
        dynamic.map(|binding| u64::from(binding.count.capacity())).sum()
    }

    /// The number of descriptors of each type that one set takes from a pool. A binding of that type stands for the type.
    pub fn pool_sizes(&self) -> Vec<(&Binding, u32)> {
        let mut sizes: Vec<(&Binding, u32)> = Vec::new();
        for binding in &self.bindings {
            let is_alike = |other: &Binding| (other.kind, other.is_dynamic) == (binding.kind, binding.is_dynamic);
            match sizes.iter_mut().find(|(other, _)| is_alike(other)) {
                Some((_, total)) => *total = total.saturating_add(binding.count.capacity()),
                None => sizes.push((binding, binding.count.capacity())),
            }
        }
        sizes
    }
}

/// One binding of a set.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Binding {
    /// The name of the variable, or else of the block, or else one such as `binding3`.
    pub name: String,
    /// The name in the shader, which is empty in a stripped module.
    pub declared: String,
    /// Where a shader declares it.
    pub location: Location,
    /// The binding's number.
    pub number: u32,
    /// The type of its descriptors.
    pub kind: DescriptorKind,
    /// How many descriptors it has.
    pub count: Count,
    /// The stages that use it, and those that `guard.toml` adds. A binding that is declared and not used has none.
    pub stages: Stages,
    /// Whether a storage resource is read, written or both. Any other is read.
    pub access: Access,
    /// For a buffer, an index into [`Interface::blocks`](super::Interface::blocks).
    pub block: Option<usize>,
    /// The type of an image or a texel buffer. An array that shaders declare with several types of image has none.
    pub image: Option<ImageType>,
    /// Whether the sampler compares depths, or the image holds depths.
    pub compares: bool,
    /// Whether the sampler may filter, or the image must allow that. An image that no sampler reads need not.
    pub filters: bool,
    /// Whether the buffer's offset is given when the set is bound.
    pub is_dynamic: bool,
    /// Whether its samplers are given when the layout is created.
    pub has_immutable_samplers: bool,
}

impl Binding {
    /// How many immutable samplers the layout takes. An array without a length needs all that it may hold.
    pub(crate) fn sampler_count(&self) -> Count {
        if let Count::Runtime(capacity) = self.count { Count::Fixed(capacity) } else { self.count }
    }

    /// The name for comments: the shader's, unless the module is stripped.
    pub(crate) fn display_name(&self) -> &str {
        if self.declared.is_empty() { &self.name } else { &self.declared }
    }
}

/// How many descriptors a binding has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Count {
    /// A single descriptor, or an array of one.
    One,
    /// An array of this length.
    Fixed(u32),
    /// An array whose length is specialized. The most that it may be is `count` in `guard.toml`, or else the default.
    Specialized(u32),
    /// An array without a length. The most descriptors that are bound is `count` in `guard.toml`.
    Runtime(u32),
}

impl Count {
    /// The count in the layout.
    pub fn capacity(self) -> u32 {
        match self {
            Self::One => 1,
            Self::Fixed(count) | Self::Specialized(count) | Self::Runtime(count) => count,
        }
    }
}

/// What shaders may do with a resource.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Access {
    /// `readonly`.
    Read,
    /// `writeonly`.
    Write,
    /// Neither qualifier: it may be read and written.
    ReadWrite,
}

/// What a shader asks of an image view.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ImageType {
    /// The shape of one layer.
    pub dimension: Dimension,
    /// Whether it has layers.
    pub is_array: bool,
    /// Whether it has several samples a texel.
    pub is_multisampled: bool,
    /// The kind of number that a read gives.
    pub numbers: Numbers,
    /// The format of a storage image, as GLSL spells it: `rgba16f`.
    pub format: Option<String>,
}

impl ImageType {
    /// What generated code calls its type of view, such as `D2Array`.
    pub(crate) fn view_name(&self) -> String {
        let multisampled = if self.is_multisampled { "Multisampled" } else { "" };
        let array = if self.is_array && self.dimension != Dimension::D3 { "Array" } else { "" };
        format!("{:?}{multisampled}{array}", self.dimension)
    }
}

/// The shape of an image view.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Dimension {
    /// A one-dimensional image.
    D1,
    /// A two-dimensional image.
    D2,
    /// A three-dimensional image.
    D3,
    /// A cube map.
    Cube,
    /// A texel buffer.
    Buffer,
}

/// The kind of number that a shader sees in a texel or an attribute. Normalised formats give floats.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Numbers {
    /// Floating-point numbers.
    Float,
    /// Signed integers.
    Sint,
    /// Unsigned integers.
    Uint,
}

impl From<Scalar> for Numbers {
    fn from(scalar: Scalar) -> Self {
        match scalar {
            _ if scalar.is_float() => Self::Float,
            _ if scalar.is_signed() => Self::Sint,
            _ => Self::Uint,
        }
    }
}

/// The contents of a buffer or of push constants.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct BlockType {
    /// The block. Its name, and that of each struct in it, is unique among all blocks and their structs.
    pub block: Block,
    /// The name of the contract's block that it is, if it is one.
    pub in_contract: Option<String>,
}

impl BlockType {
    /// The fewest bytes that a buffer may have: the members, and one element of a runtime array.
    pub fn least_size(&self) -> u64 {
        self.block.size() + self.block.runtime_array().map_or(0, |(_, array)| u64::from(array.stride))
    }
}
