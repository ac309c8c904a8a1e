// A point of a mesh before its material's factors apply, and its form in the G-buffer.
#ifndef SURFACE_GLSL
#define SURFACE_GLSL
#include "../gpu_limits.glsl"

struct Fragment {
    uint mesh;
    // The triangle's own normal, which shadow bias follows, and the one to shade with.
    vec3 face;
    vec3 normal;
    // Texels.
    vec3 base;
    vec3 emissive;
    float roughness;
    float metallic;
    float occlusion;
};

Fragment bareFragment(uint mesh) { return Fragment(mesh, vec3(0.0), vec3(0.0), vec3(1.0), vec3(1.0), 1.0, 1.0, 1.0); }

const int FACE_AXIS_BITS = 6;
const int NORMAL_AXIS_BITS = 12;

vec2 foldOctahedron(vec2 v) { return (1.0 - abs(v.yx)) * mix(vec2(-1.0), vec2(1.0), greaterThanEqual(v, vec2(0.0))); }

// An odd number of steps, so that the axes are exact.
uint packDirection(vec3 unit, int bits) {
    vec3 v = unit / dot(abs(unit), vec3(1.0));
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
    Fragment fragment = bareFragment(words.x & uint(MAX_MESHES - 1));
    fragment.face = unpackDirection(words.x >> MESH_INDEX_BITS, FACE_AXIS_BITS);
    fragment.normal = unpackDirection(words.y, NORMAL_AXIS_BITS);
    fragment.roughness = unpackUnorm4x8(words.y).w;
    return fragment;
}

// Colours are stored as square roots, which spends the eight bits where the eye needs them.
uvec2 packTexels(Fragment fragment) {
    return uvec2(packUnorm4x8(vec4(sqrt(max(fragment.base, 0.0)), fragment.occlusion)),
                 packUnorm4x8(vec4(sqrt(fragment.emissive), fragment.metallic)));
}

void unpackTexels(uvec2 words, inout Fragment fragment) {
    vec4 first = unpackUnorm4x8(words.x), second = unpackUnorm4x8(words.y);
    fragment.base = first.rgb * first.rgb;
    fragment.occlusion = first.a;
    fragment.emissive = second.rgb * second.rgb;
    fragment.metallic = second.a;
}

#endif
