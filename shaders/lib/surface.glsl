// The inputs of shading before the material's factors apply, and their packing in the G-buffer.
#ifndef SURFACE_GLSL
#define SURFACE_GLSL
#include "../gpu_limits.glsl"

// The texels of the clearcoat, sheen and specular extensions.
struct Layers {
    vec3 coatNormal;
    float coat;
    float coatRoughness;
    vec3 sheenColour;
    float sheenRoughness;
    vec3 specularColour;
    float specular;
};

struct Fragment {
    uint mesh;
    // The triangle's geometric normal, which shadow bias follows.
    vec3 face;
    // The shading normal.
    vec3 normal;
    // The remaining members are texels, which the material's factors will multiply.
    vec3 base;
    vec3 emissive;
    float roughness;
    float metallic;
    float occlusion;
    Layers layers;
    // Only a blended surface has these two, so the G-buffer does not.
    float transmission;
    float thickness;
};

Fragment untexturedFragment(uint mesh) {
    Layers layers = Layers(vec3(0.0, 1.0, 0.0), 1.0, 1.0, vec3(1.0), 1.0, vec3(1.0), 1.0);
    return Fragment(mesh, vec3(0.0), vec3(0.0), vec3(1.0), vec3(1.0), 1.0, 1.0, 1.0, layers, 1.0, 1.0);
}

const int FACE_AXIS_BITS = 6;
const int NORMAL_AXIS_BITS = 12;

vec2 foldOctahedron(vec2 v) { return (1.0 - abs(v.yx)) * mix(vec2(-1.0), vec2(1.0), greaterThanEqual(v, vec2(0.0))); }

// Octahedral encoding. Each axis has an odd number of steps, so that the coordinate axes are exact.
uint packDirection(vec3 direction, int bits) {
    vec3 v = direction / dot(abs(direction), vec3(1.0));
    float middle = float((1 << (bits - 1)) - 1);
    uvec2 steps = uvec2((v.z >= 0.0 ? v.xy : foldOctahedron(v.xy)) * middle + middle + 0.5);
    return steps.x | steps.y << bits;
}

vec3 unpackDirection(uint word, int bits) {
    float middle = float((1 << (bits - 1)) - 1);
    vec2 v = (vec2(uvec2(word, word >> bits) & ((1u << bits) - 1u)) - middle) / middle;
    float z = 1.0 - abs(v.x) - abs(v.y);
    return normalize(vec3(z >= 0.0 ? v : foldOctahedron(v), z));
}

uvec2 packShape(Fragment fragment) {
    uint roughness = packUnorm4x8(vec4(0.0, 0.0, 0.0, fragment.roughness));
    return uvec2(fragment.mesh | packDirection(fragment.face, FACE_AXIS_BITS) << MESH_INDEX_BITS,
                 packDirection(fragment.normal, NORMAL_AXIS_BITS) | roughness);
}

Fragment unpackShape(uvec2 words) {
    Fragment fragment = untexturedFragment(words.x & uint(MAX_MESHES - 1));
    fragment.face = unpackDirection(words.x >> MESH_INDEX_BITS, FACE_AXIS_BITS);
    fragment.normal = unpackDirection(words.y, NORMAL_AXIS_BITS);
    fragment.roughness = unpackUnorm4x8(words.y).w;
    return fragment;
}

// Colours are stored as square roots, which gives dark values more of the eight bits.
uint packColour(vec3 colour, float alpha) { return packUnorm4x8(vec4(sqrt(max(colour, 0.0)), alpha)); }

void unpackColour(uint word, out vec3 colour, out float alpha) {
    vec4 parts = unpackUnorm4x8(word);
    colour = parts.rgb * parts.rgb;
    alpha = parts.a;
}

uvec2 packTexels(Fragment fragment) {
    return uvec2(packColour(fragment.base, fragment.occlusion), packColour(fragment.emissive, fragment.metallic));
}

void unpackTexels(uvec2 words, inout Fragment fragment) {
    unpackColour(words.x, fragment.base, fragment.occlusion);
    unpackColour(words.y, fragment.emissive, fragment.metallic);
}

// A user's shader can emit more than 1, and no material factor scales that. So its emission is stored with a shared
// base-4 exponent, which takes the top three bits of the metallic value.
const int EMISSION_EXPONENT_SHIFT = 29;
const float METALLIC_SCALE = 31.0 / 255.0;

uvec2 packEmissiveTexels(Fragment fragment) {
    float peak = max(max(fragment.emissive.r, fragment.emissive.g), max(fragment.emissive.b, 1.0));
    float exponent = min(ceil(0.5 * log2(peak)), 7.0);
    fragment.emissive *= exp2(-2.0 * exponent);
    fragment.metallic *= METALLIC_SCALE;
    return packTexels(fragment) | uvec2(0u, uint(exponent) << EMISSION_EXPONENT_SHIFT);
}

void unpackEmissiveTexels(uvec2 words, inout Fragment fragment) {
    unpackTexels(uvec2(words.x, bitfieldExtract(words.y, 0, EMISSION_EXPONENT_SHIFT)), fragment);
    fragment.emissive *= exp2(2.0 * float(words.y >> EMISSION_EXPONENT_SHIFT));
    fragment.metallic /= METALLIC_SCALE;
}

uvec4 packLayers(Layers layers) {
    return uvec4(packDirection(layers.coatNormal, NORMAL_AXIS_BITS),
                 packUnorm2x16(vec2(layers.coat, layers.coatRoughness)),
                 packColour(layers.sheenColour, layers.sheenRoughness),
                 packColour(layers.specularColour, layers.specular));
}

Layers unpackLayers(uvec4 words) {
    Layers layers;
    layers.coatNormal = unpackDirection(words.x, NORMAL_AXIS_BITS);
    layers.coat = unpackUnorm2x16(words.y).x;
    layers.coatRoughness = unpackUnorm2x16(words.y).y;
    unpackColour(words.z, layers.sheenColour, layers.sheenRoughness);
    unpackColour(words.w, layers.specularColour, layers.specular);
    return layers;
}

#endif
