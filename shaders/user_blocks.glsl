#ifndef USER_BLOCKS_GLSL
#define USER_BLOCKS_GLSL
#include "include/shaderpact/user_set.glsl"

// The inputs of a material with a user's shader. The shader may override the material's factors, so they are given
// here, and the MaterialRecord holds ones. This is a uniform block because the shader may take derivatives of these
// values. See mappedUv in transform.glsl.
layout(set = USER_SET, binding = USER_INPUTS_BINDING, std140) uniform SurfaceInputs {
    vec4 baseColour;
    vec3 emissive;
    float metallic;
    float roughness;
    float time;
    // The furthest that a vertex may be displaced. The mesh's bounds are widened by this much.
    float reach;
} surfaceInputs;

#endif
