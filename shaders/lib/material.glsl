// Reading a material's textures.
#ifndef MATERIAL_GLSL
#define MATERIAL_GLSL
#include "../mesh_blocks.glsl"

layout(set = MATERIAL_SET, binding = MATERIAL_TEXTURES_BINDING) uniform sampler2D textures[MATERIAL_TEXTURE_COUNT];

vec2 mappedUv(TextureMapping mapping, vec4 uvs) {
    vec2 uv = mapping.uvSet == 0u ? uvs.xy : uvs.zw;
    return mapping.xAxis * uv.x + mapping.yAxis * uv.y + mapping.offset;
}

// A macro, because the index of a sampler must be a constant. An empty slot holds a white texture.
#define TEXEL(material, slot, uvs) texture(textures[slot], mappedUv(materials[material].mappings[slot], uvs))

#endif
