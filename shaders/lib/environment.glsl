// Samples the environment: the panorama for the background, and the prefiltered cube map for lighting.
#ifndef ENVIRONMENT_GLSL
#define ENVIRONMENT_GLSL
#include "../camera_ubo.glsl"
#include "panorama.glsl"

layout(set = CAMERA_SET, binding = PANORAMA_BINDING) uniform sampler2D panorama;
layout(set = CAMERA_SET, binding = ENVIRONMENT_BINDING) uniform samplerCube environmentCube;

// Rotates a direction from world space into the panorama's space.
vec3 toPanoramaSpace(vec3 direction) {
    vec2 rotation = camera.environmentTurn;
    return vec3(rotation.x * direction.x - rotation.y * direction.z,
                direction.y,
                rotation.y * direction.x + rotation.x * direction.z);
}

vec3 environmentBackground(vec3 direction) {
    return mat3(camera.environmentColours) * textureLod(panorama, panoramaUv(toPanoramaSpace(direction)), 0.0).rgb;
}

// The environment around a direction, prefiltered for a roughness. A roughness of 1 gives diffuse lighting.
vec3 prefilteredEnvironment(vec3 direction, float roughness) {
    vec4 channels = textureLod(environmentCube, toPanoramaSpace(direction), levelOfRoughness(roughness));
    return (camera.environmentColours * channels).rgb;
}

// Samples in the dominant direction of the specular lobe, which leans towards the normal as roughness grows.
vec3 environmentReflection(vec3 normal, vec3 toEye, float roughness) {
    float alpha = roughness * roughness;
    vec3 dominant = normalizeOr(mix(reflect(-toEye, normal), normal, alpha * roughness), normal);
    return prefilteredEnvironment(dominant, roughness);
}

#endif
