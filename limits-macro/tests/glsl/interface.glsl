// One of everything that is more than a scalar or a struct.

// What a light is.
// @enum LightKind
const uint LIGHT_POINT = 0u;
// It has a cone.
const uint LIGHT_SPOT = 1u;
const uint LIGHT_AREA_2D = 5u;

// @flags Surface
#define SURFACE_OPAQUE 1
#define SURFACE_TWO_SIDED 2
#define SURFACE_ANY (SURFACE_OPAQUE | SURFACE_TWO_SIDED)

const int MAX_LIGHTS = 40;
const int OPAQUE = 3;
const float NEAR = 0.5;

const vec3 UP = vec3(0, 1, 0);
const mat2x3 SHEAR = mat2x3(1, 2, 3, 4, 5, 6);
const mat2 TURN = mat2(0, 1, -1, 0);
const ivec2 steps[] = { ivec2(1, 0), ivec2(-1) };
const bool GRID[2][1] = { { true }, { false } };

layout(constant_id = 3) const bool CUT_OUT = true;
layout(constant_id = 4) const float16_t CUT_AT = 0.5hf;

struct Light {
    vec3 colour;
    uint kind; // @enum LightKind
    uint surfaces[2]; // @flags Surface
    bool isOn;
    uint _pad;
};

struct Key { uint id; bool isLive; };

layout(set = 1, binding = 2) uniform Frame {
    mat3 normals;
    layout(row_major) mat2x3 shear;
    mat4 view;
    Light lights[MAX_LIGHTS];
    Key key;
    float min;
} frames[3];

layout(set = 1, binding = 3, scalar) buffer Points { float scale; vec2 origin; mat4x3 skin; uint ids[]; };
layout(set = 2, binding = 5) uniform sampler2D shadowMaps[4];
layout(set = 2, binding = 6, rgba8) uniform image2D target;
layout(set = 2, binding = 7) uniform texture2D textures[];

layout(push_constant) uniform Brush { vec4 ink; float speed; float reach; float fade; float low; float high; };
