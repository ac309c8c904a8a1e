// Scales and offsets the picture, or shows what a pass is told.
#include <shaderpact/pass.glsl>

layout(binding = 0) uniform Grade {
    float gain;
    float lift;
    float shift;
    int show;
} grade;
layout(binding = 1) uniform sampler2D veil;

void pass(inout Pixel pixel) {
    vec3 colour = colourAt(pixel.uv + vec2(grade.shift / pixel.size.x, 0.0));
    pixel.colour = colour * grade.gain * texture(veil, pixel.uv).rgb + grade.lift;
    if (grade.show == 1) pixel.colour = pixel.background ? vec3(0.0) : pixel.position + 20.0;
    if (grade.show == 2) pixel.colour = vec3(min(pixel.depth, 100.0), pixel.time, -pixel.ray.y);
}
