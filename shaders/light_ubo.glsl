#ifndef LIGHT_UBO_GLSL
#define LIGHT_UBO_GLSL
#include "bindings.glsl"
#include "gpu_limits.glsl"

layout(set = CAMERA_SET, binding = 1, std140) uniform LightUBO {
    // The view depth at which each cascade ends, and that at which it starts to blend into the next.
    vec4 cascadeSplits;
    vec4 cascadeBlendStarts;
    // The view depth at which the first cascade starts.
    float cascadeStart;
    int lightCount;
    int selfShadowCount;
    int shadowMapValidMask;
    // The index of the light that owns this camera's cascades, or -1. That light is in no cluster.
    // The cascades' valid bit is not enough to tell, since another camera's sun may have set it.
    int sun;
    // Depth slices are evenly spaced in sqrt((view depth - sliceStart) * sliceScale).
    float sliceStart;
    float sliceScale;
} frame;

const uint LIGHT_DIRECTIONAL = 1u;
const uint LIGHT_HAS_SPOT_VIEW = 2u;
const uint LIGHT_HAS_CUBE = 4u;

struct LightRecord {
    // Relative to the camera.
    vec3 position;
    float inverseRangeSquared;
    vec3 colour;
    // The LIGHT_ bits, and above LIGHT_LAYER_SHIFT the compact render layers.
    uint flags;
    vec3 direction;
    int shadowSlot;
    float coneScale;
    float coneOffset;
    // In shadow-map texels.
    float shadowBias;
};

layout(set = CAMERA_SET, binding = 2, std430) readonly buffer Lights {
    LightRecord lights[MAX_LIGHTS];
};

// The data needed to sample one shadow view.
struct ShadowViewRecord {
    // Transforms camera-relative positions.
    mat4 viewProj;
    // The width of a texel in world units, at clip w = 1.
    float texel;
    // The widths of the view and of one tile, in texels.
    float size;
    float tileSize;
    // The view's tiles are consecutive in shadowTiles, row by row.
    int firstTile;
    int tilesAcross;
    // For a self-shadow map, the character that it belongs to.
    uint character;
};

struct ShadowTileRecord {
    // The array layer. It is negative for a tile that is not resident, because nothing visible can sample it.
    float layer;
    // Added to a depth in the view to get the depth in this tile.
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
