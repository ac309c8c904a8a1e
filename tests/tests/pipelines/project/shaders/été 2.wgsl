// Names outside ASCII, and types that have no block of their own.
struct Réglages { côté: f32, 高さ: vec3f, lumières: array<Lumière, 2> }
struct Lumière { teinte: vec3f }
override intensité: f32 = 1.0;

@group(0) @binding(0) var<uniform> réglages: Réglages;
@group(0) @binding(1) var<storage> échelles: array<vec3f>;

@vertex fn sommet_é(@location(0) où: vec2f, @location(1) numéro: u32) -> @builtin(position) vec4f {
    return vec4f(où * réglages.côté, échelles[numéro].xy);
}

@fragment fn 塗る() -> @location(0) vec4f {
    return vec4f(intensité);
}
