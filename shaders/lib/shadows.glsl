// All shadow-map lookups. Each tests its family's valid bit first, and returns fully lit if the bit is clear.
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
    // Relative to the camera.
    vec3 position;
    vec3 face;
    vec3 toEye;
    float viewDepth;
    // The slot of the self-shadow map of the receiver's character, or -1.
    int selfSlot;
};

bool isValid(int bit) { return (frame.shadowMapValidMask & bit) != 0; }

int selfSlotOf(uint character) {
    for (int slot = 0; slot < min(frame.selfShadowCount, MAX_SELF_SHADOW_CASTERS); ++slot) {
        if (shadowViews[SHADOW_SELF_MATRIX_BASE + slot].character == character) return slot;
    }
    return -1;
}

// The normal offset, in texels, that prevents acne. A filter of radius r texels intersects the receiver's own plane
// unless it is centred r * sin(angle to the light) texels above that plane.
float normalOffset(float cosine, float bias) {
    float radius = SOFT_SHADOWS ? 2.0 : 1.3;
    return bias + radius * sqrt(saturate(1.0 - cosine * cosine));
}

// Returns the offset of the lookup from the receiver, in world units for each unit of texel width.
// A shadow map cannot tell the two sides of a thin wall apart at its foot. The eye is always on the visible side, so
// the offset starts towards the eye.
// The host keeps only the tiles that a lookup can reach, and assumes that this offset is at most the bias plus 7.
vec3 lookupOffset(Receiver receiver, vec3 toLight, float bias) {
    const float EYE_STEP = 2.5;
    float eyeStepHeight = EYE_STEP * dot(receiver.toEye, receiver.face);
    return EYE_STEP * receiver.toEye
         + receiver.face * max(normalOffset(dot(receiver.face, toLight), bias) - eyeStepHeight, 0.0);
}

// In a corner, part of the filter reaches through the wall. So a point that is mostly in shadow is made fully dark.
float reduceLeaks(float visibility) { return saturate(1.5 * visibility - 0.5); }

// The coordinates of a lookup within one tile. The soft filter is a cubic B-spline over 4x4 texels. It takes four
// bilinear taps, each placed so that it weighs its 2x2 texels correctly.
struct Taps {
    vec2 centre;
    vec2 layerAndDepth;
    vec2 low;
    vec2 high;
    vec2 highWeight;
};

Taps tapsAt(int index, vec3 position, vec3 offset) {
    ShadowViewRecord view = shadowViews[index];
    vec4 clip = view.viewProj * vec4(position, 1.0);
    clip += view.viewProj * vec4(offset * (view.texel * clip.w), 0.0);
    const float APRON = float(SHADOW_TILE_APRON);
    vec2 inView = clamp((clip.xy / clip.w * 0.5 + 0.5) * view.size, APRON, view.size - APRON);
    float stride = view.tileSize - 2.0 * APRON;
    ivec2 tileCoord = clamp(ivec2((inView - APRON) / stride), 0, view.tilesAcross - 1);
    int entry = view.firstTile + tileCoord.y * view.tilesAcross + tileCoord.x;
    ShadowTileRecord tile = shadowTiles[clamp(entry, 0, SHADOW_TOTAL_TILE_COUNT - 1)];
    vec2 inTile = inView - vec2(tileCoord) * stride;

    vec2 centred = inTile - 0.5;
    vec2 cell = floor(centred);
    vec2 t = centred - cell;
    vec2 s = 1.0 - t;
    // The B-spline's weights of the second and fourth texels, and the sums for the lower and the higher pair.
    vec2 second = (4.0 + t * t * (3.0 * t - 6.0)) / 6.0;
    vec2 fourth = t * t * t / 6.0;
    vec2 lowWeight = s * s * s / 6.0 + second;
    vec2 highWeight = 1.0 - lowWeight;
    return Taps(inTile / view.tileSize, vec2(tile.layer, saturate(clip.z / clip.w + tile.depthShift)),
                (cell - 0.5 + second / lowWeight) / view.tileSize, (cell + 1.5 + fourth / highWeight) / view.tileSize,
                highWeight);
}

// Samples without implicit derivatives. The maps have no mipmaps, and neighbouring pixels may use other views.
float tap(sampler2DArrayShadow map, Taps taps, vec2 uv) {
#ifdef GL_COMPUTE_SHADER
    // In a compute shader this reads level 0, and is far faster than textureGrad.
    return texture(map, vec4(uv, taps.layerAndDepth));
#else
    return textureGrad(map, vec4(uv, taps.layerAndDepth), vec2(0.0), vec2(0.0));
#endif
}

bool hasTile(Taps taps) { return taps.layerAndDepth.x >= 0.0; }

float filterShadow(sampler2DArrayShadow map, Taps taps) {
    if (!hasTile(taps)) return 1.0;
    if (!SOFT_SHADOWS) return tap(map, taps, taps.centre);
    float above = mix(tap(map, taps, taps.low), tap(map, taps, vec2(taps.high.x, taps.low.y)), taps.highWeight.x);
    float below = mix(tap(map, taps, vec2(taps.low.x, taps.high.y)), tap(map, taps, taps.high), taps.highWeight.x);
    return mix(above, below, taps.highWeight.y);
}

