#version 450
#extension GL_GOOGLE_include_directive : require
#include "joints.glsl"

layout(push_constant) uniform Draw {
    float scale;
    vec3 origin;
} draw;

layout(location = 0) in vec3 position;
layout(location = 1) in int joint;

void main() {
    gl_Position = joints[clamp(joint, 0, MAX_JOINTS - 1)] * vec4(draw.origin + draw.scale * position + offset, 1.0);
}
