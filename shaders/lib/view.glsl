// Between pixels and offsets from the eye.
#ifndef VIEW_GLSL
#define VIEW_GLSL
#include "../camera_ubo.glsl"
#include "math.glsl"

bool cameraHas(uint flag) { return (camera.flags & flag) != 0u; }

bool inViewport(ivec2 pixel) {
    return all(greaterThanEqual(pixel, camera.origin)) && all(lessThan(pixel, camera.origin + camera.size));
}

// From 0 to 1 across the viewport.
vec2 viewportUv(ivec2 pixel) { return (vec2(pixel - camera.origin) + 0.5) / vec2(camera.size); }

vec3 offsetAt(ivec2 pixel, float depth) {
    vec4 offset = camera.inverseViewProj * vec4(viewportUv(pixel) * 2.0 - 1.0, depth, 1.0);
    return offset.xyz / offset.w;
}

float viewDepth(vec3 offset) { return dot(offset, camera.forward); }

vec3 towardEye(vec3 offset) { return cameraHas(CAMERA_ORTHOGRAPHIC) ? -camera.forward : -normalize(offset); }

// Exact below the knee. Above it the peak approaches 1, and what was cut off bleaches the colour.
vec3 toneMap(vec3 colour) {
    const float KNEE = 0.7;
    float peak = largest(colour);
    if (!cameraHas(CAMERA_TONE_MAP) || peak <= KNEE) return min(colour, 1.0);
    float excess = peak - KNEE;
    float shown = KNEE + (1.0 - KNEE) * excess / (excess + 1.0 - KNEE);
    float bleach = 0.12 * (peak - shown);
    return mix(colour * (shown / peak), vec3(shown), bleach / (bleach + 1.0));
}

#endif
