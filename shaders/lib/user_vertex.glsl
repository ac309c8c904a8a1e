// Runs a user's `displace`. It is part of vertex.glsl.
#ifndef USER_VERTEX_GLSL
#define USER_VERTEX_GLSL
#include "../include/shaderpact/surface.glsl"
#include "../user_blocks.glsl"
#define HOOK_TYPE Vertex
#include "hook.glsl"

layout(location = 7 + CORE_TEXTURE_COUNT) out vec4 outCustom;
layout(location = 8 + CORE_TEXTURE_COUNT) out vec3 outRestPosition;
layout(location = 9 + CORE_TEXTURE_COUNT) flat out vec3 outEye;
layout(location = 10 + CORE_TEXTURE_COUNT) flat out vec3 outTowardEye;

Vertex displaced(mat3x4 transform, vec3 eye, vec3 towardEye) {
    mat4 toWorld = transpose(mat4(transform));
    hookValue = Vertex(position, normal, tangent, uvs.xy, uvs.zw, colour, vec4(0.0), toWorld, surfaceInputs.time);
    runHook();
    Vertex vertex = hookValue;

    // Clamps the displacement. Culling and shadow repair rely on this bound, whatever the user's function did.
    vec3 displacement = finite(vertex.position - position);
    float reach = surfaceInputs.reach;
    vertex.position =
        position + (length(displacement) < reach ? displacement : normalizeOr(displacement, vec3(0.0)) * reach);
    vertex.normal = finite(vertex.normal);
    vertex.tangent = finite(vertex.tangent);

    outCustom = vertex.custom;
    outRestPosition = position;
    outEye = eye;
    outTowardEye = towardEye;
    return vertex;
}

#endif
