// Copies the finished picture to the window.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "bindings.glsl"

layout(set = FILTER_SET, binding = FILTER_SOURCE_BINDING) uniform sampler2D source;

layout(location = 0) in vec2 uv;
layout(location = 0) out vec4 colour;

void main() { colour = textureLod(source, uv, 0.0); }
