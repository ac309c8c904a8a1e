#version 460

layout(constant_id = 0) const bool CUT_OUT = false;
layout(constant_id = 7) const float CUT_AT = 0.5;
layout(set = 1, binding = 1) uniform sampler2DShadow shadow;
layout(set = 1, binding = 2) uniform samplerCube sky;
layout(location = 0) out vec3 colour;
layout(location = 2) out uvec2 ids;

void main() {
    colour = texture(sky, vec3(1)).rgb * texture(shadow, vec3(CUT_OUT ? CUT_AT : 1.0));
    ids = uvec2(1);
}
