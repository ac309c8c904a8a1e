// Every type of texture and sampler.
@group(0) @binding(0) var row: texture_1d<i32>;
@group(0) @binding(1) var layers: texture_2d_array<f32>;
@group(0) @binding(2) var loaded: texture_3d<f32>;
@group(0) @binding(3) var skies: texture_cube_array<f32>;
@group(0) @binding(4) var samples: texture_multisampled_2d<f32>;
@group(0) @binding(5) var shadow: texture_depth_cube;
@group(0) @binding(6) var depths: texture_depth_multisampled_2d;
@group(0) @binding(7) var words: texture_2d<u32>;
@group(0) @binding(8) var linear: sampler;
@group(0) @binding(9) var nearest: sampler;
@group(0) @binding(10) var comparing: sampler_comparison;
@group(0) @binding(11) var unused: texture_2d<f32>;
@group(1) @binding(0) var read_only: texture_storage_2d_array<rgba16float, read>;
@group(1) @binding(1) var both_ways: texture_storage_3d<r32float, read_write>;
@group(1) @binding(2) var counters: texture_storage_2d<r32uint, atomic>;
@group(1) @binding(3) var screen: texture_storage_2d<bgra8unorm, write>;
@group(1) @binding(4) var several: binding_array<texture_2d<f32>, 3>;

@compute @workgroup_size(1)
fn main() {
    var sum = vec4f(textureLoad(row, 0, 0)) + textureSampleLevel(layers, linear, vec2f(), 0, 0);
    sum += textureLoad(loaded, vec3u(), 0) + textureSampleLevel(skies, linear, vec3f(1), 0, 0);
    sum += textureLoad(samples, vec2u(), 0) + textureSampleCompareLevel(shadow, comparing, vec3f(1), 0);
    sum += textureLoad(depths, vec2u(), 0) + vec4f(textureGather(0, words, nearest, vec2f()));
    sum += textureLoad(read_only, vec2u(), 0) + textureLoad(both_ways, vec3u());
    textureAtomicAdd(counters, vec2u(), 1u);
    textureStore(screen, vec2u(), sum + textureLoad(several[1], vec2u(), 0));
}
