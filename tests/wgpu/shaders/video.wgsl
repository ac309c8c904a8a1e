// An external texture, beside a plain one of the type that it has in SPIR-V.
@group(0) @binding(0) var frame: texture_external;
@group(0) @binding(1) var overlay: texture_2d<f32>;
@group(0) @binding(2) var clamped: sampler;
@group(0) @binding(3) var<storage, read_write> colour: vec4f;

@compute @workgroup_size(1)
fn main() {
    colour = textureSampleBaseClampToEdge(frame, clamped, vec2f()) + textureLoad(frame, textureDimensions(frame) / 2);
    colour += textureLoad(overlay, vec2u(), 0);
}
