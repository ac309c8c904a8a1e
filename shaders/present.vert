// One triangle that covers the window.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "filter_blocks.glsl"

layout(location = 0) out vec2 uv;

void main() {
    vec2 corner = 2.0 * vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1);
    uv = corner * filtering.extent;
    gl_Position = vec4(2.0 * corner - 1.0, 0.0, 1.0);
}
