//! A Vulkan renderer built on a GLSL contract.

mod blind;
mod bounds;
mod builtin;
mod contract;
mod error;
mod gather;
mod import;
mod layers;
mod model;
mod plan;
mod renderer;
mod scene;
mod settings;
pub mod shapes;
mod spatial_index;
mod stats;
#[cfg(test)]
mod tests;
mod vulkan;
#[cfg(feature = "watch")]
mod watch;

pub use bounds::Aabb;
pub use builtin::Builtin;
pub use error::{Error, Result};
pub use import::LoadError;
pub use layers::{MESH_LIGHT_INTERACTION_MAX, RenderLayers};
pub use model::{Instance, Model};
pub use renderer::Renderer;
pub use scene::{
    AlphaMode, Camera, Emitter, Environment, Filter, Geometry, GeometryData, Handle, Influences, Light, LightKind,
    Material, Mesh, MorphTarget, Object, Projection, Sampler, Scene, Skin, Texture, TextureRef, ToneMap, Topology,
    Viewport, Wrap,
};
pub use settings::{DebugView, Options, Settings, ShadowFilter, ShadowSizes};
pub use stats::{Families, FamilyStats, FrameStats, Passes};
#[cfg(feature = "watch")]
pub use watch::ShaderWatcher;
pub use {glam, image};
