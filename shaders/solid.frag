// Keeps the depth of a blended surface where it covers wholly, so that those parts hide the rest in any order.
#version 460
#extension GL_GOOGLE_include_directive : require
#define TEXTURED
#include "lib/fragment.glsl"

// Less than one step of an 8-bit alpha short of 1.
const float WHOLE = 0.998;

void main() {
    float alpha;
    readFragment(alpha);
    if (alpha < WHOLE) discard;
}
