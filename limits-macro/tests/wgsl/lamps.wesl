const MAX_LAMPS = 4u;

/// A point light.
struct Lamp {
    range: f32, // In metres.
    position: vec3f,
    kind: u32,
}
