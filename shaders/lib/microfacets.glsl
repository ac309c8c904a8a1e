// The terms of glTF's reflection models. `alpha` is the square of the perceptual roughness.
#ifndef MICROFACETS_GLSL
#define MICROFACETS_GLSL
#include "math.glsl"

// The weight of f90 in Schlick's approximation of the Fresnel term.
float fresnelWeight(float cosine) {
    float complement = 1.0 - cosine;
    float squared = complement * complement;
    return squared * squared * complement;
}

float ggxDistribution(float alpha, float NdotH) {
    float denominator = (1.0 - NdotH * NdotH) + NdotH * NdotH * alpha * alpha;
    return alpha * alpha / (PI * denominator * denominator);
}

// Smith's height-correlated masking term, divided by 4 * NdotL * NdotV.
float ggxVisibility(float alpha, float NdotL, float NdotV) {
    float squared = alpha * alpha;
    return 0.5 / (NdotL * sqrt(mix(NdotV * NdotV, 1.0, squared)) + NdotV * sqrt(mix(NdotL * NdotL, 1.0, squared)));
}

// Importance-samples a microfacet normal around +Z, in proportion to D * NdotH.
vec3 sampleGgxNormal(float alpha, vec2 random) {
    float squared = (1.0 - random.x) / (1.0 + (alpha * alpha - 1.0) * random.x);
    float azimuth = 2.0 * PI * random.y;
    return vec3(vec2(cos(azimuth), sin(azimuth)) * sqrt(saturate(1.0 - squared)), sqrt(squared));
}

// The "Charlie" distribution of fibres, with the visibility term of Ashikhmin and Premoze.
float sheenLobe(float roughness, float NdotH, float NdotL, float NdotV) {
    float sharpness = 1.0 / max(roughness * roughness, 0.01);
    float distribution = (2.0 + sharpness) * pow(max(1.0 - NdotH * NdotH, 1e-6), 0.5 * sharpness) / (2.0 * PI);
    return distribution / (4.0 * (NdotL + NdotV - NdotL * NdotV));
}

#endif
