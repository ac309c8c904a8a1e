// The light from all around.
#ifndef ENVIRONMENT_GLSL
#define ENVIRONMENT_GLSL
#include "../camera_ubo.glsl"
#include "panorama.glsl"

layout(set = CAMERA_SET, binding = PANORAMA_BINDING) uniform sampler2D panorama;
layout(set = CAMERA_SET, binding = ENVIRONMENT_BINDING) uniform samplerCube environmentCube;

// From the world to the panorama's own axes.
vec3 unturned(vec3 direction) {
    vec2 turn = camera.environmentTurn;
    return vec3(turn.x * direction.x - turn.y * direction.z, direction.y, turn.y * direction.x + turn.x * direction.z);
}

vec3 environmentBehind(vec3 direction) {
    return mat3(camera.environmentColours) * textureLod(panorama, panoramaUv(unturned(direction)), 0.0).rgb;
}

// What a surface of some roughness mirrors around a direction. At 1, it is what a matt one that faces that way gathers.
vec3 environmentAround(vec3 direction, float roughness) {
    vec4 channels = textureLod(environmentCube, unturned(direction), levelOfRoughness(roughness));
    return (camera.environmentColours * channels).rgb;
}

// The rougher a surface is, the nearer to its normal lies the middle of what it mirrors.
vec3 environmentMirrored(vec3 normal, vec3 toEye, float roughness) {
    float alpha = roughness * roughness;
    return environmentAround(unitOr(mix(reflect(-toEye, normal), normal, alpha * roughness), normal), roughness);
}

#endif
