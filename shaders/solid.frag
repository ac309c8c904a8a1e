// A depth prepass for the fully opaque parts of a blended surface, so that they hide the rest in any draw order.
#version 460
#extension GL_GOOGLE_include_directive : require
#define TEXTURED
#include "lib/fragment.glsl"

// This lies between the two highest values of an 8-bit alpha.
const float OPAQUE_ALPHA = 0.998;

void main() {
    float alpha;
    readFragment(alpha);
    if (alpha < OPAQUE_ALPHA) discard;
}
