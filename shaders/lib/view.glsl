// Converts between pixels and camera-relative positions, which the shaders call offsets.
#ifndef VIEW_GLSL
#define VIEW_GLSL
#include "../camera_ubo.glsl"
#include "math.glsl"

// In vertex and fragment shaders, select on these flags with `mix`. A branch can make lavapipe 22 compile a user's
// material again for each draw, and keep every copy.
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

vec3 towardEye(vec3 offset) { return -mix(normalize(offset), camera.forward, bvec3(cameraHas(CAMERA_ORTHOGRAPHIC))); }

// Returns the picture's alpha for a colour. An `exact` colour is shown without tone mapping. See tone_map.glsl.
float pictureAlpha(vec3 colour, bool exact) {
    // Without tone mapping, any alpha of 1 or more clamps. 2 leaves a margin for rounding in blending.
    return mix(2.0, exact ? maxComponent(colour) : 0.0, cameraHas(CAMERA_TONE_MAP));
}

#endif
