// See shared_far.wgsl.
struct Camera { position: vec4f, forward: vec3f }

@group(0) @binding(0) var<uniform> camera: Camera;

@compute @workgroup_size(1)
fn main() {
    _ = camera.forward;
}
