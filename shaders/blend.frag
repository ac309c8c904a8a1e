// Shades a blended or transmissive surface over the picture, which becomes added + kept * picture.
#version 460
#extension GL_GOOGLE_include_directive : require
#define TEXTURED
#include "lib/fragment.glsl"
#include "lib/shading.glsl"

// The camera's picture so far. Each level is blurred over about one of its own texels.
layout(set = CAMERA_SET, binding = BACKDROP_BINDING) uniform sampler2D backdrop;

layout(location = 0, index = 0) out vec4 added;
layout(location = 0, index = 1) out vec4 kept;

// Four taps hide the texels of a coarse level.
vec4 blurredBackdrop(vec2 uv, float radius) {
    vec2 size = vec2(textureSize(backdrop, 0));
    float texels = max(radius * size.y, 1.0), level = log2(texels);
    vec2 aside = 0.5 * (texels - 1.0) / size;
    return 0.25 * (textureLod(backdrop, uv - aside, level) + textureLod(backdrop, uv + aside * vec2(1, -1), level)
                 + textureLod(backdrop, uv + aside, level) + textureLod(backdrop, uv + aside * vec2(-1, 1), level));
}

// What the picture shows where the bent ray leaves the volume, less what the volume absorbs.
vec4 refracted(Fragment fragment, uint material) {
    mat3 rows = mat3(toWorld(inMesh));
    float scale = sqrt((dot(rows[0], rows[0]) + dot(rows[1], rows[1]) + dot(rows[2], rows[2])) / 3.0);
    float path = fragment.thickness * materials[material].thickness * scale, bend = materials[material].inverseIor;
    vec4 exit = camera.viewProj * vec4(inOffset + refract(-towardEye(inOffset), fragment.normal, bend) * path, 1.0);

    // A microfacet turns a ray by its slope times 1 - 1/ior. What is behind is taken to be half a picture away.
    float roughness = saturate(fragment.roughness * materials[material].roughness);
    float radius = 0.5 * roughness * roughness * abs(1.0 - bend);
    vec4 behind = blurredBackdrop(clamp(exit.xy / max(exit.w, 1e-20) * 0.5 + 0.5, 0.0, 1.0), radius);
    return behind * vec4(exp(-materials[material].absorption * path), 1.0);
}

void main() {
    float alpha;
    Fragment fragment = readFragment(alpha);
    uint material = meshes[inMesh].material;
    bool blends = materials[material].blends != 0u;
    float coverage = blends ? saturate(alpha) : float(alpha >= materials[material].cutoff);
    if (coverage == 0.0) discard;

    Shaded shaded = shade(fragment, inOffset, ivec2(gl_FragCoord.xy), 1.0);
    if (MATTE) shaded.light = vec4(0.0);
    vec4 passed = vec4(shaded.transmitted, largest(shaded.transmitted));
    added = coverage * (REFRACTION ? shaded.light + passed * refracted(fragment, material) : shaded.light);
    kept = mix(vec4(1.0), REFRACTION ? vec4(0.0) : passed, coverage);
}
