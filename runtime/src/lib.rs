//! A Vulkan renderer whose shadows are never stale, and cost almost nothing when little moves.
//!
//! Build a [`Scene`] by hand, or load a [`Model`] from glTF or a [`Builtin`]. Edit it at any time, and hand it to a
//! [`Renderer`]. [`RenderLayers`] decide which camera sees what and which light reaches which mesh, and [`FrameStats`]
//! say what each frame recorded and reused.
//!
//! ```
//! use shaderpact_runtime::{Builtin, Options, Renderer};
//!
//! let mut model = Builtin::CasterMotion.model()?;
//! let mut renderer = Renderer::new(Options { size: [160, 90], validate: true, ..Default::default() })?;
//! for frame in 0..2 {
//!     model.set_time(f64::from(frame) / 60.0)?;
//!     renderer.render(model.scene())?;
//! }
//! assert_eq!(renderer.read_pixels()?.dimensions(), (160, 90));
//!
//! // One caster moved, inside one face of the point light's cube.
//! let point = renderer.take_stats()[1].families.point;
//! assert_eq!((point.recorded, point.reused), (1, 5));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! [`include_shaders!`] brings in a crate's own materials and full-screen passes.
//!
//! [`Renderer::read_hdr`] and its like give a frame's other outputs, and [`host`] draws on a Vulkan device of your own.
//!
//! The feature `watch` adds `ShaderWatcher`, and `cli` (on by default) the `pact-render` binary. An embedder wants
//! `default-features = false`.

mod blind;
mod bounds;
mod builtin;
mod contract;
mod error;
mod gather;
mod import;
mod layers;
mod model;
mod non_exhaustive;
mod picking;
mod plan;
mod readback;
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
pub use import::{LoadError, LoadErrorKind, LoadOptions};
pub use layers::{MESH_LIGHT_INTERACTION_MAX, RenderLayers};
pub use model::{Animation, Instance, Model, Playback};
pub use picking::{Hit, Ray};
pub use readback::{DepthImage, MeshImage, Readback};
pub use renderer::Renderer;
#[doc(hidden)]
pub use scene::generated;
pub use scene::{
    AlphaMode, Camera, Clearcoat, Emitter, Environment, EnvironmentMap, Filter, Geometry, GeometryData, Handle,
    Influences, Light, LightKind, Material, Mesh, MorphTarget, Object, Pass, PassShader, Projection, Sampler, Scene,
    Shaded, ShaderTexture, Sheen, Skin, Specular, SurfaceShader, Texture, TextureRef, ToneMap, Topology, Transmission,
    Vertices, Viewport, Wrap,
};
pub use settings::{DebugView, Options, PresentMode, Settings, ShadowFilter, ShadowSizes};
pub use stats::{Families, FamilyStats, FrameStats, MeshStats, Passes};
pub use vulkan::host;
#[cfg(feature = "watch")]
pub use watch::{ReloadError, ShaderWatcher};
pub use {glam, image};
