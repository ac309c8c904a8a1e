// Every capacity and bit that the host and the shaders must agree on. Valid as GLSL and as C++.
#ifndef GPU_LIMITS_GLSL
#define GPU_LIMITS_GLSL

// Lights in one scene.
const int MAX_LIGHTS = 1024;

// The light clusters of a camera's view. Each column, row and depth slice has a mask with one bit for each light.
const int CLUSTER_COLUMNS = 60;
const int CLUSTER_ROWS = 34;
const int CLUSTER_SLICES = 48;
const int LIGHT_MASK_WORD_COUNT = (MAX_LIGHTS + 31) / 32;

// Joints in one skin.
const int MAX_JOINTS = 256;

// @assert MAX_MORPH_TARGETS % 4 == 0, "morph weights are packed four to a vec4"
// Morph targets of one mesh whose weights are not zero at the same time.
const int MAX_MORPH_TARGETS = 256;
const int MORPH_WEIGHT_VEC4_COUNT = MAX_MORPH_TARGETS / 4;

// Particle emitters in one scene.
const int MAX_PARTICLE_EMITTERS = 64;

// Depth samples that ambient occlusion takes for each pixel.
const int SSAO_KERNEL_SIZE = 16;

// Mipmap levels of the prefiltered environment cube map, from roughness 0 to roughness 1.
const int ENVIRONMENT_LEVEL_COUNT = 5;
// The width and height of the table of directional albedo.
const int ALBEDO_TABLE_SIZE = 32;

// @assert MESH_INDEX_BITS <= 20, "the face normal needs the other 12 bits of the G-buffer word"
// The width of a mesh's index in the G-buffer, which limits the number of meshes in one scene.
const int MESH_INDEX_BITS = 20;
const int MAX_MESHES = 1 << MESH_INDEX_BITS;

// @assert SHADOW_CASCADE_COUNT == 4, "cascadeSplits holds one split per vec4 component"
const int SHADOW_CASCADE_COUNT = 4;
// Characters, spot lights and point lights that get shadow views of their own, for each camera.
const int MAX_SELF_SHADOW_CASTERS = 8;
const int MAX_SPOT_SHADOW_CASTERS = 32;
const int MAX_POINT_SHADOW_CASTERS = 32;
// @assert CUBE_FACE_COUNT == 6, "a face is chosen by the sign of one of three axes"
const int CUBE_FACE_COUNT = 6;

// Where each family begins in a camera's table of shadow views.
const int SHADOW_CASCADE_MATRIX_BASE = 0;
const int SHADOW_WORLD_ONLY_MATRIX_BASE = SHADOW_CASCADE_MATRIX_BASE + SHADOW_CASCADE_COUNT;
const int SHADOW_SELF_MATRIX_BASE = SHADOW_WORLD_ONLY_MATRIX_BASE + SHADOW_CASCADE_COUNT;
const int SHADOW_SPOT_MATRIX_BASE = SHADOW_SELF_MATRIX_BASE + MAX_SELF_SHADOW_CASTERS;
const int SHADOW_POINT_MATRIX_BASE = SHADOW_SPOT_MATRIX_BASE + MAX_SPOT_SHADOW_CASTERS;
const int SHADOW_TOTAL_MATRIX_COUNT = SHADOW_POINT_MATRIX_BASE + MAX_POINT_SHADOW_CASTERS * CUBE_FACE_COUNT;

// A view is a square grid of tiles, at most this many across. Each is one layer of its family's image.
const int SHADOW_TILES_ACROSS = 6;
// The border of a tile, in texels. It overlaps the neighbouring tile, so that a filter never crosses two tiles.
const int SHADOW_TILE_APRON = 2;
// The first entry of a camera's table of tiles is reserved to mean "no tile".
const int SHADOW_TOTAL_TILE_COUNT = 1 + SHADOW_TOTAL_MATRIX_COUNT * SHADOW_TILES_ACROSS * SHADOW_TILES_ACROSS;

// The bits of LightUBO.shadowMapValidMask. A family is kept current, and may be sampled, only while its bit is set.
const int SHADOW_MAP_VALID_CASCADES = 1 << 0;
const int SHADOW_MAP_VALID_WORLD_ONLY = 1 << 1;
const int SHADOW_MAP_VALID_SELF = 1 << 2;
const int SHADOW_MAP_VALID_SPOT = 1 << 3;
const int SHADOW_MAP_VALID_POINT = 1 << 4;

// @assert LIGHT_LAYER_SHIFT + MESH_LIGHT_INTERACTION_MAX + 2 == 32, "the layer bits fill the top of a light's flags"
// The highest render layer that decides which light reaches which mesh. One more bit stands for all above it.
const int MESH_LIGHT_INTERACTION_MAX = 14;
const int COMPACT_LAYER_MASK = (1 << (MESH_LIGHT_INTERACTION_MAX + 2)) - 1;
const int LIGHT_LAYER_SHIFT = 16;

#endif
