//! The constants and structs of the shader contract. Nothing that the GPU reads is declared anywhere else.

shaderpact_macro::limits!(
    "shaders/gpu_limits.glsl",
    "shaders/bindings.glsl",
    "shaders/camera_ubo.glsl",
    "shaders/deform_blocks.glsl",
    "shaders/filter_blocks.glsl",
    "shaders/light_ubo.glsl",
    "shaders/mesh_blocks.glsl",
    "shaders/particle_ubo.glsl",
    "shaders/ssao_ubo.glsl",
    "shaders/user_blocks.glsl",
    "shaders/include/shaderpact/pass.glsl"
);

/// The bits whose condition holds.
pub(crate) fn flags<const N: usize>(bits: [(bool, u32); N]) -> u32 {
    bits.into_iter().filter(|&(on, _)| on).fold(0, |flags, (_, bit)| flags | bit)
}
