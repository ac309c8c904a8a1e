// Saves each pixel's view depth, before the next camera clears the depth buffer.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "lib/settings.glsl"
#include "lib/targets.glsl"
#include "lib/view.glsl"

// This image has the output's size, without supersampling.
layout(set = FILTER_SET, binding = FILTER_TARGET_BINDING, r32f) uniform writeonly image2D viewDepths;

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy), middle = middleSample(pixel);
    if (!inViewport(middle)) return;
    float depth = texelFetch(depthImage, middle, 0).r;
    if (depth > 0.0) {
        imageStore(viewDepths, pixel, vec4(viewDepth(offsetAt(middle, depth))));
    } else if (!cameraHas(CAMERA_OVERLAY)) {
        imageStore(viewDepths, pixel, vec4(uintBitsToFloat(0x7f800000u)));
    }
}
