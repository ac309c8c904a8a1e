#ifndef CAMERA_UBO_GLSL
#define CAMERA_UBO_GLSL
#include "bindings.glsl"

const uint CAMERA_ORTHOGRAPHIC = 1u;
const uint CAMERA_OVERLAY = 2u;
const uint CAMERA_TONE_MAP = 4u;
const uint CAMERA_FLAT_BACKGROUND = 8u;

// Depth is reversed: 1 is nearest. All light is already multiplied by the exposure.
layout(set = CAMERA_SET, binding = 0, std140) uniform CameraUBO {
    // From offsets from the eye, which keep their precision far from the world's origin.
    mat4 viewProj;
    mat4 inverseViewProj;
    vec3 eye;
    uint flags;
    vec3 forward;
    vec3 right;
    // The viewport, in pixels.
    ivec2 origin;
    ivec2 size;
    // The light that each channel of the panorama stands for. Its alpha is not shown in the background.
    mat4 environmentColours;
    // The cosine and sine of its turn about the vertical.
    vec2 environmentTurn;
    // How far the rounding of depth can move a point along its ray.
    float depthError;
    vec3 background;
    // How far a simplified mesh can be from the real one, where clip w is 1.
    float lodError;
} camera;

#endif
