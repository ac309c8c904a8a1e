// Places a mesh's vertices for a camera.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "camera_ubo.glsl"
#include "lib/math.glsl"
#include "lib/transform.glsl"

layout(location = MESH_LOCATION) in uint mesh;
layout(location = POSITION_LOCATION) in vec3 position;
layout(location = NORMAL_LOCATION) in vec3 normal;
layout(location = 0) flat out uint outMesh;
layout(location = 1) out vec3 outOffset;
layout(location = 2) out vec3 outNormal;

#ifdef TEXTURED
layout(location = TANGENT_LOCATION) in vec4 tangent;
layout(location = UV_LOCATION) in vec4 uvs;
layout(location = COLOUR_LOCATION) in vec4 colour;
layout(location = 3) out vec4 outTangent;
layout(location = 4) out vec4 outColour;
layout(location = 5) out vec2 outUvs[CORE_TEXTURE_COUNT];
layout(location = 5 + CORE_TEXTURE_COUNT) out vec4 outUvSets;
#endif

// A blended mesh is drawn twice, and must meet its own depths.
invariant gl_Position;

void main() {
    mat3x4 transform = toWorld(mesh);
    mat3 linear = transpose(mat3(transform));
    outMesh = mesh;
    outOffset = offsetFrom(camera.eye, transform, position);
    outNormal = unitOr(normalMatrix(linear) * normal, vec3(0.0));
    gl_Position = camera.viewProj * vec4(outOffset, 1.0);
#ifdef TEXTURED
    outTangent = vec4(unitOr(linear * tangent.xyz, vec3(0.0)), determinant(linear) < 0.0 ? -tangent.w : tangent.w);
    for (int slot = 0; slot < CORE_TEXTURE_COUNT; ++slot) outUvs[slot] = mappedUv(meshes[mesh].material, slot, uvs);
    outUvSets = uvs;
    outColour = colour;
    gl_PointSize = 1.0;
#endif
}
