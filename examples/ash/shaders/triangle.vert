#version 460

layout(push_constant) uniform Placement { vec2 shift; float scale; };

layout(location = 0) in vec2 position;
layout(location = 1) in vec4 tint;
layout(location = 0) out vec2 uv;
layout(location = 1) out vec4 outTint;

void main() {
    gl_Position = vec4(position * scale + shift, 0, 1);
    uv = gl_Position.xy * 0.5 + 0.5;
    outTint = tint;
}