// Returns SHADOW_CASCADE_COUNT for a depth beyond the last cascade.
int cascadeAt(float depth) {
    int cascade = 0;
    for (int i = 0; i < SHADOW_CASCADE_COUNT; ++i) cascade += int(depth > frame.cascadeSplits[i]);
    return cascade;
}

// How much of the next cascade is mixed in.
float cascadeBlend(int cascade, float depth) {
    return smoothstep(frame.cascadeBlendStarts[cascade], frame.cascadeSplits[cascade], depth);
}

// A character with a self-shadow map reads the world-only cascades here. Its own map adds the characters' shadows.
float cascadeLookup(Receiver receiver, int cascade, vec3 offset) {
    bool character = receiver.selfSlot >= 0;
    int base = character ? SHADOW_WORLD_ONLY_MATRIX_BASE : SHADOW_CASCADE_MATRIX_BASE;
    Taps taps = tapsAt(base + cascade, receiver.position, offset);
    if (character) return isValid(SHADOW_MAP_VALID_WORLD_ONLY) ? filterShadow(worldOnlyMap, taps) : 1.0;
    return isValid(SHADOW_MAP_VALID_CASCADES) ? filterShadow(cascadeMap, taps) : 1.0;
}

// A normal offset moves a shadow's edge sideways, and further in each coarser cascade. So the edge is looked up along
// the ray to the sun instead, starting `skipped` texels away to clear the receiver. Casters within that distance are
// found by lookups from the offset point.
float cascadeVisibility(Receiver receiver, int cascade, vec3 offset, vec3 toLight, float skipped) {
    // The two ranges overlap by this many texels, so that a steep caster cannot slip between them.
    const float OVERLAP = 16.0;
    // The results of three lookups: along the ray, at the offset point, and at the offset point past the near casters.
    // The loop stops early once the remaining ones cannot change the result.
    vec3 visibility = vec3(1.0);
    int lookup = 0;
    do {
        vec3 from = lookup == 0 ? toLight * skipped
                  : lookup == 1 ? offset
                                : offset + toLight * (skipped + OVERLAP);
        visibility = mix(visibility, vec3(cascadeLookup(receiver, cascade, from)),
                         equal(ivec3(lookup), ivec3(0, 1, 2)));
    } while (++lookup == 1 ? visibility.x > 0.0 : lookup == 2 && visibility.y < 1.0);
    return min(visibility.x, reduceLeaks(1.0 - (visibility.z - visibility.y)));
}

float selfVisibility(Receiver receiver, vec3 offset) {
    if (receiver.selfSlot < 0 || !isValid(SHADOW_MAP_VALID_SELF)) return 1.0;
    return filterShadow(selfMap, tapsAt(SHADOW_SELF_MATRIX_BASE + receiver.selfSlot, receiver.position, offset));
}

float sunVisibility(Receiver receiver, vec3 toLight, float bias) {
    // The largest error in the cosine, given the few bits that the G-buffer has for a face normal.
    const float FACE_ERROR = 0.04;
    int cascade = cascadeAt(receiver.viewDepth);
    if (cascade >= SHADOW_CASCADE_COUNT || receiver.viewDepth < frame.cascadeStart) return 1.0;
    vec3 offset = lookupOffset(receiver, toLight, bias);
    float cosine = dot(receiver.face, toLight);
    float skipped = normalOffset(cosine, bias) / max(cosine - FACE_ERROR, 2e-3) + 2.0;
    float selfShadow = selfVisibility(receiver, offset);
    float blend = cascadeBlend(cascade, receiver.viewDepth);
    float shadow = 0.0;
    float weight = 1.0 - blend;
    // Samples the receiver's cascade, and near a split the next one too. Everything beyond the last cascade is lit.
    do {
        shadow += weight * (1.0 - min(selfShadow, cascadeVisibility(receiver, cascade, offset, toLight, skipped)));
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

float punctualVisibility(Receiver receiver, uint flags, int slot, vec3 toLight, vec3 offset) {
    if ((flags & (LIGHT_HAS_SPOT_VIEW | LIGHT_HAS_CUBE)) == 0u) return 1.0;
    bool cube = (flags & LIGHT_HAS_CUBE) != 0u;
    int view = cube ? SHADOW_POINT_MATRIX_BASE + slot * CUBE_FACE_COUNT : SHADOW_SPOT_MATRIX_BASE + slot;
    if (cube) view += cubeFace(offset * (shadowViews[view].texel * maxComponent(abs(toLight))) - toLight);
    Taps taps = tapsAt(view, receiver.position, offset);
    if (cube) return isValid(SHADOW_MAP_VALID_POINT) ? reduceLeaks(filterShadow(pointMap, taps)) : 1.0;
    return isValid(SHADOW_MAP_VALID_SPOT) ? reduceLeaks(filterShadow(spotMap, taps)) : 1.0;
}

#endif
