#version 450
#extension GL_GOOGLE_include_directive : require
#include "joints.glsl"

layout(location = 0) in vec3 position;
layout(location = 1) in int joint;

void main() {
    gl_Position = joints[clamp(joint, 0, MAX_JOINTS - 1)] * vec4(position + offset, 1.0);
}
