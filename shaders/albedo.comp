// Tabulates how much of an even light a surface reflects, by the root of its cosine to the eye and by its roughness.
// Red and green weigh GGX's head-on and grazing reflectance, and blue is a white sheen's.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "gpu_limits.glsl"
#include "lib/filter.glsl"
#include "lib/microfacets.glsl"

const int SAMPLE_COUNT = 512;

// A microfacet's normal, drawn by its share of the area that the eye sees: a spherical cap, in the space where the
// roughness is 1 (Dupuy and Benyoub, 2023).
vec3 visibleNormal(float alpha, vec3 toEye, vec2 random) {
    vec3 stretched = normalize(toEye * vec3(alpha, alpha, 1.0));
    float height = mix(1.0, -stretched.z, random.x), turn = 2.0 * PI * random.y;
    vec3 onCap = vec3(vec2(cos(turn), sin(turn)) * sqrt(saturate(1.0 - height * height)), height);
    return normalize((onCap + stretched) * vec3(alpha, alpha, 1.0));
}

void main() {
    if (!inTarget()) return;
    vec2 place = vec2(targetTexel()) / float(ALBEDO_TABLE_SIZE - 1);
    float eye = max(place.x * place.x, 1e-3), roughness = place.y, alpha = max(roughness * roughness, 1e-3);
    vec3 toEye = vec3(sqrt(1.0 - eye * eye), 0.0, eye);
    float eyeMasking = 2.0 * eye / (eye + sqrt(mix(eye * eye, 1.0, alpha * alpha)));

    vec3 sum = vec3(0.0);
    for (int taken = 0; taken < SAMPLE_COUNT; ++taken) {
        vec2 random = hammersley(taken, SAMPLE_COUNT);
        vec3 facet = visibleNormal(alpha, toEye, random);
        float light = max(reflect(-toEye, facet).z, 0.0), grazing = fresnelWeight(saturate(dot(toEye, facet)));
        sum.rg += vec2(1.0 - grazing, grazing) * (ggxVisibility(alpha, light, eye) * 4.0 * light * eye / eyeMasking);

        // For the sheen, directions cover the hemisphere evenly.
        float turn = 2.0 * PI * random.y;
        vec3 toLight = vec3(vec2(cos(turn), sin(turn)) * sqrt(1.0 - random.x * random.x), random.x);
        sum.b += sheenLobe(roughness, normalize(toLight + toEye).z, toLight.z, eye) * toLight.z * 2.0 * PI;
    }
    imageStore(target, targetTexel(), vec4(min(sum / float(SAMPLE_COUNT), 1.0), 0.0));
}
