// A round particle with a soft edge.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "lib/settings.glsl"
#include "lib/view.glsl"

layout(location = 0) in vec2 corner;
layout(location = 1) flat in vec4 colour;
layout(location = 0, index = 0) out vec4 added;
layout(location = 0, index = 1) out vec4 kept;

void main() {
    float inside = max(1.0 - dot(corner, corner), 0.0);
    float strength = inside * inside;
    float coverage = min(colour.a, 1.0) * strength;
    added = vec4(min(colour.rgb * strength, MAX_RADIANCE), pictureAlpha(colour.rgb, false) * coverage);
    if (MATTE) added = vec4(0.0);
    kept = vec4(1.0 - coverage);
}
