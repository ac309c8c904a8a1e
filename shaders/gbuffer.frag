// Writes an opaque surface to the G-buffer, for lighting.comp. A mesh without textures or vertex colours writes only
// the first target.
#version 460
#extension GL_GOOGLE_include_directive : require
#if defined(TEXTURED) && !defined(LAYERED) && !defined(USER)
#define SPECIALISED
#endif
// A user's function takes the interpolated position in any case, and a face normal of length 1.
#ifndef USER
#define FEWEST_INPUTS
#endif
#include "lib/fragment.glsl"

layout(location = 0) out uvec2 shape;
#ifdef TEXTURED
layout(location = 1) out uvec2 texels;
#endif
#ifdef LAYERED
layout(location = 2) out uvec4 layers;
#endif

void main() {
    float alpha;
    Fragment fragment = readFragment(alpha);
#ifdef CUTOUT
    if (alpha < inFactors.y) discard;
#endif
    shape = packShape(fragment);
#if defined(USER)
    texels = packEmissiveTexels(fragment);
#elif defined(TEXTURED)
    texels = packTexels(fragment);
#endif
#ifdef LAYERED
    layers = packLayers(fragment.layers);
#endif
}
