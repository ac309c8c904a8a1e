#ifndef LIGHTS_GLSL
#define LIGHTS_GLSL

const int MAX_LIGHTS = 8;

struct Light {
    vec3 direction;
    vec3 colour;
};

layout(set = 0, binding = 0, std140) uniform LightUBO {
    int lightCount;
    Light lights[MAX_LIGHTS];
};

#endif
