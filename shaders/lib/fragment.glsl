// Builds a Fragment from the outputs of mesh.vert and the material's textures.
#ifndef FRAGMENT_GLSL
#define FRAGMENT_GLSL
#include "math.glsl"
#include "settings.glsl"
#include "surface.glsl"
#include "transform.glsl"

layout(location = 0) flat in uint inMesh;
layout(location = 1) in vec3 inOffset;
layout(location = 2) in vec3 inNormal;

// Each interpolated input costs time for every triangle, so the G-buffer's pipelines read as few as they can.
#ifdef FEWEST_INPUTS
#include "../camera_ubo.glsl"

layout(constant_id = PERSPECTIVE_ID) const bool PERSPECTIVE = false;
#endif

// Returns the triangle's normal on the side of the eye. With FEWEST_INPUTS, its length may be other than 1.
vec3 faceNormal() {
#ifdef FEWEST_INPUTS
    // The reciprocal of the view depth is linear in pixels, and its coefficients are the triangle's plane.
    if (PERSPECTIVE) {
        vec2 slopes = vec2(dFdx(gl_FragCoord.w), dFdy(gl_FragCoord.w));
        return -(camera.pixelPlanes * vec3(slopes, gl_FragCoord.w - dot(slopes, gl_FragCoord.xy)));
    }
#endif
    // Window y runs downwards.
    return normalizeOr(cross(dFdy(inOffset), dFdx(inOffset)), renormalizeOr(inNormal, vec3(0.0, 1.0, 0.0)));
}

#ifdef TEXTURED
#include "material.glsl"

layout(location = 3) in vec4 inTangent;
layout(location = 4) in vec4 inColour;
layout(location = 5) in vec2 inUvs[CORE_TEXTURE_COUNT];
layout(location = 5 + CORE_TEXTURE_COUNT) in vec4 inUvSets;
// The material's alpha, cutoff and normal scale. Reading them here would take two dependent loads for each fragment.
layout(location = 6 + CORE_TEXTURE_COUNT) flat in vec3 inFactors;

// Most surfaces use pipelines that are specialised for their features, and skip the textures and inputs they lack.
#ifdef SPECIALISED
layout(constant_id = NORMAL_TEXTURE_ID) const bool NORMAL_TEXTURE = true;
// Whether the material has a metallic-roughness, occlusion or emissive texture.
layout(constant_id = OTHER_TEXTURES_ID) const bool OTHER_TEXTURES = true;
layout(constant_id = VERTEX_COLOURS_ID) const bool VERTEX_COLOURS = true;
layout(constant_id = LINES_OR_POINTS_ID) const bool LINES_OR_POINTS = false;
// Whether all its core textures have the coordinates of its base colour texture.
layout(constant_id = SHARED_MAPPING_ID) const bool SHARED_MAPPING = false;
// Whether every vertex has a tangent.
layout(constant_id = ALL_TANGENTS_ID) const bool ALL_TANGENTS = false;

bool hasNormalTexture() { return NORMAL_TEXTURE; }
bool isLineOrPoint() { return LINES_OR_POINTS; }
#else
const bool NORMAL_TEXTURE = true, OTHER_TEXTURES = true, VERTEX_COLOURS = true;
const bool SHARED_MAPPING = false, ALL_TANGENTS = false;

bool hasNormalTexture() { return materials[meshes[inMesh].material].mappings[TEXTURE_NORMAL].present != 0u; }
bool isLineOrPoint() { return (meshes[inMesh].flags & MESH_LINES_OR_POINTS) != 0u; }
#endif

#define UV(slot) (SHARED_MAPPING ? inUvs[TEXTURE_BASE_COLOUR] : inUvs[slot])
#define TEXEL(slot) texture(textures[slot], UV(slot))

// Screen-space derivatives of the position and of both sets of texture coordinates.
struct Derivatives {
    vec3 offsetX;
    vec3 offsetY;
    vec4 uvSetsX;
    vec4 uvSetsY;
};

// Returns the x and y derivatives of one slot's texture coordinates, as two columns.
mat2 uvDerivatives(uint material, int slot, Derivatives derivatives) {
    TextureMapping mapping = materials[material].mappings[slot];
    mat2 ofSet = mapping.uvSet == 0u ? mat2(derivatives.uvSetsX.xy, derivatives.uvSetsY.xy)
                                     : mat2(derivatives.uvSetsX.zw, derivatives.uvSetsY.zw);
    return mat2(mapping.xAxis, mapping.yAxis) * ofSet;
}

