// It shares a layout with shared_near.wgsl, which has another name for the binding and reads more of it.
struct Eye { position: vec4f }

@group(0) @binding(0) var<uniform> eye: Eye;

@compute @workgroup_size(1)
fn main() {
    _ = eye.position;
}
