// Shades a blended or transmissive surface. With dual-source blending, the picture becomes added + kept * picture.
#version 460
#extension GL_GOOGLE_include_directive : require
#define TEXTURED
#include "lib/fragment.glsl"
#include "lib/shading.glsl"

// A mipmapped copy of the picture so far. Each level is blurred over about one of its own texels.
layout(set = CAMERA_SET, binding = BACKDROP_BINDING) uniform sampler2D backdrop;

layout(location = 0, index = 0) out vec4 added;
layout(location = 0, index = 1) out vec4 kept;

// Averages four taps, so that the texels of a coarse level do not show.
vec4 blurredBackdrop(vec2 uv, float radius) {
    vec2 size = vec2(textureSize(backdrop, 0));
    float texels = max(radius * size.y, 1.0);
    float level = log2(texels);
    vec2 diagonal = 0.5 * (texels - 1.0) / size;
    return 0.25 * (textureLod(backdrop, uv - diagonal, level)
                 + textureLod(backdrop, uv + diagonal * vec2(1, -1), level)
                 + textureLod(backdrop, uv + diagonal, level)
                 + textureLod(backdrop, uv + diagonal * vec2(-1, 1), level));
}

// Returns the picture where the refracted ray leaves the volume, attenuated by the volume's absorption.
vec4 refracted(Fragment fragment, uint material) {
    mat3 rows = mat3(toWorld(inMesh));
    float scale = sqrt((dot(rows[0], rows[0]) + dot(rows[1], rows[1]) + dot(rows[2], rows[2])) / 3.0);
    float path = fragment.thickness * materials[material].thickness * scale;
    float eta = materials[material].inverseIor;
    vec4 exit = camera.viewProj * vec4(inOffset + refract(-towardEye(inOffset), fragment.normal, eta) * path, 1.0);

    // A microfacet deflects a ray by its slope times (1 - 1/ior). The blur assumes that the scene behind the surface is
    // half the viewport's height away.
    float roughness = saturate(fragment.roughness * materials[material].roughness);
    float radius = 0.5 * roughness * roughness * abs(1.0 - eta);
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
    vec4 transmittance = vec4(shaded.transmitted, maxComponent(shaded.transmitted));
    added = coverage * (REFRACTION ? shaded.light + transmittance * refracted(fragment, material) : shaded.light);
    kept = mix(vec4(1.0), REFRACTION ? vec4(0.0) : transmittance, coverage);
}
