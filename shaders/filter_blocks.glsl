#ifndef FILTER_BLOCKS_GLSL
#define FILTER_BLOCKS_GLSL

layout(push_constant) uniform FilterPush {
    // The part of the source that is read, in texture coordinates.
    vec2 origin;
    vec2 extent;
    // For resample.comp: how far its four taps lie from the middle, in texels of the source.
    float spread;
    // If above 0, only the light above this is taken.
    float threshold;
    // The target becomes gain * source + kept * target.
    float gain;
    float kept;
    // For environment.comp: which face and level of the cube the target is.
    int face;
    int level;
    int sampleCount;
    // If above 0, the samples lie on a grid of this many rows over the whole panorama, and not within the lobe.
    int gridRows;
} filtering;

#endif
