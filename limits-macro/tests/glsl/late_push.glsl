layout(push_constant) uniform Late { layout(offset = 64) vec3 tint; float16_t weight; };
