// glTF's material model: a mix of a dielectric and a metal, under a sheen, under a clearcoat.
#ifndef BRDF_GLSL
#define BRDF_GLSL
#include "../mesh_blocks.glsl"
#include "environment.glsl"
#include "microfacets.glsl"
#include "settings.glsl"
#include "surface.glsl"

layout(set = CAMERA_SET, binding = ALBEDO_TABLE_BINDING) uniform sampler2D albedoTable;

// On a smoother surface, a punctual light's highlight would be so small that it falls between pixels.
const float MIN_ROUGHNESS = 0.06;
const float COAT_REFLECTANCE = 0.04;

// The BSDF at one point, for one view direction. Its colours are already weighted by the layers above them.
struct Bsdf {
    vec3 normal;
    vec3 toEye;
    float NdotV;
    float roughness;
    // The light that the dielectric does not reflect specularly is either diffused or transmitted.
    vec3 diffuse;
    vec3 transmitted;
    // The dielectric's own f0 and f90.
    vec2 dielectric;
    // The reflectance of the mix of dielectric and metal, at normal and at grazing incidence.
    vec3 f0;
    vec3 f90;
    // The fraction of uniform light that the mix reflects specularly.
    vec3 specularAlbedo;
    // The fraction of uniform light that passes the dielectric's specular layer.
    float baseWeight;
    vec3 sheen;
    float sheenRoughness;
    float sheenAlbedo;
    // The fraction of the light that the clearcoat reflects.
    float coat;
    vec3 coatNormal;
    float coatRoughness;
};

// Reads the table that albedo.comp builds.
vec3 directionalAlbedo(float NdotV, float roughness) {
    const float SIZE = float(ALBEDO_TABLE_SIZE);
    return textureLod(albedoTable, (vec2(sqrt(NdotV), roughness) * (SIZE - 1.0) + 0.5) / SIZE, 0.0).rgb;
}

float clampedNdotV(vec3 normal, vec3 toEye) { return clamp(dot(normal, toEye), 1e-3, 1.0); }

// Adds the sheen and the clearcoat, and returns the fraction of the light that reaches the layer below them.
float addLayers(inout Bsdf surface, Layers texels, uint material) {
    surface.coatNormal = texels.coatNormal;
    surface.coatRoughness = saturate(texels.coatRoughness * materials[material].clearcoatRoughness);
    float coatFresnel = mix(COAT_REFLECTANCE, 1.0, fresnelWeight(clampedNdotV(texels.coatNormal, surface.toEye)));
    surface.coat = saturate(texels.coat * materials[material].clearcoat) * coatFresnel;

    vec3 sheen = min(texels.sheenColour * materials[material].sheenColour, 1.0);
    surface.sheen = sheen * (1.0 - surface.coat);
    surface.sheenRoughness = saturate(texels.sheenRoughness * materials[material].sheenRoughness);
    surface.sheenAlbedo = directionalAlbedo(surface.NdotV, surface.sheenRoughness).b;
    return (1.0 - surface.coat) * (1.0 - maxComponent(sheen) * surface.sheenAlbedo);
}

Bsdf makeBsdf(Fragment fragment, vec3 base, vec3 toEye) {
    uint material = meshes[fragment.mesh].material;
    Bsdf surface;
    surface.normal = fragment.normal;
    surface.toEye = toEye;
    surface.NdotV = clampedNdotV(fragment.normal, toEye);
    surface.roughness = saturate(fragment.roughness * materials[material].roughness);
    surface.coat = 0.0;
    float layerTransmittance = LAYERS ? addLayers(surface, fragment.layers, material) : 1.0;

    float metallic = saturate(fragment.metallic * materials[material].metallic);
    float specular = saturate(fragment.layers.specular * materials[material].specular);
    vec3 reflectance = min(fragment.layers.specularColour * materials[material].specularColour, 1.0) * specular;
    surface.dielectric = vec2(maxComponent(reflectance), specular);

    // Single-scattering GGX loses the light that hits a second microfacet. This adds it back, tinted once more
    // (Turquin, 2019).
    vec2 weights = directionalAlbedo(surface.NdotV, surface.roughness).rg;
    float lost = 1.0 / (weights.x + weights.y) - 1.0;
    vec3 dielectricGain = 1.0 + reflectance * lost;
    vec3 metalGain = 1.0 + min(base, 1.0) * lost;
    surface.f0 = mix(reflectance * dielectricGain, base * metalGain, metallic) * layerTransmittance;
    surface.f90 = mix(specular * dielectricGain, metalGain, metallic) * layerTransmittance;
    surface.specularAlbedo = surface.f0 * weights.x + surface.f90 * weights.y;
    surface.baseWeight = saturate(1.0 - dot(surface.dielectric, weights) * maxComponent(dielectricGain));

    vec3 below = base * ((1.0 - metallic) * layerTransmittance);
    surface.transmitted = below * saturate(fragment.transmission * materials[material].transmission);
    surface.diffuse = below - surface.transmitted;
    return surface;
}

// The GGX distribution and visibility terms, multiplied by NdotL.
float ggxLobe(float roughness, vec3 normal, float NdotV, vec3 toLight, vec3 halfway) {
    float alpha = max(roughness * roughness, MIN_ROUGHNESS * MIN_ROUGHNESS);
    float NdotL = saturate(dot(normal, toLight));
    return ggxDistribution(alpha, saturate(dot(normal, halfway))) * ggxVisibility(alpha, NdotL, NdotV) * NdotL;
}

// The BSDF multiplied by NdotL, for a light on the front side of the surface.
vec3 evaluateBsdf(Bsdf surface, vec3 toLight) {
    vec3 halfway = normalizeOr(toLight + surface.toEye, surface.normal);
    float NdotL = dot(surface.normal, toLight);
    float weight = fresnelWeight(saturate(dot(surface.toEye, halfway)));
    vec3 light = surface.diffuse * ((1.0 - mix(surface.dielectric.x, surface.dielectric.y, weight)) * NdotL / PI);
    light += mix(surface.f0, surface.f90, weight)
           * ggxLobe(surface.roughness, surface.normal, surface.NdotV, toLight, halfway);
    if (!LAYERS) return light;
    float sheen = sheenLobe(surface.sheenRoughness, dot(surface.normal, halfway), NdotL, surface.NdotV);
    light += surface.sheen * (sheen * NdotL);
    float coatNdotV = clampedNdotV(surface.coatNormal, surface.toEye);
    return light + surface.coat * ggxLobe(surface.coatRoughness, surface.coatNormal, coatNdotV, toLight, halfway);
}

// Image-based lighting: the environment's light that the surface reflects towards the eye.
vec3 environmentLight(Bsdf surface) {
    vec3 scattered = surface.diffuse * surface.baseWeight;
    if (LAYERS) scattered += surface.sheen * surface.sheenAlbedo;
    vec3 light = scattered * prefilteredEnvironment(surface.normal, 1.0);
    light += surface.specularAlbedo * environmentReflection(surface.normal, surface.toEye, surface.roughness);
    if (LAYERS) light += surface.coat * environmentReflection(surface.coatNormal, surface.toEye, surface.coatRoughness);
    return light;
}

#endif
