#include <shaderpact/pass.glsl>

layout(binding = 0) uniform Fog {
    vec3 colour;
    float density;
} fog;

void pass(inout Pixel pixel) {
    // The sky clears towards the zenith.
    float way = pixel.background ? 2.0 / max(pixel.ray.y, 1e-3) : distance(pixel.position, pixel.eye);
    pixel.colour = mix(fog.colour, pixel.colour, exp(-pow(fog.density * way, 2.0)));
}
