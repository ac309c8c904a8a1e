#ifndef DEFORM_BLOCKS_GLSL
#define DEFORM_BLOCKS_GLSL
#include "gpu_limits.glsl"
#include "mesh_blocks.glsl"

layout(set = DEFORM_SET, binding = 0, std140) uniform MorphUBO {
    // For each active target: its weight, where its offsets start, and how many it has.
    vec4 weights[MORPH_WEIGHT_VEC4_COUNT];
    uvec4 firstOffsets[MORPH_WEIGHT_VEC4_COUNT];
    uvec4 offsetCounts[MORPH_WEIGHT_VEC4_COUNT];
    uint targetCount;
    uint vertexCount;
    // The number of sets of four joint influences. It is zero for a mesh without a skin.
    uint influenceSets;
    // Not zero if some joints mirror and others do not.
    uint mixedHandedness;
} pose;

layout(set = DEFORM_SET, binding = 1, std430) readonly buffer SkinJoints {
    mat4 joints[MAX_JOINTS];
};

struct RestVertex {
    vec3 position;
    VertexFrame frame;
};

layout(set = DEFORM_SET, binding = 2, std430) readonly buffer RestVertices {
    RestVertex rest[];
};

// The difference between two unit vectors can be this large, so offsets of frames are stored divided by it.
const float MORPH_FRAME_RANGE = 2.0;

struct MorphOffset {
    vec3 position;
    uint vertex;
    VertexFrame frame;
};

// Sorted by morph target, and within a target by vertex.
layout(set = DEFORM_SET, binding = 3, std430) readonly buffer MorphOffsets {
    MorphOffset offsets[];
};

struct InfluenceRecord {
    uvec4 joints;
    vec4 weights;
};

// Holds every vertex's first set of influences, then every vertex's second set, and so on.
layout(set = DEFORM_SET, binding = 4, std430) readonly buffer JointInfluences {
    InfluenceRecord influences[];
};

layout(set = DEFORM_SET, binding = 5, std430) writeonly buffer PosedPositions {
    VertexPosition posedPositions[];
};

layout(set = DEFORM_SET, binding = 6, std430) writeonly buffer PosedFrames {
    VertexFrame posedFrames[];
};

#endif
