import super::lamps::{Lamp, MAX_LAMPS};

const ROWS = 7 / 2;
const ALL_BITS = 0xffffffff;
const HALF = 1 / 2.0;
const LIT = ROWS > 2;
const NONE = u32();
const UP = vec3(0, 1, 0);

struct Scene {
    count: u32,
    turn: mat3x3f,
    skew: mat3x2f,
    lamps: array<Lamp, MAX_LAMPS>,
    @if(FOG) fog: f32,
    @align(32) @size(32) time: f32,
}
struct Queue { length: atomic<u32>, items: array<vec2u> }
struct Corner { @builtin(position) at: vec4f }

@group(1) @binding(2) var<uniform> scene: Scene;
@group(1) @binding(3) var<storage> lit_lamps: array<Lamp>;
