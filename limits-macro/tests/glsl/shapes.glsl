struct Same { vec4 v; };
struct Differs { float f; };

layout(set = 2, binding = 3) uniform Uniforms {
    Same same;
    Differs differs;
    float weights[2];
    bool flags[2];
    mat3 normal;
    layout(row_major) mat2 turn;
    float16_t levels[2];
    vec4 many[100];
} uniforms;

layout(binding = 0) buffer Storage {
    Same same;
    Differs differs;
    vec3 points[];
} storage;

layout(binding = 1) buffer Counted {
    vec4 bounds;
    uint count;
    uint items[];
} counted;

layout(binding = 2, scalar) buffer Tight {
    float first;
    mat4 askew;
    mat3 dense;
} tight;
