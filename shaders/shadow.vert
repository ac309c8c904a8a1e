// Places a caster in one layer of a shadow map. Full draws and repairs both use it, so their depths are equal.
#version 460
#extension GL_GOOGLE_include_directive : require
#extension GL_ARB_shader_viewport_layer_array : require
#include "lib/transform.glsl"

layout(location = JOB_LOCATION) in uint job;
#ifdef USER
// A user's functions get the same inputs as in a camera's view, so that the shadow matches the surface.
#include "lib/vertex.glsl"
#else
layout(location = MESH_LOCATION) in uint mesh;
layout(location = POSITION_LOCATION) in vec3 position;
#endif

#ifdef CUTOUT
layout(location = UV_LOCATION) in vec4 uvs;
layout(location = COLOUR_LOCATION) in vec4 colour;
layout(location = 0) flat out uint outMaterial;
layout(location = 1) out vec2 outUv;
layout(location = 2) out vec4 outColour;
#endif
#ifdef GLASS
layout(location = 3) out vec2 outMetallicUv;
layout(location = 4) out vec2 outTransmissionUv;
#endif

void main() {
#ifdef USER
    // In the sun's views, w is the same everywhere and depth grows towards the sun.
    mat4 rows = transpose(jobs[job].viewProj);
    vec3 towardSun = rows[3].xyz == vec3(0.0) ? normalizeOr(rows[2].xyz, vec3(0.0)) : vec3(0.0);
    vec3 offset = placeVertex(jobs[job].origin, towardSun);
#else
    vec3 offset = offsetFrom(jobs[job].origin, toWorld(mesh), position);
#endif
    gl_Position = jobs[job].viewProj * vec4(offset, 1.0);
    gl_Layer = jobs[job].layer;
    gl_ViewportIndex = jobs[job].viewport;
#ifdef CUTOUT
    outMaterial = meshes[mesh].material;
    outUv = mappedUv(meshes[mesh].material, TEXTURE_BASE_COLOUR, uvs);
    outColour = colour;
#endif
#ifdef GLASS
    outMetallicUv = mappedUv(meshes[mesh].material, TEXTURE_METALLIC_ROUGHNESS, uvs);
    outTransmissionUv = mappedUv(meshes[mesh].material, TEXTURE_TRANSMISSION, uvs);
#endif
}
