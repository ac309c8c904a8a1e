// Shades a blended surface over the picture.
#version 460
#extension GL_GOOGLE_include_directive : require
#define TEXTURED
#include "lib/fragment.glsl"
#include "lib/shading.glsl"

layout(location = 0) out vec4 premultiplied;

void main() {
    float alpha, leastVisibility;
    Fragment fragment = readFragment(alpha);
    vec3 colour = shade(fragment, inOffset, ivec2(gl_FragCoord.xy), 1.0, leastVisibility);
    premultiplied = vec4(colour, 1.0) * saturate(alpha);
}
