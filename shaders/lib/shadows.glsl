// Every read of a shadow map. Each asks its family's bit first, and answers fully lit without it.
#ifndef SHADOWS_GLSL
#define SHADOWS_GLSL
#include "../light_ubo.glsl"
#include "math.glsl"
#include "settings.glsl"

layout(set = CAMERA_SET, binding = CASCADE_MAP_BINDING) uniform sampler2DArrayShadow cascadeMap;
layout(set = CAMERA_SET, binding = WORLD_ONLY_MAP_BINDING) uniform sampler2DArrayShadow worldOnlyMap;
layout(set = CAMERA_SET, binding = SELF_MAP_BINDING) uniform sampler2DArrayShadow selfMap;
layout(set = CAMERA_SET, binding = SPOT_MAP_BINDING) uniform sampler2DArrayShadow spotMap;
layout(set = CAMERA_SET, binding = POINT_MAP_BINDING) uniform sampler2DArrayShadow pointMap;

struct Receiver {
    // From the eye.
    vec3 position;
    vec3 face;
    vec3 toEye;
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

// A filter that reaches r texels sideways meets a receiver's own plane, unless it looks from r * sin(angle to the
// light) texels above that plane.
float clearance(float cosine, float bias) {
    float reach = SOFT_SHADOWS ? 2.0 : 1.3;
    return bias + reach * sqrt(saturate(1.0 - cosine * cosine));
}

// Where to look from, as a step in the world for each unit of texel width. A shadow map cannot tell the two sides of
// a thin wall apart at its foot, but the eye is always on the side that is seen, so the step starts towards the eye.
// The host keeps only the tiles that a lookup can reach, and takes this to be at most 7 longer than the bias.
vec3 liftPerTexel(Receiver receiver, vec3 toLight, float bias) {
    const float EYE_STEP = 2.5;
    float risen = EYE_STEP * dot(receiver.toEye, receiver.face);
    return EYE_STEP * receiver.toEye + receiver.face * max(clearance(dot(receiver.face, toLight), bias) - risen, 0.0);
}

// In a corner, part of the filter still reaches through the wall. So a point that is mostly shadowed is wholly so.
float sealed(float visibility) { return saturate(1.5 * visibility - 0.5); }

// Where to compare, within one tile. The soft filter is a cubic B-spline over four texels each way, of which one bilinear tap, placed
// between them, weighs two.
struct Taps {
    vec2 centre;
    vec2 layerAndDepth;
    vec2 low;
    vec2 high;
    vec2 highWeight;
};

Taps tapsAt(int index, vec3 position, vec3 lift) {
    ShadowViewRecord view = shadowViews[index];
    vec4 clip = view.viewProj * vec4(position, 1.0);
    clip += view.viewProj * vec4(lift * (view.texel * clip.w), 0.0);
    const float APRON = float(SHADOW_TILE_APRON);
    vec2 inView = clamp((clip.xy / clip.w * 0.5 + 0.5) * view.size, APRON, view.size - APRON);
    float stride = view.tileSize - 2.0 * APRON;
    ivec2 place = clamp(ivec2((inView - APRON) / stride), 0, view.tilesAcross - 1);
    int entry = view.firstTile + place.y * view.tilesAcross + place.x;
    ShadowTileRecord tile = shadowTiles[clamp(entry, 0, SHADOW_TOTAL_TILE_COUNT - 1)];
    vec2 inTile = inView - vec2(place) * stride;

    vec2 centred = inTile - 0.5;
    vec2 cell = floor(centred), t = centred - cell, s = 1.0 - t;
    vec2 second = (4.0 + t * t * (3.0 * t - 6.0)) / 6.0, fourth = t * t * t / 6.0;
    vec2 lowWeight = s * s * s / 6.0 + second, highWeight = 1.0 - lowWeight;
    return Taps(inTile / view.tileSize, vec2(tile.layer, saturate(clip.z / clip.w + tile.depthShift)),
                (cell - 0.5 + second / lowWeight) / view.tileSize, (cell + 1.5 + fourth / highWeight) / view.tileSize,
                highWeight);
}

// The maps have no mipmaps, and neighbouring pixels may be in other views.
float tap(sampler2DArrayShadow map, Taps taps, vec2 uv) {
#ifdef GL_COMPUTE_SHADER
    // Here this reads level 0, and far faster than with gradients.
    return texture(map, vec4(uv, taps.layerAndDepth));
#else
    return textureGrad(map, vec4(uv, taps.layerAndDepth), vec2(0.0), vec2(0.0));
#endif
}

bool hasTile(Taps taps) { return taps.layerAndDepth.x >= 0.0; }

float filtered(sampler2DArrayShadow map, Taps taps) {
    if (!hasTile(taps)) return 1.0;
    if (!SOFT_SHADOWS) return tap(map, taps, taps.centre);
    float above = mix(tap(map, taps, taps.low), tap(map, taps, vec2(taps.high.x, taps.low.y)), taps.highWeight.x);
    float below = mix(tap(map, taps, vec2(taps.low.x, taps.high.y)), tap(map, taps, taps.high), taps.highWeight.x);
    return mix(above, below, taps.highWeight.y);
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

// A character with a self map is shadowed by the world in one family, and by characters in the other.
float cascadeLookup(Receiver receiver, int cascade, vec3 lift) {
    bool character = receiver.selfSlot >= 0;
    int base = character ? SHADOW_WORLD_ONLY_MATRIX_BASE : SHADOW_CASCADE_MATRIX_BASE;
    Taps taps = tapsAt(base + cascade, receiver.position, lift);
    if (character) return isValid(SHADOW_MAP_VALID_WORLD_ONLY) ? filtered(worldOnlyMap, taps) : 1.0;
    return isValid(SHADOW_MAP_VALID_CASCADES) ? filtered(cascadeMap, taps) : 1.0;
}

// A lift moves a shadow sideways, and by more in each cascade. So the edge of a shadow is looked up along the ray to
// the sun instead, from far enough along it to clear the receiver. What that skips is found from the lifted point.
float cascadeVisibility(Receiver receiver, int cascade, vec3 lift, vec3 toLight, float skipped) {
    // The two ranges overlap by this many texels, so that a steep caster cannot slip between them.
    const float OVERLAP = 16.0;
    // From along the ray, from the lifted point, and from beyond the near casters of the lifted point.
    vec3 seen = vec3(1.0);
    int lookup = 0;
    do {
        vec3 from = lookup == 0 ? toLight * skipped : lookup == 1 ? lift : lift + toLight * (skipped + OVERLAP);
        seen = mix(seen, vec3(cascadeLookup(receiver, cascade, from)), equal(ivec3(lookup), ivec3(0, 1, 2)));
    } while (++lookup == 1 ? seen.x > 0.0 : lookup == 2 && seen.y < 1.0);
    return min(seen.x, sealed(1.0 - (seen.z - seen.y)));
}

float selfVisibility(Receiver receiver, vec3 lift) {
    if (receiver.selfSlot < 0 || !isValid(SHADOW_MAP_VALID_SELF)) return 1.0;
    return filtered(selfMap, tapsAt(SHADOW_SELF_MATRIX_BASE + receiver.selfSlot, receiver.position, lift));
}

float sunVisibility(Receiver receiver, vec3 toLight, float bias) {
    // How wrong the cosine may be, from the few bits that the G-buffer has for a face.
    const float FACE_ERROR = 0.04;
    int cascade = cascadeAt(receiver.viewDepth);
    if (cascade >= SHADOW_CASCADE_COUNT || receiver.viewDepth < frame.cascadeStart) return 1.0;
    vec3 lift = liftPerTexel(receiver, toLight, bias);
    float cosine = dot(receiver.face, toLight);
    float skipped = clearance(cosine, bias) / max(cosine - FACE_ERROR, 2e-3) + 2.0;
    float own = selfVisibility(receiver, lift), blend = cascadeBlend(cascade, receiver.viewDepth);
    float shadow = 0.0, weight = 1.0 - blend;
    // Its own cascade, and near a seam the next. What lies beyond the last is lit.
    do {
        shadow += weight * (1.0 - min(own, cascadeVisibility(receiver, cascade, lift, toLight, skipped)));
        weight = blend;
        blend = 0.0;
    } while (weight > 0.0 && ++cascade < SHADOW_CASCADE_COUNT);
    return 1.0 - shadow;
}

// The faces are +X, -X, +Y, -Y, +Z, -Z. Each is drawn a little wide, so that the filter never leaves it.
int cubeFace(vec3 ray) {
    vec3 size = abs(ray);
    if (size.x >= max(size.y, size.z)) return int(ray.x < 0.0);
    return size.y >= size.z ? 2 + int(ray.y < 0.0) : 4 + int(ray.z < 0.0);
}

float punctualVisibility(Receiver receiver, uint flags, int slot, vec3 toLight, vec3 lift) {
    if ((flags & (LIGHT_HAS_SPOT_VIEW | LIGHT_HAS_CUBE)) == 0u) return 1.0;
    bool cube = (flags & LIGHT_HAS_CUBE) != 0u;
    int view = cube ? SHADOW_POINT_MATRIX_BASE + slot * CUBE_FACE_COUNT : SHADOW_SPOT_MATRIX_BASE + slot;
    if (cube) view += cubeFace(lift * (shadowViews[view].texel * largest(abs(toLight))) - toLight);
    Taps taps = tapsAt(view, receiver.position, lift);
    if (cube) return isValid(SHADOW_MAP_VALID_POINT) ? sealed(filtered(pointMap, taps)) : 1.0;
    return isValid(SHADOW_MAP_VALID_SPOT) ? sealed(filtered(spotMap, taps)) : 1.0;
}

#endif
