// Saves which mesh the G-buffer holds at each pixel. Blended surfaces are not in the G-buffer, and do not count.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "lib/settings.glsl"
#include "lib/surface.glsl"
#include "lib/targets.glsl"
#include "lib/view.glsl"

// This image has the output's size. A texel is the mesh's slot plus one, or 0 where there is no mesh.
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
