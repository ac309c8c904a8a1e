struct Placement { shift: vec2f, scale: f32 }

@group(0) @binding(0) var<uniform> placement: Placement;
@group(0) @binding(3) var stripes: texture_2d<f32>;
@group(0) @binding(4) var nearest: sampler;

struct Varyings { @builtin(position) position: vec4f, @location(0) uv: vec2f, @location(1) tint: vec4f }

@vertex
fn place(@location(0) position: vec2f, @location(1) tint: vec4f) -> Varyings {
    let placed = position * placement.scale + placement.shift;
    return Varyings(vec4f(placed.x, -placed.y, 0, 1), placed * 0.5 + 0.5, tint);
}

struct Targets { @location(0) colour: vec4f }

@fragment
fn shade(varyings: Varyings) -> Targets {
    return Targets(textureSample(stripes, nearest, varyings.uv) * varyings.tint);
}
