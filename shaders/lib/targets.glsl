// The images that the compute passes read and write.
#ifndef TARGETS_GLSL
#define TARGETS_GLSL
#include "../bindings.glsl"

layout(local_size_x = 8, local_size_y = 8) in;

layout(set = CAMERA_SET, binding = DEPTH_BINDING) uniform sampler2D depthImage;
layout(set = CAMERA_SET, binding = GBUFFER_SHAPE_BINDING) uniform usampler2D shapeImage;
layout(set = CAMERA_SET, binding = GBUFFER_TEXELS_BINDING) uniform usampler2D texelImage;
layout(set = CAMERA_SET, binding = GBUFFER_LAYERS_BINDING) uniform usampler2D layerImage;
// Linear HDR light, multiplied by the exposure. Its alpha is an input of tone_map.glsl.
layout(set = CAMERA_SET, binding = PICTURE_BINDING, rgba16f) uniform image2D picture;
// The finished picture in sRGB, at the image's top left. Until the last pass, its red channel holds ambient occlusion.
layout(set = CAMERA_SET, binding = OUTPUT_BINDING, rgba8) uniform image2D outputImage;

// SSAO's kernel rotations repeat in squares of this many pixels each way, and lighting averages over one such square.
const int OCCLUSION_PATTERN = 4;

#endif
