#ifndef CAMERA_UBO_GLSL
#define CAMERA_UBO_GLSL
#include "bindings.glsl"

const uint CAMERA_ORTHOGRAPHIC = 1u;
const uint CAMERA_OVERLAY = 2u;
const uint CAMERA_TONE_MAP = 4u;
const uint CAMERA_FLAT_BACKGROUND = 8u;

// Depth is reversed: 1 is nearest. Every light and colour here is already multiplied by the exposure.
layout(set = CAMERA_SET, binding = 0, std140) uniform CameraUBO {
    // Both matrices work on camera-relative positions, which keep their precision far from the world's origin.
    mat4 viewProj;
    mat4 inverseViewProj;
    // In a perspective view, `offset * pixelPlanes` is a point's (x, y, 1) in pixels, times its view depth.
    mat3 pixelPlanes;
    vec3 eye;
    uint flags;
    vec3 forward;
    vec3 right;
    // The viewport, in pixels.
    ivec2 origin;
    ivec2 size;
    // Each column is the colour of one channel of the panorama. The alpha channel lights the scene, but is not drawn in
    // the background.
    mat4 environmentColours;
    // The cosine and sine of the environment's rotation about the vertical axis.
    vec2 environmentTurn;
    // The furthest that depth rounding can move a point along its view ray.
    float depthError;
    vec3 background;
    // The furthest that a simplified mesh can lie from the full one, at clip w = 1.
    float lodError;
} camera;

#endif
