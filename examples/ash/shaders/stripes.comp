#version 460

layout(local_size_x = 8, local_size_y = 8) in;
layout(constant_id = 0) const bool UPRIGHT = false;
layout(constant_id = 1) const int WIDTH = 1;

layout(binding = 0, rgba8) writeonly uniform image2D target;
layout(binding = 1) uniform Palette { vec4 even; vec4 odd; } palette;

void main() {
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
    if (all(lessThan(texel, imageSize(target)))) {
        imageStore(target, texel, (UPRIGHT ? texel.x : texel.y) / WIDTH % 2 == 0 ? palette.even : palette.odd);
    }
}
