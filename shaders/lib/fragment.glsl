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
// The material's alpha, cutoff and normal scale, which would take each fragment two loads in a row.
layout(location = 6 + CORE_TEXTURE_COUNT) flat in vec3 inFactors;

// Most surfaces go through pipelines that know what they lack, and neither sample nor interpolate it.
#ifdef SPECIALISED
layout(constant_id = NORMAL_TEXTURE_ID) const bool NORMAL_TEXTURE = true;
// The metallic-roughness, occlusion and emissive ones.
layout(constant_id = OTHER_TEXTURES_ID) const bool OTHER_TEXTURES = true;
layout(constant_id = VERTEX_COLOURS_ID) const bool VERTEX_COLOURS = true;
layout(constant_id = LINES_OR_POINTS_ID) const bool LINES_OR_POINTS = false;

bool hasNormalTexture() { return NORMAL_TEXTURE; }
bool isLineOrPoint() { return LINES_OR_POINTS; }
#else
const bool NORMAL_TEXTURE = true, OTHER_TEXTURES = true, VERTEX_COLOURS = true;

bool hasNormalTexture() { return materials[meshes[inMesh].material].mappings[TEXTURE_NORMAL].present != 0u; }
bool isLineOrPoint() { return (meshes[inMesh].flags & MESH_LINES_OR_POINTS) != 0u; }
#endif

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

// A normal under the texel of a normal texture, whose coordinates have the slopes `change`.
vec3 tilted(vec3 normal, vec3 texel, float scale, mat2 change, Slopes slopes) {
    bool given = largest(abs(inTangent.xyz)) > 0.0;
    if (!given && isLineOrPoint()) return normal;

    // The directions in which u grows and v shrinks, for a geometry without tangents.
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
    mat2 change = uvSlopes(material, TEXTURE_CLEARCOAT_NORMAL, slopes);
    bool tilts = materials[material].mappings[TEXTURE_CLEARCOAT_NORMAL].present != 0u;
    fragment.layers.coatNormal = tilts ? tilted(fragment.normal, tilt, scale, change, slopes) : fragment.normal;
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
    fragment.face = unitOr(cross(dFdy(inOffset), dFdx(inOffset)), renormalisedOr(inNormal, vec3(0.0, 1.0, 0.0)));
    float side = gl_FrontFacing ? 1.0 : -1.0;
    fragment.normal = renormalisedOr(inNormal, fragment.face * side);
    alpha = 1.0;
#ifdef TEXTURED
    vec4 base = TEXEL(TEXTURE_BASE_COLOUR);
    if (VERTEX_COLOURS) base *= inColour;
#ifdef USER
    alpha = base.a;
#else
    alpha = base.a * inFactors.x;
#endif
    fragment.base = base.rgb;
    if (OTHER_TEXTURES) {
        vec4 finish = TEXEL(TEXTURE_METALLIC_ROUGHNESS);
        fragment.roughness = finish.g;
        fragment.metallic = finish.b;
        fragment.occlusion = TEXEL(TEXTURE_OCCLUSION).r;
        fragment.emissive = TEXEL(TEXTURE_EMISSIVE).rgb;
    }
    vec3 tilt = NORMAL_TEXTURE ? TEXEL(TEXTURE_NORMAL).xyz : vec3(0.0);
    mat2 change = mat2(dFdx(inUvs[TEXTURE_NORMAL]), dFdy(inUvs[TEXTURE_NORMAL]));
    Slopes slopes = Slopes(dFdx(inOffset), dFdy(inOffset), dFdx(inUvSets), dFdy(inUvSets));
    // A line or a point has no plane of its own.
    if (isLineOrPoint()) fragment.face = renormalisedOr(inNormal, fragment.face);
    if (LAYERS) readExtensions(fragment, meshes[inMesh].material, slopes);
    if (hasNormalTexture()) fragment.normal = tilted(fragment.normal, tilt, inFactors.z, change, slopes);
#endif
    fragment.normal *= side;
    fragment.layers.coatNormal *= side;
#ifdef USER
    runSurface(fragment, alpha);
#endif
    return fragment;
}

#endif
