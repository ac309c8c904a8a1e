//! Modules, and the pipelines that run their entry points.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use shaderpact_contract::{Scalar, Slot, Stage, Value};

use super::VertexBuffer;
use crate::Location;

/// One build of a shader.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Module {
    /// A name made of its file's name and its variant, such as `sky_frag_night`.
    pub name: String,
    /// What `guard.toml` calls it, such as `shaders/sky.frag#night`.
    pub build: String,
    /// Its file.
    pub file: String,
    /// The number of each SPIR-V capability that it declares.
    pub capabilities: Vec<u32>,
    /// The SPIR-V that was checked.
    pub words: Vec<u32>,
    /// Its text, if it is WGSL or WESL.
    pub wgsl: Option<Wgsl>,
}

/// A module as a WebGPU host compiles it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Wgsl {
    /// Plain WGSL, with its imports linked and its conditions decided.
    pub text: String,
    /// Its overrides.
    pub overrides: Vec<Override>,
}

/// An `override` of WGSL.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Override {
    /// Its name as declared.
    pub name: String,
    /// Its key among the constants of a WebGPU pipeline.
    pub key: String,
    /// Its id in [`EntryPoint::constants`]. An override that decides a length or a size has none.
    pub id: Option<u32>,
    /// Whether a pipeline may leave it out.
    pub has_default: bool,
}

/// Where a pipeline is bound.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum PipelineKind {
    /// A graphics pipeline.
    Graphics,
    /// A compute pipeline.
    Compute,
    /// A ray-tracing pipeline.
    RayTracing,
}

impl From<Stage> for PipelineKind {
    fn from(stage: Stage) -> Self {
        match stage {
            Stage::Compute => Self::Compute,
            _ if stage < Stage::Compute => Self::Graphics,
            _ => Self::RayTracing,
        }
    }
}

/// Entry points that run together.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Pipeline {
    /// Its name in `guard.toml`, or else one made of its files, variants and entry points.
    pub name: String,
    /// Its entry in `guard.toml`, or else its file.
    pub location: Location,
    /// Where it is bound.
    pub kind: PipelineKind,
    /// Its stages, in the order in which they run. Ray-tracing stages are in the order of `guard.toml`.
    pub entry_points: Vec<EntryPoint>,
    /// An index into [`Interface::layouts`](super::Interface::layouts).
    pub layout: usize,
    /// The buffers that feed its vertex stage, in the order of their bindings.
    pub vertex_buffers: Vec<VertexBuffer>,
    /// What its fragment stage writes, in the order of the locations.
    pub outputs: Vec<ColourOutput>,
    /// The specialization constants of all its stages. Stages that declare the same constant share one.
    pub constants: Vec<Constant>,
}

impl Pipeline {
    /// The bytes that hold the values of all the [`constants`](Self::constants).
    pub fn constants_size(&self) -> u32 {
        self.constants.last().map_or(0, |last| last.offset + last.size())
    }

    /// How many locations its vertex inputs take.
    pub fn vertex_locations(&self) -> usize {
        self.vertex_buffers
            .iter()
            .flat_map(|buffer| &buffer.attributes)
            .map(|attribute| attribute.locations.len())
            .sum()
    }

    /// The workgroup size of the first stage, if that is a compute, task or mesh shader.
    pub fn workgroup(&self) -> Option<[Side; 3]> {
        self.entry_points.first()?.workgroup
    }
}

/// One stage of a pipeline.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct EntryPoint {
    /// The stage.
    pub stage: Stage,
    /// An index into [`Interface::modules`](super::Interface::modules).
    pub module: usize,
    /// The name that the pipeline asks for.
    pub declared: String,
    /// The bindings that it uses.
    pub slots: BTreeSet<Slot>,
    /// The push constants that it takes, as an index into [`Interface::blocks`](super::Interface::blocks).
    pub push: Option<usize>,
    /// Each `constant_id` of its module, with an index into [`Pipeline::constants`].
    pub constants: Vec<(u32, usize)>,
    /// The size of its workgroup, if it has one.
    pub workgroup: Option<[Side; 3]>,
}

/// The size of a workgroup in one dimension.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Side {
    /// This many invocations.
    Fixed(u32),
    /// As many as the constant at this index of [`Pipeline::constants`] says.
    Constant(usize),
}

/// A specialization constant.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Constant {
    /// Its name in `snake_case`, or else one such as `workgroup_width` or `constant3`.
    pub name: String,
    /// The name in the shader, if it has one.
    pub declared: String,
    /// Where a shader declares it.
    pub location: Location,
    /// Its type, and the value that the shader gives it.
    pub default: Value,
    /// Where its value lies in the specialization data, which is laid out as a C struct.
    pub offset: u32,
    /// The most that it may be, if it is the length of an array of descriptors.
    pub at_most: Option<u32>,
}

impl Constant {
    /// The name for comments: the shader's, unless it has none.
    pub(crate) fn display_name(&self) -> &str {
        if self.declared.is_empty() { &self.name } else { &self.declared }
    }

    /// The bytes of its value. A `bool` has four.
    pub fn size(&self) -> u32 {
        self.default.scalar().size()
    }
}

/// What a fragment stage writes to one colour attachment.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ColourOutput {
    /// Its name in `snake_case`, with a number for an element of an array, or else one such as `output0`.
    pub name: String,
    /// The name in the shader, which is empty in a stripped module.
    pub declared: String,
    /// Where the shader declares it.
    pub location: Location,
    /// The attachment's index, which is the output's `location`.
    pub attachment: u32,
    /// The type of its components.
    pub scalar: Scalar,
    /// How many components it has.
    pub components: u32,
    /// Whether the shader also writes a second source for blending.
    pub has_second_source: bool,
}
