// Transforms a mesh's positions and texture coordinates.
#ifndef TRANSFORM_GLSL
#define TRANSFORM_GLSL
#include "../mesh_blocks.glsl"

// Returns the mesh's transform to world space, to be used as `position * matrix`.
mat3x4 toWorld(uint mesh) { return mat3x4(meshes[mesh].rows[0], meshes[mesh].rows[1], meshes[mesh].rows[2]); }

// Returns a position relative to `origin`. The two large translations cancel before the small position is added.
vec3 offsetFrom(vec3 origin, mat3x4 transform, vec3 position) {
    precise vec3 offset = vec3(transform[0].w, transform[1].w, transform[2].w) - origin;
    return position * mat3(transform) + offset;
}

// Applies a slot's texture transform. Do not take implicit derivatives of the result in a fragment shader, because
// lavapipe's helper invocations read storage blocks as zero.
vec2 mappedUv(uint material, int slot, vec4 uvs) {
    TextureMapping mapping = materials[material].mappings[slot];
    vec2 uv = mapping.uvSet == 0u ? uvs.xy : uvs.zw;
    return mapping.xAxis * uv.x + mapping.yAxis * uv.y + mapping.offset;
}

#endif
