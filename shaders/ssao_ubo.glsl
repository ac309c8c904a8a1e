#ifndef SSAO_UBO_GLSL
#define SSAO_UBO_GLSL
#include "bindings.glsl"
#include "gpu_limits.glsl"

layout(set = CAMERA_SET, binding = 5, std140) uniform SsaoUBO {
    // Sample points in the unit hemisphere around +Z.
    vec4 kernel[SSAO_KERNEL_SIZE];
    float radius;
} ssao;

#endif
