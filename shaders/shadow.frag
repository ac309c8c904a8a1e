// Discards the fragments of a masked, blended or transmissive caster that cast no shadow.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "lib/material.glsl"
#include "lib/math.glsl"

#ifdef USER
#define SHADOW_VIEW
#include "lib/fragment.glsl"
#else
layout(location = 0) flat in uint material;
layout(location = 1) in vec2 uv;
layout(location = 2) in vec4 vertexColour;
#ifdef GLASS
layout(location = 3) in vec2 metallicUv;
layout(location = 4) in vec2 transmissionUv;
#endif
#endif

void main() {
#ifdef USER
    uint material = meshes[inMesh].material;
    float alpha;
    Fragment fragment = readFragment(alpha);
    vec4 base = vec4(fragment.base, alpha);
    float metallic = fragment.metallic;
    float transmission = fragment.transmission * materials[material].transmission;
#else
    vec4 base = texture(textures[TEXTURE_BASE_COLOUR], uv) * vertexColour * materials[material].baseColour;
#ifdef GLASS
    float metallic = texture(textures[TEXTURE_METALLIC_ROUGHNESS], metallicUv).b * materials[material].metallic;
    float transmission = texture(textures[TEXTURE_TRANSMISSION], transmissionUv).r * materials[material].transmission;
#endif
#endif
#ifdef GLASS
    float transmittance = saturate(transmission) * (1.0 - saturate(metallic)) * saturate(maxComponent(base.rgb));
    float coverage = materials[material].blends != 0u ? base.a : 1.0;
    if (coverage * (1.0 - transmittance) < SHADOW_OPACITY) discard;
#endif
    if (base.a < materials[material].cutoff) discard;
}
