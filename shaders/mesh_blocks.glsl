#ifndef MESH_BLOCKS_GLSL
#define MESH_BLOCKS_GLSL
#include "bindings.glsl"

// One instance of a draw.
struct DrawItem {
    uint mesh;
    // In a shadow pass, the index of its job in ShadowJobs.
    uint job;
};

// Vertices are three streams, so that a depth pass fetches positions alone.
struct VertexPosition {
    float position[3];
};

// Each vector is four snorm16 values. It is zero if the geometry lacks that attribute.
struct VertexFrame {
    uvec2 normal;
    uvec2 tangent;
};

struct VertexSurface {
    float uvs[4];
    // Four unorm16 values.
    uvec2 colour;
};

const uint MESH_UNLIT = 1u;
// The G-buffer's second target holds this mesh's texels.
const uint MESH_TEXTURED = 2u;
// The G-buffer's third target holds this mesh's clearcoat, sheen and specular texels.
const uint MESH_LAYERED = 4u;
const uint MESH_LINES_OR_POINTS = 8u;
// The mesh is unlit only because it has no normals, so it still shows its emission.
const uint MESH_UNLIT_EMISSIVE = 16u;
// A user's shader made this mesh's texels, which are packed by packEmissiveTexels.
const uint MESH_USER_SHADER = 64u;
// A camera may draw a coarser level of detail of this mesh than the one that casts its shadow.
const uint MESH_SIMPLIFIABLE = 128u;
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
// The slots above are glTF's core textures. The vertex stage transforms their coordinates.
const int CORE_TEXTURE_COUNT = TEXTURE_EMISSIVE + 1;
const int TEXTURE_SPECULAR = 5;
const int TEXTURE_SPECULAR_COLOUR = 6;
const int TEXTURE_CLEARCOAT = 7;
const int TEXTURE_CLEARCOAT_ROUGHNESS = 8;
const int TEXTURE_CLEARCOAT_NORMAL = 9;
const int TEXTURE_SHEEN_COLOUR = 10;
const int TEXTURE_SHEEN_ROUGHNESS = 11;
const int TEXTURE_TRANSMISSION = 12;
const int TEXTURE_THICKNESS = 13;
const int MATERIAL_TEXTURE_COUNT = TEXTURE_THICKNESS + 1;

struct TextureMapping {
    vec2 xAxis;
    vec2 yAxis;
    vec2 offset;
    uint uvSet;
    // Zero for an empty slot.
    uint present;
};

// A surface casts a shadow where it blocks at least this fraction of the light.
const float SHADOW_OPACITY = 0.5;

struct MaterialRecord {
    vec4 baseColour;
    vec3 emissive;
    float metallic;
    float roughness;
    float normalScale;
    float occlusionStrength;
    // The alpha below which a cut-out, or the shadow of a blended surface, has a hole.
    float cutoff;
    // The dielectric's reflectance at normal incidence (f0), before the specular strength and textures apply.
    vec3 specularColour;
    float specular;
    vec3 sheenColour;
    float sheenRoughness;
    float clearcoat;
    float clearcoatRoughness;
    float clearcoatNormalScale;
    float transmission;
    // The Beer-Lambert absorption coefficient, for each unit of distance inside the volume.
    vec3 absorption;
    float thickness;
    float inverseIor;
    // Not zero if the alpha mode is blend.
    uint blends;
    TextureMapping mappings[MATERIAL_TEXTURE_COUNT];
};

layout(set = FRAME_SET, binding = 1, std430) readonly buffer Materials {
    MaterialRecord materials[];
};

// One tile of a shadow view, or one rectangle of it, to be drawn in this frame.
struct ShadowJob {
    // Transforms positions relative to `origin`, which keep their precision far from the world's origin.
    mat4 viewProj;
    vec3 origin;
    // The layer, counted from the first that its render pass has attached.
    int layer;
    // Selects the scissor.
    int viewport;
};

layout(set = FRAME_SET, binding = 2, std430) readonly buffer ShadowJobs {
    ShadowJob jobs[];
};

#endif
