// Turns a vertex's attributes into the inputs of fragment.glsl.
#ifndef VERTEX_GLSL
#define VERTEX_GLSL
#include "math.glsl"
#include "transform.glsl"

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
layout(location = 6 + CORE_TEXTURE_COUNT) flat out vec3 outFactors;

void writeTextured(mat3 linear, vec4 tangent, vec4 uvs, vec4 colour) {
    outTangent = vec4(normalizeOr(linear * tangent.xyz, vec3(0.0)), determinant(linear) < 0.0 ? -tangent.w : tangent.w);
    uint material = meshes[mesh].material;
    for (int slot = 0; slot < CORE_TEXTURE_COUNT; ++slot) outUvs[slot] = mappedUv(material, slot, uvs);
    outFactors = vec3(materials[material].baseColour.a, materials[material].cutoff, materials[material].normalScale);
    outUvSets = uvs;
    outColour = colour;
}
#endif

#ifdef USER
#include "user_vertex.glsl"
#endif

// Writes the outputs, and returns the camera-relative position. `towardEye` is zero unless the view is orthographic.
vec3 placeVertex(vec3 eye, vec3 towardEye) {
    mat3x4 transform = toWorld(mesh);
    mat3 linear = transpose(mat3(transform));
#ifdef USER
    Vertex vertex = displaced(transform, eye, towardEye);
    // These locals shadow the vertex attributes of the same names.
    vec3 position = vertex.position;
    vec3 normal = vertex.normal;
    vec4 tangent = vertex.tangent;
    vec4 uvs = vec4(vertex.uv, vertex.uv1);
    vec4 colour = vertex.colour;
#endif
    outMesh = mesh;
    outOffset = offsetFrom(eye, transform, position);
    outNormal = normalizeOr(normalMatrix(linear) * normal, vec3(0.0));
#ifdef TEXTURED
    writeTextured(linear, tangent, uvs, colour);
#endif
    return outOffset;
}

#endif
