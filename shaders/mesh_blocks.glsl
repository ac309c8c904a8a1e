#ifndef MESH_BLOCKS_GLSL
#define MESH_BLOCKS_GLSL
#include "bindings.glsl"

// One instance of a draw.
struct DrawItem {
    uint mesh;
    // In a shadow pass, which of ShadowJobs it is drawn for.
    uint job;
};

// Vertices are three streams, so that a depth pass fetches positions alone.
struct VertexPosition {
    float x;
    float y;
    float z;
};

// Four 16-bit signed fractions each. Zero means that the geometry has none.
struct VertexFrame {
    uvec2 normal;
    uvec2 tangent;
};

struct VertexSurface {
    vec2 uv[2];
    // Four 16-bit fractions.
    uvec2 colour;
};

const uint MESH_UNLIT = 1u;
// The G-buffer's second target holds this mesh's texels.
const uint MESH_TEXTURED = 2u;
// The character of a mesh without a skin.
const uint NO_CHARACTER = 0u;

struct MeshRecord {
    // The rows of the affine transform to the world.
    vec4 rows[3];
    uint material;
    uint character;
    uint flags;
    // RenderLayers::bits_compact_lossy, in what would otherwise be padding.
    uint layers;
};

layout(set = FRAME_SET, binding = 0, std430) readonly buffer Meshes {
    MeshRecord meshes[];
};

const int TEXTURE_BASE_COLOUR = 0;
const int TEXTURE_METALLIC_ROUGHNESS = 1;
const int TEXTURE_NORMAL = 2;
const int TEXTURE_OCCLUSION = 3;
const int TEXTURE_EMISSIVE = 4;
const int MATERIAL_TEXTURE_COUNT = TEXTURE_EMISSIVE + 1;

struct TextureMapping {
    vec2 xAxis;
    vec2 yAxis;
    vec2 offset;
    uint uvSet;
    // Zero for an empty slot.
    uint present;
};

struct MaterialRecord {
    vec4 baseColour;
    vec3 emissive;
    float metallic;
    float roughness;
    float normalScale;
    float occlusionStrength;
    // The alpha below which a cut-out, or the shadow of a blended surface, has a hole.
    float cutoff;
    TextureMapping mappings[MATERIAL_TEXTURE_COUNT];
};

layout(set = FRAME_SET, binding = 1, std430) readonly buffer Materials {
    MaterialRecord materials[];
};

// One shadow view, or one rectangle of it, to be drawn in this frame.
struct ShadowJob {
    // From offsets from the origin below, which keep their precision far from the world's.
    mat4 viewProj;
    vec3 origin;
    // Among the layers that its render pass has.
    int layer;
    // Selects the scissor.
    int viewport;
};

layout(set = FRAME_SET, binding = 2, std430) readonly buffer ShadowJobs {
    ShadowJob jobs[];
};

#endif
