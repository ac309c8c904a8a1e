// Two vertex buffers, narrow formats, and a colour attachment that is skipped.
struct Targets { @location(0) colour: vec4f, @location(2) id: u32 }

@vertex
fn place(
    @location(0) position: vec2f,
    @location(3) shift: vec2f,
    @location(4) tint: vec4f,
    @location(5) normal: vec4f,
    @location(6) uv: vec2f,
) -> @builtin(position) vec4f {
    return vec4f(position + shift + tint.xy + normal.xy + uv, 0, 1);
}

@fragment
fn shade() -> Targets {
    return Targets(vec4f(1), 7);
}
