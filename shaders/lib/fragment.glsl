// What a fragment of a mesh knows about itself, from the outputs of mesh.vert.
#ifndef FRAGMENT_GLSL
#define FRAGMENT_GLSL
#include "math.glsl"
#include "surface.glsl"

layout(location = 0) flat in uint inMesh;
layout(location = 1) in vec3 inOffset;
layout(location = 2) in vec3 inNormal;

#ifdef TEXTURED
#include "material.glsl"

layout(location = 3) in vec4 inTangent;
layout(location = 4) in vec4 inColour;
layout(location = 5) in vec2 inUvs[MATERIAL_TEXTURE_COUNT];

#define TEXEL(slot) texture(textures[slot], inUvs[slot])

vec3 tilted(vec3 normal, uint material) {
    vec3 tilt = TEXEL(TEXTURE_NORMAL).xyz * 2.0 - 1.0;
    tilt.xy *= materials[material].normalScale;

    // The directions in which u grows and v shrinks, for a geometry without tangents.
    vec2 uvX = dFdx(inUvs[TEXTURE_NORMAL]), uvY = dFdy(inUvs[TEXTURE_NORMAL]);
    vec3 offsetX = dFdx(inOffset), offsetY = dFdy(inOffset);
    float turn = sign(uvX.x * uvY.y - uvX.y * uvY.x);
    vec3 across = (offsetX * uvY.y - offsetY * uvX.y) * turn;
    vec3 up = (offsetX * uvY.x - offsetY * uvX.x) * turn;
    if (materials[material].mappings[TEXTURE_NORMAL].present == 0u) return normal;

    bool given = largest(abs(inTangent.xyz)) > 0.0;
    vec3 tangent = given ? inTangent.xyz : across;
    tangent = unitOr(tangent - normal * dot(normal, tangent), vec3(0.0));
    vec3 bitangent = cross(normal, tangent);
    bitangent *= (given ? inTangent.w : dot(bitangent, up)) < 0.0 ? -1.0 : 1.0;
    return unitOr(mat3(tangent, bitangent, normal) * tilt, normal);
}
#endif

// Must be called before any discard, because it takes derivatives.
Fragment readFragment(out float alpha) {
    Fragment fragment = bareFragment(inMesh);
    // Window y runs downwards, so this always faces the eye.
    fragment.face = unitOr(cross(dFdy(inOffset), dFdx(inOffset)), unitOr(inNormal, vec3(0.0, 1.0, 0.0)));
    float side = gl_FrontFacing ? 1.0 : -1.0;
    fragment.normal = unitOr(inNormal, fragment.face * side);
    alpha = 1.0;
#ifdef TEXTURED
    uint material = meshes[inMesh].material;
    vec4 base = TEXEL(TEXTURE_BASE_COLOUR) * inColour;
    vec4 finish = TEXEL(TEXTURE_METALLIC_ROUGHNESS);
    alpha = base.a * materials[material].baseColour.a;
    fragment.base = base.rgb;
    fragment.roughness = finish.g;
    fragment.metallic = finish.b;
    fragment.occlusion = TEXEL(TEXTURE_OCCLUSION).r;
    fragment.emissive = TEXEL(TEXTURE_EMISSIVE).rgb;
    fragment.normal = tilted(fragment.normal, material);
#endif
    fragment.normal *= side;
    return fragment;
}

#endif
