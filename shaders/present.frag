// Copies an output to a window or to the host's image, with premultiplied alpha.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "lib/settings.glsl"
#include "lib/srgb.glsl"

layout(set = FILTER_SET, binding = FILTER_SOURCE_BINDING) uniform sampler2D source;

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;

void main() {
    colour = textureLod(source, uv, 0.0);
    if (TARGET_ENCODES_SRGB) colour.rgb = decodeSrgb(colour.rgb);
    if (STRAIGHT_ALPHA) colour.rgb *= colour.a;
}
