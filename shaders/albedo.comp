// Builds the table of directional albedo, indexed by the square root of NdotV and by roughness.
// Red and green are the weights of f0 and f90 for GGX. Blue is the albedo of a white sheen.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "gpu_limits.glsl"
#include "lib/filter.glsl"
#include "lib/microfacets.glsl"

const int SAMPLE_COUNT = 512;

// Samples GGX's distribution of visible normals. In the space where the roughness is 1, that is a uniform sample of a
// spherical cap (Dupuy and Benyoub, 2023).
vec3 sampleVisibleNormal(float alpha, vec3 toEye, vec2 random) {
    vec3 stretched = normalize(toEye * vec3(alpha, alpha, 1.0));
    float height = mix(1.0, -stretched.z, random.x);
    float azimuth = 2.0 * PI * random.y;
    vec3 onCap = vec3(vec2(cos(azimuth), sin(azimuth)) * sqrt(saturate(1.0 - height * height)), height);
    return normalize((onCap + stretched) * vec3(alpha, alpha, 1.0));
}

void main() {
    if (!inTarget()) return;
    vec2 uv = vec2(targetTexel()) / float(ALBEDO_TABLE_SIZE - 1);
    float NdotV = max(uv.x * uv.x, 1e-3);
    float roughness = uv.y;
    float alpha = max(roughness * roughness, 1e-3);
    vec3 toEye = vec3(sqrt(1.0 - NdotV * NdotV), 0.0, NdotV);
    float eyeMasking = 2.0 * NdotV / (NdotV + sqrt(mix(NdotV * NdotV, 1.0, alpha * alpha)));

    vec3 sum = vec3(0.0);
    for (int i = 0; i < SAMPLE_COUNT; ++i) {
        vec2 random = hammersley(i, SAMPLE_COUNT);
        vec3 facet = sampleVisibleNormal(alpha, toEye, random);
        float NdotL = max(reflect(-toEye, facet).z, 0.0);
        float grazing = fresnelWeight(saturate(dot(toEye, facet)));
        float weight = ggxVisibility(alpha, NdotL, NdotV) * 4.0 * NdotL * NdotV / eyeMasking;
        sum.rg += vec2(1.0 - grazing, grazing) * weight;

        // The sheen is integrated with uniform samples of the hemisphere.
        float azimuth = 2.0 * PI * random.y;
        vec3 toLight = vec3(vec2(cos(azimuth), sin(azimuth)) * sqrt(1.0 - random.x * random.x), random.x);
        sum.b += sheenLobe(roughness, normalize(toLight + toEye).z, toLight.z, NdotV) * toLight.z * 2.0 * PI;
    }
    imageStore(target, targetTexel(), vec4(min(sum / float(SAMPLE_COUNT), 1.0), 0.0));
}
