#version 450
#extension GL_GOOGLE_include_directive : require
#include "lights.glsl"

layout(location = 0) in vec3 normal;
layout(location = 0) out vec4 colour;

void main() {
    vec3 sum = vec3(0.0);
    for (int i = 0; i < min(lightCount, MAX_LIGHTS); ++i) {
        sum += lights[i].colour * max(dot(normalize(normal), -lights[i].direction), 0.0);
    }
    colour = vec4(sum, 1.0);
}
