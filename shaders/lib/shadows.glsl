// Every read of a shadow map. Each asks its family's bit first, and answers fully lit without it.
#ifndef SHADOWS_GLSL
#define SHADOWS_GLSL
#include "../light_ubo.glsl"
#include "view.glsl"

layout(set = CAMERA_SET, binding = CASCADE_MAP_BINDING) uniform sampler2DArrayShadow cascadeMap;
layout(set = CAMERA_SET, binding = WORLD_ONLY_MAP_BINDING) uniform sampler2DArrayShadow worldOnlyMap;
layout(set = CAMERA_SET, binding = SELF_MAP_BINDING) uniform sampler2DArrayShadow selfMap;
layout(set = CAMERA_SET, binding = SPOT_MAP_BINDING) uniform sampler2DArrayShadow spotMap;
layout(set = CAMERA_SET, binding = POINT_MAP_BINDING) uniform sampler2DArrayShadow pointMap;

struct Receiver {
    vec3 position;
    vec3 face;
    float viewDepth;
    // The slot of its character's self map, or -1.
    int selfSlot;
};

bool isValid(int bit) { return (frame.shadowMapValidMask & bit) != 0; }

int selfSlotOf(uint character) {
    for (int slot = 0; slot < min(frame.selfShadowCount, MAX_SELF_SHADOW_CASTERS); ++slot) {
        if (shadowViews[SHADOW_SELF_MATRIX_BASE + slot].character == character) return slot;
    }
    return -1;
}

// The one bias law, as a step in the world for each unit of texel width. A filter that reaches r texels sideways
// meets a receiver's own plane unless the receiver is lifted r * sin(angle to the light) texels off it.
vec3 liftPerTexel(Receiver receiver, vec3 toLight, float bias) {
    float cosine = dot(receiver.face, toLight);
    float reach = cameraHas(CAMERA_SOFT_SHADOWS) ? 2.0 : 1.3;
    return receiver.face * (bias + reach * sqrt(saturate(1.0 - cosine * cosine)));
}

float texelAt(int view, vec3 position) {
    return shadowViews[view].texel * (shadowViews[view].viewProj * vec4(position, 1.0)).w;
}

// Texture coordinates and depth.
vec3 project(int view, vec3 position) {
    vec4 clip = shadowViews[view].viewProj * vec4(position, 1.0);
    return vec3(clip.xy / clip.w * 0.5 + 0.5, clip.z / clip.w);
}

// The maps have no mipmaps, and neighbouring pixels may be in other views.
float tap(sampler2DArrayShadow map, vec2 uv, vec2 layerAndDepth) {
    return textureGrad(map, vec4(uv, layerAndDepth), vec2(0.0), vec2(0.0));
}

float filtered(sampler2DArrayShadow map, int view, vec3 position) {
    vec3 coords = project(view, position);
    vec2 layerAndDepth = vec2(shadowViews[view].layer, saturate(coords.z));
    if (!cameraHas(CAMERA_SOFT_SHADOWS)) return tap(map, coords.xy, layerAndDepth);

    // A cubic B-spline over four texels each way. One bilinear tap, placed between them, weighs two.
    float size = shadowViews[view].size;
    vec2 centred = coords.xy * size - 0.5;
    vec2 cell = floor(centred), t = centred - cell, s = 1.0 - t;
    vec2 second = (4.0 + t * t * (3.0 * t - 6.0)) / 6.0, fourth = t * t * t / 6.0;
    vec2 lowWeight = s * s * s / 6.0 + second, highWeight = 1.0 - lowWeight;
    vec2 low = (cell - 0.5 + second / lowWeight) / size, high = (cell + 1.5 + fourth / highWeight) / size;
    float above = mix(tap(map, low, layerAndDepth), tap(map, vec2(high.x, low.y), layerAndDepth), highWeight.x);
    float below = mix(tap(map, vec2(low.x, high.y), layerAndDepth), tap(map, high, layerAndDepth), highWeight.x);
    return mix(above, below, highWeight.y);
}

