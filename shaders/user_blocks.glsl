#ifndef USER_BLOCKS_GLSL
#define USER_BLOCKS_GLSL
#include "include/shaderpact/user_set.glsl"

// For a material with a user's shader. Its factors are here and its record has ones, since the shader has the last word.
// They are in a uniform block because that shader may take their derivatives. See mappedUv.
layout(set = USER_SET, binding = USER_INPUTS_BINDING, std140) uniform SurfaceInputs {
    vec4 baseColour;
    vec3 emissive;
    float metallic;
    float roughness;
    float time;
    // How far a vertex may move. The mesh's bounds allow for this much.
    float reach;
} surfaceInputs;

#endif
