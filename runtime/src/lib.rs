//! A Vulkan renderer built on a GLSL contract.

mod bounds;
mod contract;
mod error;
mod layers;
mod scene;
mod settings;
mod stats;

pub use bounds::Aabb;
pub use error::{Error, Result};
pub use glam;
pub use layers::{MESH_LIGHT_INTERACTION_MAX, RenderLayers};
pub use scene::{
    AlphaMode, Camera, Emitter, Environment, Filter, Geometry, GeometryData, Handle, Influences, Light, LightKind,
    Material, Mesh, MorphTarget, Object, Projection, Sampler, Scene, Skin, Texture, TextureRef, ToneMap, Topology,
    Viewport, Wrap,
};
pub use settings::{DebugView, Options, Settings, ShadowFilter, ShadowSizes};
pub use stats::{Families, FamilyStats, FrameStats};
