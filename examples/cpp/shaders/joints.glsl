#ifndef JOINTS_GLSL
#define JOINTS_GLSL

const int MAX_JOINTS = 64;

layout(set = 0, binding = 1, std140) uniform SkinUBO {
    int jointCount;
    vec3 offset;
    mat4 joints[MAX_JOINTS];
};

#endif
