// The terms of glTF's reflection models. `alpha` is the square of a roughness, and cosines are with the normal.
#ifndef MICROFACETS_GLSL
#define MICROFACETS_GLSL
#include "math.glsl"

// How far Schlick's reflectance has gone from its head-on value to its grazing one.
float fresnelWeight(float cosine) {
    float away = 1.0 - cosine, squared = away * away;
    return squared * squared * away;
}

float ggxDistribution(float alpha, float halfway) {
    float spread = (1.0 - halfway * halfway) + halfway * halfway * alpha * alpha;
    return alpha * alpha / (PI * spread * spread);
}

// Smith's height-correlated masking, over four times both cosines.
float ggxVisibility(float alpha, float light, float eye) {
    float squared = alpha * alpha;
    return 0.5 / (light * sqrt(mix(eye * eye, 1.0, squared)) + eye * sqrt(mix(light * light, 1.0, squared)));
}

// A microfacet's normal around +Z, drawn by its share of the area seen from +Z.
vec3 ggxNormal(float alpha, vec2 random) {
    float squared = (1.0 - random.x) / (1.0 + (alpha * alpha - 1.0) * random.x), turn = 2.0 * PI * random.y;
    return vec3(vec2(cos(turn), sin(turn)) * sqrt(saturate(1.0 - squared)), sqrt(squared));
}

// The "Charlie" distribution of fibres, with the visibility term of Ashikhmin and Premoze.
float sheenLobe(float roughness, float halfway, float light, float eye) {
    float sharpness = 1.0 / max(roughness * roughness, 0.01);
    float distribution = (2.0 + sharpness) * pow(max(1.0 - halfway * halfway, 1e-6), 0.5 * sharpness) / (2.0 * PI);
    return distribution / (4.0 * (light + eye - light * eye));
}

#endif
