// Discards by its block, its material's roughness and the pixel. The time only colours it.
#include <shaderpact/surface.glsl>

layout(binding = 0) uniform Sieve {
    float below;
    float dither;
} sieve;

void surface(inout Surface surface) {
    surface.colour.r *= 0.75 + 0.25 * cos(surface.time);
    float checker = mod(floor(surface.pixel.x) + floor(surface.pixel.y), 2.0);
    if (surface.uv.x < sieve.below * surface.roughness + sieve.dither * checker) discard;
}
