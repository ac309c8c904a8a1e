//! A Vulkan renderer built on a GLSL contract.

mod blind;
mod bounds;
mod contract;
mod error;
mod gather;
mod layers;
mod plan;
mod renderer;
mod scene;
mod settings;
mod stats;
mod vulkan;

pub use bounds::Aabb;
pub use error::{Error, Result};
pub use layers::{MESH_LIGHT_INTERACTION_MAX, RenderLayers};
pub use renderer::Renderer;
pub use scene::{
    AlphaMode, Camera, Emitter, Environment, Filter, Geometry, GeometryData, Handle, Influences, Light, LightKind,
    Material, Mesh, MorphTarget, Object, Projection, Sampler, Scene, Skin, Texture, TextureRef, ToneMap, Topology,
    Viewport, Wrap,
};
pub use settings::{DebugView, Options, Settings, ShadowFilter, ShadowSizes};
pub use stats::{Families, FamilyStats, FrameStats, Passes};
pub use {glam, image};
