// Runs a user's `pass` on each pixel of a camera's viewport.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "bindings.glsl"
#include "include/shaderpact/pass.glsl"
#include "lib/math.glsl"
#define HOOK_TYPE Pixel
#include "lib/hook.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = USER_SET, binding = PASS_TARGET_BINDING, rgba16f) writeonly uniform image2D passTarget;

void main() {
    ivec2 texel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(texel, passInputs.size))) return;
    hookValue = pixelAt((vec2(texel) + 0.5) / vec2(passInputs.size));
    runHook();
    // Alpha is an input of tone_map.glsl, so it is passed through.
    float alpha = texelFetch(passPicture, passInputs.origin + texel, 0).a;
    imageStore(passTarget, passInputs.origin + texel, vec4(clamp(finite(hookValue.colour), 0.0, MAX_RADIANCE), alpha));
}
