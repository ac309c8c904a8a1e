//! What a frame decides, proved without a device.

mod builtin;
mod cameras;
mod layers;
mod mesh_lod;
mod occlusion;
mod oracle;
mod ranking;
mod residency;
mod scene;
mod shadow_lod;
mod tiles;
mod user_shaders;
