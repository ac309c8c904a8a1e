// Keeps which mesh each of a camera's pixels shows in the G-buffer, before anything is blended over it.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "lib/settings.glsl"
#include "lib/surface.glsl"
#include "lib/targets.glsl"
#include "lib/view.glsl"

// Of the finished picture's size: one more than the mesh's slot, or 0 for none.
layout(set = FILTER_SET, binding = FILTER_TARGET_BINDING, r32ui) uniform writeonly uimage2D meshNumbers;

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy), middle = middleSample(pixel);
    if (!inViewport(middle)) return;
    if (texelFetch(depthImage, middle, 0).r > 0.0) {
        imageStore(meshNumbers, pixel, uvec4(unpackShape(texelFetch(shapeImage, middle, 0).xy).mesh + 1u));
    } else if (!cameraHas(CAMERA_OVERLAY)) {
        imageStore(meshNumbers, pixel, uvec4(0u));
    }
}
