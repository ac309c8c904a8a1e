// Iterates over the lights that reach a point. They come in index order, so their sum always rounds the same way.
#ifndef CLUSTERS_GLSL
#define CLUSTERS_GLSL
#include "../light_ubo.glsl"
#include "math.glsl"

struct LightIterator {
    vec3 position;
    vec3 normal;
    uint layers;
    ivec3 cluster;
    // The index of the next word of the cluster's mask to load.
    int word;
    // The bits of the last loaded word that have not been visited.
    uint mask;
};

// The light that arrives at a point from one source, ignoring shadows.
struct IncidentLight {
    int light;
    uint flags;
    vec3 toLight;
    // The product of the distance, range and cone falloffs.
    float attenuation;
};

bool sharesLayer(uint lightFlags, uint meshLayers) {
    return (lightFlags >> LIGHT_LAYER_SHIFT & meshLayers & uint(COMPACT_LAYER_MASK)) != 0u;
}

LightIterator lightsAt(vec3 position, vec3 normal, uint layers, vec2 uv, float viewDepth) {
    const ivec3 GRID = ivec3(CLUSTER_COLUMNS, CLUSTER_ROWS, CLUSTER_SLICES);
    vec3 fractions = vec3(uv, sqrt(saturate((viewDepth - frame.sliceStart) * frame.sliceScale)));
    ivec3 cluster = clamp(ivec3(fractions * vec3(GRID)), ivec3(0), GRID - 1);
    return LightIterator(position, normal, layers, cluster, 0, 0u);
}

// If the current word is used up, loads the next one that has a light. Returns whether any light is left.
bool loadMask(inout LightIterator it) {
    int words = min((frame.lightCount + 31) / 32, LIGHT_MASK_WORD_COUNT);
    if (it.mask == 0u && it.word < words) do {
        it.mask = clusters.columns[it.word][it.cluster.x] & clusters.rows[it.word][it.cluster.y]
                    & clusters.slices[it.word][it.cluster.z];
    } while (++it.word < words && it.mask == 0u);
    return it.mask != 0u;
}

IncidentLight incidentLight(int light, vec3 position) {
    uint flags = lights[light].flags;
    vec3 axis = -lights[light].direction;
    if ((flags & LIGHT_DIRECTIONAL) != 0u) return IncidentLight(light, flags, axis, 1.0);
    vec3 ray = lights[light].position - position;
    float distance2 = max(dot(ray, ray), 1e-12);
    float rangeRatio2 = distance2 * lights[light].inverseRangeSquared;
    vec3 toLight = ray * inversesqrt(distance2);
    float cone = saturate(dot(axis, toLight) * lights[light].coneScale + lights[light].coneOffset);
    return IncidentLight(light, flags, toLight, saturate(1.0 - rangeRatio2 * rangeRatio2) * cone * cone / distance2);
}

// Finds the next light that contributes. Each invocation skips its other lights here, so that a subgroup does the
// costly shading together. The loops test at their ends, because lavapipe runs the body of a `while` loop once more to
// learn that it is over.
bool nextLight(inout LightIterator it, out IncidentLight incident) {
    bool found = false;
    incident = IncidentLight(0, 0u, vec3(0.0), 0.0);
    if (it.mask != 0u) do {
        incident = incidentLight((it.word - 1) * 32 + findLSB(it.mask), it.position);
        it.mask &= it.mask - 1u;
        found = incident.attenuation > 0.0 && dot(it.normal, incident.toLight) > 0.0
             && sharesLayer(incident.flags, it.layers);
    } while (loadMask(it) && !found);
    return found;
}

#endif
