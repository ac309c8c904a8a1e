// A round particle with a soft edge.
#version 460

layout(location = 0) in vec2 corner;
layout(location = 1) flat in vec4 colour;
layout(location = 0) out vec4 premultiplied;

void main() {
    float inside = max(1.0 - dot(corner, corner), 0.0);
    premultiplied = vec4(colour.rgb, min(colour.a, 1.0)) * (inside * inside);
}
