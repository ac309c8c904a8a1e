#ifndef LIGHT_UBO_GLSL
#define LIGHT_UBO_GLSL
#include "bindings.glsl"
#include "gpu_limits.glsl"

layout(set = CAMERA_SET, binding = 1, std140) uniform LightUBO {
    // The view depth at which each cascade ends, and that at which it starts to blend into the next.
    vec4 cascadeSplits;
    vec4 cascadeBlendStarts;
    // The view depth at which the first one starts.
    float cascadeStart;
    int lightCount;
    int selfShadowCount;
    int shadowMapValidMask;
    // The light that has this camera's cascades, which is in no cluster, or -1. Another camera's may set their bit.
    int sun;
    // Slices are even in the square root of (view depth - sliceStart) * sliceScale.
    float sliceStart;
    float sliceScale;
} frame;

const uint LIGHT_DIRECTIONAL = 1u;
const uint LIGHT_HAS_SPOT_VIEW = 2u;
const uint LIGHT_HAS_CUBE = 4u;

struct LightRecord {
    // From the eye.
    vec3 position;
    float inverseRangeSquared;
    vec3 colour;
    // The LIGHT_ bits, and above LIGHT_LAYER_SHIFT the compact render layers.
    uint flags;
    vec3 direction;
    int shadowSlot;
    float coneScale;
    float coneOffset;
    // In texels.
    float shadowBias;
};

layout(set = CAMERA_SET, binding = 2, std430) readonly buffer Lights {
    LightRecord lights[MAX_LIGHTS];
};

// What it takes to sample one shadow view.
struct ShadowViewRecord {
    // From offsets from the eye.
    mat4 viewProj;
    // The width of a texel in the world, where clip w is 1.
    float texel;
    // The widths of the view and of one tile, in texels.
    float size;
    float tileSize;
    // Its tiles in shadowTiles, row by row.
    int firstTile;
    int tilesAcross;
    // Whose self map it is.
    uint character;
};

struct ShadowTileRecord {
    // Negative for a tile that nothing visible can sample, and that no layer holds.
    float layer;
    // What a depth in the view gains in this tile.
    float depthShift;
};

layout(set = CAMERA_SET, binding = 3, std430) readonly buffer ShadowViews {
    ShadowViewRecord shadowViews[SHADOW_TOTAL_MATRIX_COUNT];
    ShadowTileRecord shadowTiles[SHADOW_TOTAL_TILE_COUNT];
};

// A cluster's lights are those whose bit is set in its column, its row and its slice.
layout(set = CAMERA_SET, binding = 4, std430) readonly buffer Clusters {
    uint columns[LIGHT_MASK_WORD_COUNT][CLUSTER_COLUMNS];
    uint rows[LIGHT_MASK_WORD_COUNT][CLUSTER_ROWS];
    uint slices[LIGHT_MASK_WORD_COUNT][CLUSTER_SLICES];
} clusters;

#endif
