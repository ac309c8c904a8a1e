// Fills one face of one level of the environment's cube: the panorama as a surface of that roughness mirrors it.
// At a roughness of 1 the weights are cosines, so the last level is also what a matt surface gathers.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "lib/filter.glsl"
#include "lib/microfacets.glsl"
#include "lib/panorama.glsl"

// Vulkan's faces, from a place on one that runs from -1 to 1.
vec3 cubeDirection(int face, vec2 at) {
    float side = face % 2 == 0 ? 1.0 : -1.0;
    if (face < 2) return vec3(side, -at.y, -side * at.x);
    return face < 4 ? vec3(at.x, side, side * at.y) : vec3(side * at.x, -at.y, side);
}

// The mean over about this solid angle, from the mipmap level whose texels are that large.
vec4 meanAround(vec3 direction, float solidAngle) {
    vec2 size = vec2(textureSize(source, 0));
    return textureLod(source, panoramaUv(direction), 0.5 * log2(solidAngle * size.x * size.y / (2.0 * PI * PI)));
}

// Each of the two gives a direction, how much it counts, and the solid angle between it and its neighbours.
struct Sample {
    vec3 direction;
    float weight;
    float solidAngle;
};

// For a narrow lobe: drawn by GGX's own distribution, and blurred enough that no small bright light is missed.
Sample withinLobe(int index, vec3 normal, float alpha) {
    vec3 facet = ggxNormal(alpha, hammersley(index, filtering.sampleCount));
    vec3 toLight = reflect(vec3(0.0, 0.0, -1.0), facet);
    float apart = 4.0 / (ggxDistribution(alpha, facet.z) * float(filtering.sampleCount));
    return Sample(basisAround(normal) * toLight, max(toLight.z, 0.0), 4.0 * apart);
}

// For a wide lobe: the same directions for every texel, so that a sun leaves no mottle.
Sample onGrid(int index, vec3 normal, float alpha) {
    int columns = 2 * filtering.gridRows;
    float pitch = PI / float(filtering.gridRows);
    float around = (float(index % columns) + 0.5) * pitch - PI, down = (float(index / columns) + 0.5) * pitch;
    vec3 direction = vec3(sin(down) * cos(around), cos(down), sin(down) * sin(around));
    float cosine = max(dot(direction, normal), 0.0);
    return Sample(direction, ggxDistribution(alpha, sqrt(0.5 + 0.5 * cosine)) * cosine * sin(down), pitch * pitch);
}

void main() {
    if (!inTarget()) return;
    vec3 normal = normalize(cubeDirection(filtering.face, targetUv() * 2.0 - 1.0));
    float roughness = roughnessOfLevel(filtering.level), alpha = max(roughness * roughness, 1e-3);
    float texelAngle = 2.0 / float(imageSize(target).x * imageSize(target).y);

    vec4 sum = vec4(0.0);
    float weights = 0.0;
    int taken = 0;
    do {
        Sample next = filtering.gridRows > 0 ? onGrid(taken, normal, alpha) : withinLobe(taken, normal, alpha);
        sum += next.weight * meanAround(next.direction, max(next.solidAngle, texelAngle));
        weights += next.weight;
    } while (++taken < filtering.sampleCount);
    imageStore(target, targetTexel(), sum / weights);
}
