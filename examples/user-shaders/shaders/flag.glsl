#include <shaderpact/surface.glsl>

layout(binding = 0) uniform Flag {
    vec3 tint;
    // How far the free end swings, and how much of it is worn away.
    float swing;
    float wear;
} flag;

layout(binding = 1) uniform sampler2D emblem;

float wave(vec2 uv, float time) { return flag.swing * uv.x * sin(9.0 * uv.x + 2.0 * uv.y - 4.0 * time); }

void displace(inout Vertex vertex) {
    float height = wave(vertex.uv, vertex.time);
    float slope = (wave(vertex.uv + vec2(0.01, 0.0), vertex.time) - height) / 0.03;
    vertex.position.z += height;
    vertex.normal = vec3(-slope, 0.0, 1.0);
}

void surface(inout Surface surface) {
    if (surface.uv.x > 1.0 - flag.wear * abs(sin(16.0 * surface.uv.y))) discard;
    vec4 print = texture(emblem, surface.uv);
    surface.colour = mix(flag.tint, print.rgb, print.a);
}
