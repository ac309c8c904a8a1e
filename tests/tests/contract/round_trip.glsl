const int TAPS = 3;

struct Inner {
    vec2 uv;
    float weights[2];
    bool on;
};

struct Outer {
    vec3 position;
    Inner inner[2];
    mat2 spin;
};

// Twelve bytes under `scalar`, where the next member starts inside what would be its padding.
struct Wide {
    double time;
    float step;
};

layout(set = 0, binding = 0, std140) uniform Uniforms {
    float gain;
    vec3 tint;
    mat3 normal;
    bool flags[TAPS];
    layout(row_major) mat4x3 model;
    ivec2 grid[2][TAPS];
    Outer outer;
    layout(offset = 512) mat4 view;
    layout(align = 64) uint mask;
} uniforms;

layout(set = 0, binding = 1, std430) readonly buffer Storage {
    Outer outer;
    layout(row_major) mat3 basis;
    bvec2 mirror;
    dvec3 origin;
    vec4 colour;
    uint count;
    vec3 points[];
} storage;

layout(set = 0, binding = 2, scalar) readonly buffer Tight {
    uint8_t id;
    i16vec3 cell;
    float16_t level;
    vec4 plane;
    mat4 world;
    Wide samples[2];
    float after;
    int64_t ticks;
    i8vec2 bias;
    Wide tail[];
} tight;

layout(buffer_reference, std430) readonly buffer Far {
    float scale;
    uvec4 counts;
};

layout(push_constant) uniform Push {
    Far far;
    mat2x3 skew;
    int frame;
} push;
