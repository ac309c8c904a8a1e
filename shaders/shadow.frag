// Cuts the holes of a masked or blended caster.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "lib/material.glsl"

layout(location = 0) flat in uint material;
layout(location = 1) in vec2 uv;
layout(location = 2) in float vertexAlpha;

void main() {
    float alpha = texture(textures[TEXTURE_BASE_COLOUR], uv).a * vertexAlpha * materials[material].baseColour.a;
    if (alpha < materials[material].cutoff) discard;
}
