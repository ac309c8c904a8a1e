// Descriptor sets, image bindings, vertex locations and specialization constant ids. Listing them in one file keeps two
// shaders from taking the same number. The host reads the numbers from the compiled modules.
#ifndef BINDINGS_GLSL
#define BINDINGS_GLSL

const int FRAME_SET = 0;
const int MATERIAL_SET = 1;
const int CAMERA_SET = 2;
const int DEFORM_SET = 3;
// Passes that make one image from another reuse the deform set's number. Both sets change with each dispatch.
const int FILTER_SET = DEFORM_SET;

const int MATERIAL_TEXTURES_BINDING = 0;

// Images in the camera's set, numbered after its blocks.
const int CASCADE_MAP_BINDING = 10;
const int WORLD_ONLY_MAP_BINDING = 11;
const int SELF_MAP_BINDING = 12;
const int SPOT_MAP_BINDING = 13;
const int POINT_MAP_BINDING = 14;
const int CASCADE_DEPTH_BINDING = 15;
const int DEPTH_BINDING = 16;
const int GBUFFER_SHAPE_BINDING = 17;
const int GBUFFER_TEXELS_BINDING = 18;
const int PICTURE_BINDING = 19;
const int OUTPUT_BINDING = 20;
const int GBUFFER_LAYERS_BINDING = 21;
const int PANORAMA_BINDING = 22;
const int ENVIRONMENT_BINDING = 23;
const int ALBEDO_TABLE_BINDING = 24;
const int BACKDROP_BINDING = 25;

// Images in the filter set, numbered after the deform set's blocks.
const int FILTER_SOURCE_BINDING = 10;
const int FILTER_TARGET_BINDING = 11;

const int MESH_LOCATION = 0;
const int JOB_LOCATION = 1;
const int POSITION_LOCATION = 2;
const int NORMAL_LOCATION = 3;
const int TANGENT_LOCATION = 4;
const int UV_LOCATION = 5;
const int COLOUR_LOCATION = 6;

// These follow the renderer's settings, so that a pipeline holds no code for a feature that is off.
const int SOFT_SHADOWS_ID = 2;
const int SSAO_ID = 3;
const int ANTI_ALIASING_ID = 4;
const int DEBUG_VIEW_ID = 5;
const int SUPERSAMPLING_ID = 6;
// These follow the features that the scene's materials use.
const int LAYERS_ID = 7;
const int REFRACTION_ID = 8;
// These follow the output's alpha and format.
const int TRANSPARENT_ID = 9;
const int STRAIGHT_ALPHA_ID = 10;
const int TARGET_ENCODES_SRGB_ID = 11;
const int MATTE_ID = 15;
// Whether any material has a user's shader.
const int USER_SURFACES_ID = 20;
// These follow the features that one draw into the G-buffer uses.
const int NORMAL_TEXTURE_ID = 21;
const int OTHER_TEXTURES_ID = 22;
const int VERTEX_COLOURS_ID = 23;
const int LINES_OR_POINTS_ID = 24;
const int SHARED_MAPPING_ID = 25;
const int ALL_TANGENTS_ID = 26;
const int PERSPECTIVE_ID = 27;

const int DEBUG_NONE = 0;
const int DEBUG_RAW_DEPTH = 1;
const int DEBUG_CASCADES = 2;
const int DEBUG_SHADOW_VISIBILITY = 3;
const int DEBUG_NORMALS = 4;
const int DEBUG_SSAO = 5;

#endif
