//! A compiled shader file: what the build script hands to the renderer.

use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;

use serde::{Deserialize, Serialize};

/// This crate's version. A build script and the renderer must have the same, since they share [`Program`]'s bytes.
pub const VERSION: &str = env!("CARGO_PKG_VERSION");

/// A function that a user may define.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Hook {
    /// `void displace(inout Vertex)`.
    Displace,
    /// `void surface(inout Surface)`.
    Surface,
    /// `void pass(inout Pixel)`.
    Pass,
}

/// One shader file, compiled and checked.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Program {
    /// What the host must supply.
    pub interface: Interface,
    /// The SPIR-V of each function that the file defines, ready to be [linked](crate::link).
    pub hooks: BTreeMap<Hook, Vec<u32>>,
    /// What a surface's shadow depends on.
    pub dependence: Dependence,
    /// The value of each constant that the host sees too, as GLSL.
    pub constants: BTreeMap<String, String>,
    /// The tokens of the renderer's header, which says what the renderer supplies.
    pub header: String,
}

impl Program {
    /// Serializes the program, as the build script stores it.
    pub fn to_bytes(&self) -> Vec<u8> {
        postcard::to_stdvec(self).expect("every sequence in a program has a length")
    }

    /// The inverse of [`to_bytes`](Self::to_bytes).
    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        postcard::from_bytes(bytes).ok()
    }
}

/// Everything that the host's code is generated from. Programs with equal interfaces can replace each other.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Interface {
    /// Whether it is a full-screen pass, and not a surface.
    pub is_pass: bool,
    /// Whether it defines `displace`, and so needs a reach.
    pub displaces: bool,
    /// Its uniform block.
    pub block: Option<BlockLayout>,
    /// The names of its textures, in the order of their bindings.
    pub textures: Vec<String>,
}

/// A user's uniform block.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct BlockLayout {
    /// The name before the braces.
    pub name: String,
    /// In bytes, with the padding at its end.
    pub size: u32,
    /// The type, name and offset of each member at any depth, as text for a message.
    pub members: Vec<String>,
}

/// The inputs that can affect each result that a shadow depends on. It may list too many, but never too few.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Dependence {
    /// The inputs of a vertex's position.
    pub position: Inputs,
    /// The inputs that decide whether a fragment is discarded, or `None` if none can be.
    pub discard: Option<Inputs>,
    /// The inputs of the surface's alpha.
    pub alpha: Inputs,
    /// The inputs of how much light the surface lets through, if it is glass.
    pub transmission: Inputs,
}

/// A subset of what a surface shader can read, leaving aside its mesh and the view.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Inputs {
    /// The scene's time.
    pub time: bool,
    /// Bytes of the user's block.
    pub block: Vec<Range<u32>>,
    /// Indices into [`Interface::textures`].
    pub textures: BTreeSet<usize>,
    /// What the material's own factors and textures put into `Surface`.
    pub material: BTreeSet<MaterialInput>,
}

/// A member of `Surface` that starts with a material's value.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[allow(missing_docs, reason = "each variant is the member of that name")]
pub enum MaterialInput {
    Colour,
    Alpha,
    Normal,
    Emission,
    Roughness,
    Metallic,
    Occlusion,
}
