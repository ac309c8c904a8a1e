// A mesh's vertices in the world, and in its textures.
#ifndef TRANSFORM_GLSL
#define TRANSFORM_GLSL
#include "../mesh_blocks.glsl"

// Multiplies a row vector from the right.
mat3x4 toWorld(uint mesh) { return mat3x4(meshes[mesh].rows[0], meshes[mesh].rows[1], meshes[mesh].rows[2]); }

// The two large numbers cancel before the small one is added.
vec3 offsetFrom(vec3 origin, mat3x4 transform, vec3 position) {
    precise vec3 offset = vec3(transform[0].w, transform[1].w, transform[2].w) - origin;
    return position * mat3(transform) + offset;
}

// Not for implicit derivatives in the fragment stage. Lavapipe's helper fragments read storage blocks as zero.
vec2 mappedUv(uint material, int slot, vec4 uvs) {
    TextureMapping mapping = materials[material].mappings[slot];
    vec2 uv = mapping.uvSet == 0u ? uvs.xy : uvs.zw;
    return mapping.xAxis * uv.x + mapping.yAxis * uv.y + mapping.offset;
}

#endif
