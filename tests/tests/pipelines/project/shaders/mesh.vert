#version 460
#extension GL_GOOGLE_include_directive : require
#include "shared.glsl"

layout(push_constant) uniform Dots { vec2 screen; };
layout(location = 2) in vec2 inUv;
layout(location = 3) in vec4 tangent;
layout(location = 4) in vec4 tint;
layout(location = 5) in mat4 model;

void main() { gl_Position = toClip * model * (tangent + tint + vec4(inUv, screen)); }
