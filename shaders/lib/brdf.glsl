// How a surface reflects: glTF's mix of a dielectric and a metal, under a sheen, under a clearcoat.
#ifndef BRDF_GLSL
#define BRDF_GLSL
#include "../mesh_blocks.glsl"
#include "environment.glsl"
#include "microfacets.glsl"
#include "settings.glsl"
#include "surface.glsl"

layout(set = CAMERA_SET, binding = ALBEDO_TABLE_BINDING) uniform sampler2D albedoTable;

// A smoother surface would show a punctual light as a point, which falls between pixels.
const float SMOOTHEST = 0.06;
const float COAT_REFLECTANCE = 0.04;

// One point of a surface as one eye sees it. The colours are already weighted by the layers above them.
struct Bsdf {
    vec3 normal;
    vec3 toEye;
    // The cosine between those two.
    float facing;
    float roughness;
    // What becomes of the light that the dielectric does not mirror: it is scattered back, or it passes through.
    vec3 diffuse;
    vec3 transmitted;
    // The share that the dielectric does mirror, head-on and grazing.
    vec2 dielectric;
    // The reflectance of the mix of dielectric and metal.
    vec3 headOn;
    vec3 grazing;
    // The shares of an even light that the mix mirrors, and that get under the dielectric.
    vec3 mirrored;
    float entering;
    vec3 sheen;
    float sheenRoughness;
    float sheenAlbedo;
    // The share of the light that the clearcoat takes.
    float coat;
    vec3 coatNormal;
    float coatRoughness;
};

// See albedo.comp.
vec3 albedos(float facing, float roughness) {
    const float SIZE = float(ALBEDO_TABLE_SIZE);
    return textureLod(albedoTable, (vec2(sqrt(facing), roughness) * (SIZE - 1.0) + 0.5) / SIZE, 0.0).rgb;
}

float facingOf(vec3 normal, vec3 toEye) { return clamp(dot(normal, toEye), 1e-3, 1.0); }

// Adds the sheen and the clearcoat, and returns the share of the light that they leave to what is below.
float addLayers(inout Bsdf surface, Layers texels, uint material) {
    surface.coatNormal = texels.coatNormal;
    surface.coatRoughness = saturate(texels.coatRoughness * materials[material].clearcoatRoughness);
    float coatFresnel = mix(COAT_REFLECTANCE, 1.0, fresnelWeight(facingOf(texels.coatNormal, surface.toEye)));
    surface.coat = saturate(texels.coat * materials[material].clearcoat) * coatFresnel;

    vec3 sheen = min(texels.sheenColour * materials[material].sheenColour, 1.0);
    surface.sheen = sheen * (1.0 - surface.coat);
    surface.sheenRoughness = saturate(texels.sheenRoughness * materials[material].sheenRoughness);
    surface.sheenAlbedo = albedos(surface.facing, surface.sheenRoughness).b;
    return (1.0 - surface.coat) * (1.0 - largest(sheen) * surface.sheenAlbedo);
}

Bsdf surfaceOf(Fragment fragment, vec3 base, vec3 toEye) {
    uint material = meshes[fragment.mesh].material;
    Bsdf surface;
    surface.normal = fragment.normal;
    surface.toEye = toEye;
    surface.facing = facingOf(fragment.normal, toEye);
    surface.roughness = saturate(fragment.roughness * materials[material].roughness);
    surface.coat = 0.0;
    float uncovered = LAYERS ? addLayers(surface, fragment.layers, material) : 1.0;

    float metallic = saturate(fragment.metallic * materials[material].metallic);
    float specular = saturate(fragment.layers.specular * materials[material].specular);
    vec3 reflectance = min(fragment.layers.specularColour * materials[material].specularColour, 1.0) * specular;
    surface.dielectric = vec2(largest(reflectance), specular);

    // GGX loses the light that meets a second microfacet. It is given back, tinted once more (Turquin, 2019).
    vec2 weights = albedos(surface.facing, surface.roughness).rg;
    float lost = 1.0 / (weights.x + weights.y) - 1.0;
    vec3 dielectricGain = 1.0 + reflectance * lost, metalGain = 1.0 + min(base, 1.0) * lost;
    surface.headOn = mix(reflectance * dielectricGain, base * metalGain, metallic) * uncovered;
    surface.grazing = mix(specular * dielectricGain, metalGain, metallic) * uncovered;
    surface.mirrored = surface.headOn * weights.x + surface.grazing * weights.y;
    surface.entering = saturate(1.0 - dot(surface.dielectric, weights) * largest(dielectricGain));

    vec3 below = base * ((1.0 - metallic) * uncovered);
    surface.transmitted = below * saturate(fragment.transmission * materials[material].transmission);
    surface.diffuse = below - surface.transmitted;
    return surface;
}

// Times the cosine to the light.
float ggxLobe(float roughness, vec3 normal, float facing, vec3 toLight, vec3 halfway) {
    float alpha = max(roughness * roughness, SMOOTHEST * SMOOTHEST), cosine = saturate(dot(normal, toLight));
    return ggxDistribution(alpha, saturate(dot(normal, halfway))) * ggxVisibility(alpha, cosine, facing) * cosine;
}

// What reaches the eye of one lux from a direction on the lit side.
vec3 reflected(Bsdf surface, vec3 toLight) {
    vec3 halfway = unitOr(toLight + surface.toEye, surface.normal);
    float cosine = dot(surface.normal, toLight), weight = fresnelWeight(saturate(dot(surface.toEye, halfway)));
    vec3 light = surface.diffuse * ((1.0 - mix(surface.dielectric.x, surface.dielectric.y, weight)) * cosine / PI);
    light += mix(surface.headOn, surface.grazing, weight)
           * ggxLobe(surface.roughness, surface.normal, surface.facing, toLight, halfway);
    if (!LAYERS) return light;
    float fibres = sheenLobe(surface.sheenRoughness, dot(surface.normal, halfway), cosine, surface.facing);
    light += surface.sheen * (fibres * cosine);
    float coatFacing = facingOf(surface.coatNormal, surface.toEye);
    return light + surface.coat * ggxLobe(surface.coatRoughness, surface.coatNormal, coatFacing, toLight, halfway);
}

// What reaches the eye of the environment.
vec3 ambient(Bsdf surface) {
    vec3 scattered = surface.diffuse * surface.entering;
    if (LAYERS) scattered += surface.sheen * surface.sheenAlbedo;
    vec3 light = scattered * environmentAround(surface.normal, 1.0);
    light += surface.mirrored * environmentMirrored(surface.normal, surface.toEye, surface.roughness);
    if (LAYERS) light += surface.coat * environmentMirrored(surface.coatNormal, surface.toEye, surface.coatRoughness);
    return light;
}

#endif