// Samples a texture of a material extension. These slots are too many for the vertex stage to pass coordinates for.
vec4 extensionTexel(sampler2D image, uint material, int slot, Derivatives derivatives) {
    if (materials[material].mappings[slot].present == 0u) return vec4(1.0);
    mat2 uvGradient = uvDerivatives(material, slot, derivatives);
    return textureGrad(image, mappedUv(material, slot, inUvSets), uvGradient[0], uvGradient[1]);
}

#define EXTENSION_TEXEL(slot) extensionTexel(textures[slot], material, slot, derivatives)

// Applies a texel of a normal map. `uvGradient` holds the derivatives of that map's coordinates.
vec3 applyNormalMap(vec3 normal, vec3 texel, float scale, mat2 uvGradient, Derivatives derivatives) {
    bool hasTangent = ALL_TANGENTS || maxComponent(abs(inTangent.xyz)) > 0.0;
    if (!hasTangent && isLineOrPoint()) return normal;

    // The directions in which u grows and v shrinks, for a geometry without tangents.
    float orientation = sign(determinant(uvGradient));
    vec3 across = (derivatives.offsetX * uvGradient[1].y - derivatives.offsetY * uvGradient[0].y) * orientation;
    vec3 up = (derivatives.offsetX * uvGradient[1].x - derivatives.offsetY * uvGradient[0].x) * orientation;

    vec3 tangent = hasTangent ? inTangent.xyz : across;
    tangent -= normal * dot(normal, tangent);
    tangent = ALL_TANGENTS ? renormalizeOr(tangent, vec3(0.0)) : normalizeOr(tangent, vec3(0.0));
    vec3 bitangent = cross(normal, tangent);
    bitangent *= (hasTangent ? inTangent.w : dot(bitangent, up)) < 0.0 ? -1.0 : 1.0;
    return normalizeOr(mat3(tangent, bitangent, normal) * ((texel * 2.0 - 1.0) * vec3(scale, scale, 1.0)), normal);
}

// Call this before the normal map is applied, since the clearcoat starts from the vertex normal.
void readExtensions(inout Fragment fragment, uint material, Derivatives derivatives) {
    vec3 normalTexel = EXTENSION_TEXEL(TEXTURE_CLEARCOAT_NORMAL).xyz;
    float scale = materials[material].clearcoatNormalScale;
    mat2 uvGradient = uvDerivatives(material, TEXTURE_CLEARCOAT_NORMAL, derivatives);
    bool hasMap = materials[material].mappings[TEXTURE_CLEARCOAT_NORMAL].present != 0u;
    fragment.layers.coatNormal =
        hasMap ? applyNormalMap(fragment.normal, normalTexel, scale, uvGradient, derivatives) : fragment.normal;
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
    Fragment fragment = untexturedFragment(inMesh);
    fragment.face = faceNormal();
    float side = gl_FrontFacing ? 1.0 : -1.0;
    fragment.normal = normalize(dot(inNormal, inNormal) > 1e-36 ? inNormal : fragment.face * side);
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
        vec4 metallicRoughness = TEXEL(TEXTURE_METALLIC_ROUGHNESS);
        fragment.roughness = metallicRoughness.g;
        fragment.metallic = metallicRoughness.b;
        fragment.occlusion = TEXEL(TEXTURE_OCCLUSION).r;
        fragment.emissive = TEXEL(TEXTURE_EMISSIVE).rgb;
    }
    vec3 normalTexel = NORMAL_TEXTURE ? TEXEL(TEXTURE_NORMAL).xyz : vec3(0.0);
    mat2 uvGradient = mat2(dFdx(UV(TEXTURE_NORMAL)), dFdy(UV(TEXTURE_NORMAL)));
    Derivatives derivatives = Derivatives(dFdx(inOffset), dFdy(inOffset), dFdx(inUvSets), dFdy(inUvSets));
    // A line or a point has no plane of its own.
    if (isLineOrPoint()) fragment.face = renormalizeOr(inNormal, fragment.face);
    if (LAYERS) readExtensions(fragment, meshes[inMesh].material, derivatives);
    if (hasNormalTexture()) {
        fragment.normal = applyNormalMap(fragment.normal, normalTexel, inFactors.z, uvGradient, derivatives);
    }
#endif
    fragment.normal *= side;
    fragment.layers.coatNormal *= side;
#ifdef USER
    runSurface(fragment, alpha);
#endif
    return fragment;
}

#endif
