// Prefilters the panorama into one face of one level of the environment's cube map, for that level's roughness.
// At a roughness of 1 the weights are cosines, so the last level also serves as the diffuse irradiance map.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "lib/filter.glsl"
#include "lib/microfacets.glsl"
#include "lib/panorama.glsl"

// Returns the direction of a point on one of Vulkan's cube faces. The point's coordinates run from -1 to 1.
vec3 cubeDirection(int face, vec2 point) {
    float side = face % 2 == 0 ? 1.0 : -1.0;
    if (face < 2) return vec3(side, -point.y, -side * point.x);
    return face < 4 ? vec3(point.x, side, side * point.y) : vec3(side * point.x, -point.y, side);
}

// Averages the panorama over about this solid angle, by reading the mipmap level whose texels are that large.
vec4 meanAround(vec3 direction, float solidAngle) {
    vec2 size = vec2(textureSize(source, 0));
    return textureLod(source, panoramaUv(direction), 0.5 * log2(solidAngle * size.x * size.y / (2.0 * PI * PI)));
}

// One sample of the integral. `solidAngle` is the part of the sphere that the sample stands for.
struct Sample {
    vec3 direction;
    float weight;
    float solidAngle;
};

// Importance-samples GGX, for narrow lobes. Each sample is widened so that no small bright light is missed.
Sample importanceSample(int index, vec3 normal, float alpha) {
    vec3 facet = sampleGgxNormal(alpha, hammersley(index, filtering.sampleCount));
    vec3 toLight = reflect(vec3(0.0, 0.0, -1.0), facet);
    float solidAngle = 4.0 / (ggxDistribution(alpha, facet.z) * float(filtering.sampleCount));
    return Sample(basisAround(normal) * toLight, max(toLight.z, 0.0), 4.0 * solidAngle);
}

// Samples a fixed grid, for wide lobes. Every texel uses the same directions, so a bright sun causes no noise.
Sample gridSample(int index, vec3 normal, float alpha) {
    int columns = 2 * filtering.gridRows;
    float pitch = PI / float(filtering.gridRows);
    float azimuth = (float(index % columns) + 0.5) * pitch - PI;
    float polar = (float(index / columns) + 0.5) * pitch;
    vec3 direction = vec3(sin(polar) * cos(azimuth), cos(polar), sin(polar) * sin(azimuth));
    float cosine = max(dot(direction, normal), 0.0);
    return Sample(direction, ggxDistribution(alpha, sqrt(0.5 + 0.5 * cosine)) * cosine * sin(polar), pitch * pitch);
}

void main() {
    if (!inTarget()) return;
    vec3 normal = normalize(cubeDirection(filtering.face, targetUv() * 2.0 - 1.0));
    float roughness = roughnessOfLevel(filtering.level);
    float alpha = max(roughness * roughness, 1e-3);
    float texelAngle = 2.0 / float(imageSize(target).x * imageSize(target).y);

    vec4 sum = vec4(0.0);
    float weights = 0.0;
    int index = 0;
    do {
        Sample next = filtering.gridRows > 0 ? gridSample(index, normal, alpha)
                                             : importanceSample(index, normal, alpha);
        float solidAngle = max(next.solidAngle, texelAngle);
        sum += next.weight * meanAround(next.direction, solidAngle);
        weights += next.weight;
    } while (++index < filtering.sampleCount);
    imageStore(target, targetTexel(), sum / weights);
}
