// A material's textures. An empty slot holds a white one, and the index of a slot must be a constant.
#ifndef MATERIAL_GLSL
#define MATERIAL_GLSL
#include "../mesh_blocks.glsl"

layout(set = MATERIAL_SET, binding = MATERIAL_TEXTURES_BINDING) uniform sampler2D textures[MATERIAL_TEXTURE_COUNT];

#endif
