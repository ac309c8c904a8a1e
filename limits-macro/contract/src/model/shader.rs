//! The interface of a compiled shader, in the terms of its source, whatever the language.

use crate::{Block, Descriptor, Location, Scalar, Type, Value};

/// Everything that one module shares with the host and with other stages.
#[derive(Clone, Debug, Default, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Shader {
    /// Every block.
    pub blocks: Vec<BlockVariable>,
    /// Everything that is bound through a descriptor set, uniform and storage blocks included.
    pub descriptors: Vec<Descriptor>,
    /// How the code uses each of the `descriptors`.
    pub usages: Vec<Usage>,
    /// The constants that a pipeline may set.
    pub specializations: Vec<Specialization>,
    /// The interface of each entry point.
    pub stages: Vec<StageInterface>,
}

/// What a module's code asks of a descriptor, beyond its type.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Usage {
    /// Whether a storage resource is declared without `writeonly`.
    pub may_read: bool,
    /// Whether a storage resource is declared without `readonly`.
    pub may_write: bool,
    /// Whether the image holds depths to compare with, or the sampler compares them.
    pub compares: bool,
    /// Whether the image is read through a sampler, and not only by texel.
    pub is_sampled: bool,
    /// What decides the length of the array of descriptors, if specialization constants do.
    pub count: Option<Specialized>,
}

/// How specialization constants decide a number.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum Specialized {
    /// It is the constant with this `constant_id`.
    Constant(u32),
    /// It is computed from one or more constants.
    Expression,
}

/// A block of a shader. Its names and matrices are the programmer's, without what a compiler has added.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct BlockVariable {
    /// The block. If it only wraps a struct, it has the name of that struct. In a stripped module it has no name.
    pub block: Block,
    /// Every name by which another file may know its type, best first.
    pub type_names: Vec<String>,
    /// Whether its language gives it no name, so that the name of its variable may stand for one.
    pub is_named_by_instance: bool,
    /// Whether it is a structured buffer, which has no way to say how many elements it holds.
    pub is_structured: bool,
    /// The entry points that use it, as indices into [`Shader::stages`].
    pub users: Vec<usize>,
}

/// A specialization constant.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Specialization {
    /// Its name, which is empty in a stripped module.
    pub name: String,
    /// The name's place.
    pub location: Location,
    /// Its `constant_id`.
    pub id: u32,
    /// Its type, and its value if the pipeline gives none.
    pub default: Value,
    /// Whether any code or type depends on it.
    pub is_used: bool,
}

/// A stage of a pipeline. They are ordered as they feed each other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[allow(missing_docs, reason = "each variant is the Vulkan shader stage of that name")]
pub enum Stage {
    Task,
    Mesh,
    Vertex,
    TessellationControl,
    TessellationEvaluation,
    Geometry,
    Fragment,
    Compute,
    RayGeneration,
    Intersection,
    AnyHit,
    ClosestHit,
    Miss,
    Callable,
}

/// The inputs, outputs and resources of one entry point.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct StageInterface {
    /// The name that a pipeline asks for.
    pub name: String,
    /// Its stage, if Vulkan has one for it.
    pub stage: Option<Stage>,
    /// Its inputs that have a location.
    pub inputs: Vec<Varying>,
    /// Its outputs that have a location.
    pub outputs: Vec<Varying>,
    /// The descriptors that it uses, as indices into [`Shader::descriptors`].
    pub descriptors: Vec<usize>,
    /// The size of its workgroup, with specialization constants at their defaults.
    pub workgroup_size: Option<[u32; 3]>,
    /// For each dimension of the workgroup, how specialization constants decide it, if they do.
    pub specialized_size: [Option<Specialized>; 3],
    /// The bytes of the workgroup variables that it uses, laid out as `std430`.
    pub shared_memory: u32,
    /// What it exchanges with other stages besides inputs and outputs.
    pub payloads: Vec<Payload>,
}

/// The way by which a payload passes between stages.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub enum PayloadKind {
    /// `taskPayloadSharedEXT`, in a task or a mesh shader.
    Task,
    /// `rayPayloadEXT`.
    Ray,
    /// `rayPayloadInEXT`.
    IncomingRay,
    /// `callableDataEXT`.
    Callable,
    /// `callableDataInEXT`.
    IncomingCallable,
    /// `hitAttributeEXT`.
    HitAttribute,
}

/// A variable that passes whole from one stage to another.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Payload {
    /// Its name, which is empty in a stripped module.
    pub name: String,
    /// The name's place.
    pub location: Location,
    /// How it is passed.
    pub kind: PayloadKind,
    /// Its type. The device chooses the offsets; those of `std430` stand in for them.
    pub ty: Type,
    /// Whether any code reads or writes it.
    pub used: bool,
}

/// An input or an output with a location, or one member of such a block.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Varying {
    /// Its name, which is empty in a stripped module.
    pub name: String,
    /// The name's place.
    pub location: Location,
    /// Its type for one vertex.
    pub ty: Type,
    /// The location and component of each 32-bit component that it takes, with the type of what lies there.
    pub components: Vec<(u32, u32, Scalar)>,
    /// Which source of dual-source blending a colour output is: 0 or 1.
    pub blend_index: u32,
    /// Whether it has one value for each patch.
    pub per_patch: bool,
    /// Whether it has one value for each primitive of a mesh shader.
    pub per_primitive: bool,
    /// For each of the `components`, whether any code reads it, in an input, or writes it, in an output.
    pub accessed: Vec<bool>,
}
