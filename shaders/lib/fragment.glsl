// What a fragment of a mesh knows about itself, from the outputs of mesh.vert.
#ifndef FRAGMENT_GLSL
#define FRAGMENT_GLSL
#include "math.glsl"
#include "settings.glsl"
#include "surface.glsl"
#include "transform.glsl"

layout(location = 0) flat in uint inMesh;
layout(location = 1) in vec3 inOffset;
layout(location = 2) in vec3 inNormal;

#ifdef TEXTURED
#include "material.glsl"

layout(location = 3) in vec4 inTangent;
layout(location = 4) in vec4 inColour;
layout(location = 5) in vec2 inUvs[CORE_TEXTURE_COUNT];
layout(location = 5 + CORE_TEXTURE_COUNT) in vec4 inUvSets;

#define TEXEL(slot) texture(textures[slot], inUvs[slot])

// A value's change to the next pixel across, and to the next one down.
struct Slopes {
    vec3 offsetX;
    vec3 offsetY;
    vec4 uvSetsX;
    vec4 uvSetsY;
};

// The change of one slot's coordinates, as two columns.
mat2 uvSlopes(uint material, int slot, Slopes slopes) {
    TextureMapping mapping = materials[material].mappings[slot];
    mat2 ofSet = mapping.uvSet == 0u ? mat2(slopes.uvSetsX.xy, slopes.uvSetsY.xy)
                                     : mat2(slopes.uvSetsX.zw, slopes.uvSetsY.zw);
    return mat2(mapping.xAxis, mapping.yAxis) * ofSet;
}

// A texel of an extension's texture. There are too many of those for the vertex stage to map.
vec4 extensionTexel(sampler2D image, uint material, int slot, Slopes slopes) {
    if (materials[material].mappings[slot].present == 0u) return vec4(1.0);
    mat2 change = uvSlopes(material, slot, slopes);
    return textureGrad(image, mappedUv(material, slot, inUvSets), change[0], change[1]);
}

#define EXTENSION_TEXEL(slot) extensionTexel(textures[slot], material, slot, slopes)

// A normal under the texel of a normal texture.
vec3 tilted(vec3 normal, vec3 texel, float scale, uint material, int slot, Slopes slopes) {
    bool given = largest(abs(inTangent.xyz)) > 0.0;
    bool hasTangents = given || (meshes[inMesh].flags & MESH_LINES_OR_POINTS) == 0u;
    if (materials[material].mappings[slot].present == 0u || !hasTangents) return normal;

    // The directions in which u grows and v shrinks, for a geometry without tangents.
    mat2 change = uvSlopes(material, slot, slopes);
    float turn = sign(determinant(change));
    vec3 across = (slopes.offsetX * change[1].y - slopes.offsetY * change[0].y) * turn;
    vec3 up = (slopes.offsetX * change[1].x - slopes.offsetY * change[0].x) * turn;

    vec3 tangent = given ? inTangent.xyz : across;
    tangent = unitOr(tangent - normal * dot(normal, tangent), vec3(0.0));
    vec3 bitangent = cross(normal, tangent);
    bitangent *= (given ? inTangent.w : dot(bitangent, up)) < 0.0 ? -1.0 : 1.0;
    return unitOr(mat3(tangent, bitangent, normal) * ((texel * 2.0 - 1.0) * vec3(scale, scale, 1.0)), normal);
}

// The fragment's normal must still be the vertices' own.
void readExtensions(inout Fragment fragment, uint material, Slopes slopes) {
    vec3 tilt = EXTENSION_TEXEL(TEXTURE_CLEARCOAT_NORMAL).xyz;
    float scale = materials[material].clearcoatNormalScale;
    fragment.layers.coatNormal = tilted(fragment.normal, tilt, scale, material, TEXTURE_CLEARCOAT_NORMAL, slopes);
    fragment.layers.coat = EXTENSION_TEXEL(TEXTURE_CLEARCOAT).r;
    fragment.layers.coatRoughness = EXTENSION_TEXEL(TEXTURE_CLEARCOAT_ROUGHNESS).g;
    fragment.layers.sheenColour = EXTENSION_TEXEL(TEXTURE_SHEEN_COLOUR).rgb;
    fragment.layers.sheenRoughness = EXTENSION_TEXEL(TEXTURE_SHEEN_ROUGHNESS).a;
    fragment.layers.specularColour = EXTENSION_TEXEL(TEXTURE_SPECULAR_COLOUR).rgb;
    fragment.layers.specular = EXTENSION_TEXEL(TEXTURE_SPECULAR).a;
    fragment.transmission = EXTENSION_TEXEL(TEXTURE_TRANSMISSION).r;
    fragment.thickness = EXTENSION_TEXEL(TEXTURE_THICKNESS).g;
}
#endif

#ifdef USER
#include "user_fragment.glsl"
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
#ifdef USER
    alpha = base.a;
#else
    alpha = base.a * materials[material].baseColour.a;
#endif
    fragment.base = base.rgb;
    fragment.roughness = finish.g;
    fragment.metallic = finish.b;
    fragment.occlusion = TEXEL(TEXTURE_OCCLUSION).r;
    fragment.emissive = TEXEL(TEXTURE_EMISSIVE).rgb;
    vec3 tilt = TEXEL(TEXTURE_NORMAL).xyz;
    Slopes slopes = Slopes(dFdx(inOffset), dFdy(inOffset), dFdx(inUvSets), dFdy(inUvSets));
    // A line or a point has no plane of its own.
    if ((meshes[inMesh].flags & MESH_LINES_OR_POINTS) != 0u) fragment.face = unitOr(inNormal, fragment.face);
    if (LAYERS) readExtensions(fragment, material, slopes);
    fragment.normal = tilted(fragment.normal, tilt, materials[material].normalScale, material, TEXTURE_NORMAL, slopes);
#endif
    fragment.normal *= side;
    fragment.layers.coatNormal *= side;
#ifdef USER
    runSurface(fragment, alpha);
#endif
    return fragment;
}

#endif
