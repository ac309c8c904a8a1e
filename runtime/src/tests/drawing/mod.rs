//! What a frame shows, proved on a device.

mod blending;
mod builtin;
mod culling;
mod deferred_repairs;
mod effects;
mod environment;
mod extremes;
mod faults;
mod glass;
mod history;
mod layers;
mod lifecycle;
mod lighting;
mod materials;
mod outputs;
mod picking;
mod reflectance;
mod shadow_edges;
mod shadow_sizes;
mod shadows;
mod soak;
mod surfaces;
mod updates;
mod user_materials;
mod user_passes;
#[cfg(feature = "watch")]
mod user_reload;
mod validity;
