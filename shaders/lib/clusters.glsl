// Finds the lights that reach a point, in the order of their indices, so that no rounding depends on timing.
#ifndef CLUSTERS_GLSL
#define CLUSTERS_GLSL
#include "../light_ubo.glsl"
#include "math.glsl"

struct Search {
    vec3 position;
    vec3 normal;
    uint layers;
    // The cluster, the next word of its mask, and what is left of the word before.
    ivec3 cluster;
    int word;
    uint mask;
};

// One light at one point, shadows aside.
struct Arrival {
    int light;
    uint flags;
    vec3 toLight;
    // Of the light's intensity.
    float share;
};

bool reaches(uint lightFlags, uint meshLayers) {
    return (lightFlags >> LIGHT_LAYER_SHIFT & meshLayers & uint(COMPACT_LAYER_MASK)) != 0u;
}

Search searchAt(vec3 position, vec3 normal, uint layers, vec2 uv, float viewDepth) {
    const ivec3 LINES = ivec3(CLUSTER_COLUMNS, CLUSTER_ROWS, CLUSTER_SLICES);
    vec3 fractions = vec3(uv, sqrt(saturate((viewDepth - frame.sliceStart) * frame.sliceScale)));
    return Search(position, normal, layers, clamp(ivec3(fractions * vec3(LINES)), ivec3(0), LINES - 1), 0, 0u);
}

// Moves on to the next word that has a light, if the present one has none left.
bool refill(inout Search search) {
    int words = min((frame.lightCount + 31) / 32, LIGHT_MASK_WORD_COUNT);
    if (search.mask == 0u && search.word < words) do {
        search.mask = clusters.columns[search.word][search.cluster.x] & clusters.rows[search.word][search.cluster.y]
                    & clusters.slices[search.word][search.cluster.z];
    } while (++search.word < words && search.mask == 0u);
    return search.mask != 0u;
}

Arrival arrivalAt(int light, vec3 position) {
    uint flags = lights[light].flags;
    vec3 axis = -lights[light].direction;
    if ((flags & LIGHT_DIRECTIONAL) != 0u) return Arrival(light, flags, axis, 1.0);
    vec3 ray = lights[light].position - position;
    float distance2 = max(dot(ray, ray), 1e-12), part = distance2 * lights[light].inverseRangeSquared;
    vec3 toLight = ray * inversesqrt(distance2);
    float cone = saturate(dot(axis, toLight) * lights[light].coneScale + lights[light].coneOffset);
    return Arrival(light, flags, toLight, saturate(1.0 - part * part) * cone * cone / distance2);
}

// Each thread skips its own misses here, so that neighbours spend the costly shading on hits together. The loops test
// at their ends because lavapipe runs the whole body of a loop once more to learn that it is over.
bool nextArrival(inout Search search, out Arrival arrival) {
    bool found = false;
    arrival = Arrival(0, 0u, vec3(0.0), 0.0);
    if (search.mask != 0u) do {
        arrival = arrivalAt((search.word - 1) * 32 + findLSB(search.mask), search.position);
        search.mask &= search.mask - 1u;
        found = arrival.share > 0.0 && dot(search.normal, arrival.toLight) > 0.0 && reaches(arrival.flags, search.layers);
    } while (refill(search) && !found);
    return found;
}

#endif
