//! Fills a uniform block that is declared only in GLSL, and embeds the shader that was checked against it.

mod contract {
    shaderpact_macro::limits!("shaders/lights.glsl");
}

use contract::{Light, LightUBO, MAX_LIGHTS};
use glam::Vec3;

const LIT_FRAG: &[u8] = include_bytes!(concat!(env!("OUT_DIR"), "/shaders/lit.frag.spv"));

fn main() {
    let mut block = LightUBO { light_count: 1, ..Default::default() };
    block.lights[0] = Light { direction: Vec3::NEG_Y, colour: Vec3::ONE, ..Default::default() };

    // These are the bytes to copy into the uniform buffer.
    let bytes = bytemuck::bytes_of(&block);
    let set = LightUBO::SET;
    let binding = LightUBO::BINDING;
    println!("{} of {MAX_LIGHTS} lights: {} bytes for set {set}, binding {binding}", block.light_count, bytes.len());
    println!("lit.frag: {} bytes of SPIR-V", LIT_FRAG.len());
}
