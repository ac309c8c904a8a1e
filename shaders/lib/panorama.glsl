// How the environment's images are laid out.
#ifndef PANORAMA_GLSL
#define PANORAMA_GLSL
#include "../gpu_limits.glsl"
#include "math.glsl"

// An equirectangular image has +X in its middle, +Z to the right of that, and +Y at its top.
vec2 panoramaUv(vec3 direction) {
    float azimuth = abs(direction.x) + abs(direction.z) > 0.0 ? atan(direction.z, direction.x) : 0.0;
    return vec2(0.5 + azimuth / (2.0 * PI), acos(clamp(direction.y, -1.0, 1.0)) / PI);
}

// The cube's levels lie closer together at low roughness, where a small change shows most.
float roughnessOfLevel(int level) {
    float fraction = float(level) / float(ENVIRONMENT_LEVEL_COUNT - 1);
    return fraction * (0.4 + 0.6 * fraction);
}

float levelOfRoughness(float roughness) {
    return (sqrt(0.16 + 2.4 * roughness) - 0.4) / 1.2 * float(ENVIRONMENT_LEVEL_COUNT - 1);
}

#endif
