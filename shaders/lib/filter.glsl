// The source and target of a compute pass that makes one image from another.
#ifndef FILTER_GLSL
#define FILTER_GLSL
#include "../bindings.glsl"
#include "../filter_blocks.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = FILTER_SET, binding = FILTER_SOURCE_BINDING) uniform sampler2D source;
layout(set = FILTER_SET, binding = FILTER_TARGET_BINDING, rgba16f) uniform image2D target;

ivec2 targetTexel() { return ivec2(gl_GlobalInvocationID.xy); }

bool inTarget() { return all(lessThan(targetTexel(), imageSize(target))); }

vec2 targetUv() { return (vec2(targetTexel()) + 0.5) / vec2(imageSize(target)); }

#endif