float visibility(sampler2DArrayShadow map, int view, vec3 position, vec3 lift) {
    return filtered(map, view, position + lift * texelAt(view, position));
}

// SHADOW_CASCADE_COUNT beyond the last.
int cascadeAt(float depth) {
    int cascade = 0;
    for (int i = 0; i < SHADOW_CASCADE_COUNT; ++i) cascade += int(depth > frame.cascadeSplits[i]);
    return cascade;
}

// How much of the next cascade is mixed in.
float cascadeBlend(int cascade, float depth) {
    return smoothstep(frame.cascadeBlendStarts[cascade], frame.cascadeSplits[cascade], depth);
}

float cascadeVisibility(Receiver receiver, int cascade, vec3 lift) {
    if (cascade >= SHADOW_CASCADE_COUNT) return 1.0;
    if (receiver.selfSlot < 0) {
        if (!isValid(SHADOW_MAP_VALID_CASCADES)) return 1.0;
        return visibility(cascadeMap, SHADOW_CASCADE_MATRIX_BASE + cascade, receiver.position, lift);
    }
    // A character is shadowed by the world in one map, and by itself and other characters in another.
    float world = 1.0, characters = 1.0;
    if (isValid(SHADOW_MAP_VALID_WORLD_ONLY)) {
        world = visibility(worldOnlyMap, SHADOW_WORLD_ONLY_MATRIX_BASE + cascade, receiver.position, lift);
    }
    if (isValid(SHADOW_MAP_VALID_SELF)) {
        characters = visibility(selfMap, SHADOW_SELF_MATRIX_BASE + receiver.selfSlot, receiver.position, lift);
    }
    return min(world, characters);
}

float sunVisibility(Receiver receiver, vec3 lift) {
    int cascade = cascadeAt(receiver.viewDepth);
    if (cascade >= SHADOW_CASCADE_COUNT) return 1.0;
    float blend = cascadeBlend(cascade, receiver.viewDepth);
    float near = cascadeVisibility(receiver, cascade, lift);
    return blend > 0.0 ? mix(near, cascadeVisibility(receiver, cascade + 1, lift), blend) : near;
}

float spotVisibility(Receiver receiver, int slot, vec3 lift) {
    if (!isValid(SHADOW_MAP_VALID_SPOT)) return 1.0;
    return visibility(spotMap, SHADOW_SPOT_MATRIX_BASE + slot, receiver.position, lift);
}

// The faces are +X, -X, +Y, -Y, +Z, -Z. Each is drawn a little wide, so that the filter never leaves it.
float pointVisibility(Receiver receiver, int slot, vec3 lightPosition, vec3 lift) {
    if (!isValid(SHADOW_MAP_VALID_POINT)) return 1.0;
    int first = SHADOW_POINT_MATRIX_BASE + slot * CUBE_FACE_COUNT;
    vec3 ray = receiver.position - lightPosition;
    ray += lift * (shadowViews[first].texel * largest(abs(ray)));
    vec3 size = abs(ray);
    int face = size.x >= max(size.y, size.z) ? int(ray.x < 0.0)
             : size.y >= size.z              ? 2 + int(ray.y < 0.0)
                                             : 4 + int(ray.z < 0.0);
    return filtered(pointMap, first + face, lightPosition + ray);
}

float lightVisibility(Receiver receiver, LightRecord light, vec3 toLight) {
    vec3 lift = liftPerTexel(receiver, toLight, light.shadowBias);
    if ((light.flags & LIGHT_HAS_CASCADES) != 0u) return sunVisibility(receiver, lift);
    if ((light.flags & LIGHT_HAS_SPOT_VIEW) != 0u) return spotVisibility(receiver, light.shadowSlot, lift);
    if ((light.flags & LIGHT_HAS_CUBE) != 0u) return pointVisibility(receiver, light.shadowSlot, light.position, lift);
    return 1.0;
}

#endif
