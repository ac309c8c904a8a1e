#version 460

layout(set = 1, binding = 4) uniform sampler2D stripes;

layout(location = 0) in vec2 uv;
layout(location = 1) in vec4 tint;
layout(location = 0) out vec4 colour;

void main() {
    colour = texture(stripes, uv) * tint;
}
