// @assert MAX_LIGHTS % 4 == 0, "lights are culled four at a time"
#ifndef MAX_LIGHTS
#define MAX_LIGHTS 8
#endif

struct Light {
    vec3 direction; // In world space.
    bool castsShadow;
    vec3 colour;
};

layout(set = 0, binding = 1) uniform LightUBO {
    int lightCount;
    Light lights[MAX_LIGHTS];
} frame;
