#ifndef FILTER_BLOCKS_GLSL
#define FILTER_BLOCKS_GLSL

layout(push_constant) uniform FilterPush {
    // The part of the source that is read, in texture coordinates.
    vec2 origin;
    vec2 extent;
    // For resample.comp: the distance of its four taps from the centre, in texels of the source.
    float spread;
    // The bloom threshold. If it is above 0, only the light that exceeds it is kept.
    float threshold;
    // The target becomes gain * source + kept * target.
    float gain;
    float kept;
    // For environment.comp: which face and level of the cube the target is.
    int face;
    int level;
    int sampleCount;
    // If this is above 0, the panorama is sampled on a grid of this many rows, and not by importance.
    int gridRows;
} filtering;

#endif
