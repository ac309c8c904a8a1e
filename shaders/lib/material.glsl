// A material's textures. An empty slot holds a white texture. The array may be indexed only by constants.
#ifndef MATERIAL_GLSL
#define MATERIAL_GLSL
#include "../mesh_blocks.glsl"

layout(set = MATERIAL_SET, binding = MATERIAL_TEXTURES_BINDING) uniform sampler2D textures[MATERIAL_TEXTURE_COUNT];

#endif
