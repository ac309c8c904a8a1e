override upright = false;
override width = 1u;

struct Palette { even: vec4f, odd: vec4f }

@group(0) @binding(0) var canvas: texture_storage_2d<rgba8unorm, write>;
@group(0) @binding(1) var<uniform> palette: Palette;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) texel: vec3u) {
    if all(texel.xy < textureDimensions(canvas)) {
        let stripe = select(texel.y, texel.x, upright) / width;
        textureStore(canvas, texel.xy, select(palette.odd, palette.even, stripe % 2 == 0));
    }
}
