#version 460
#include "frame.glsl"
layout(set = 0, binding = 2) uniform sampler2D spotMap;
layout(location = 0) out vec4 colour;
void main() {
    colour = frame.mode == MODE_ADD ? frame.lights[MAX_LIGHTS - 1] : vec4(0);
    if ((frame.mask & VALID_SPOT) != 0) colour *= texture(spotMap, vec2(0));
}
