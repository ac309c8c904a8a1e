#ifndef MATH_GLSL
#define MATH_GLSL

const float PI = 3.14159265;

float saturate(float value) { return clamp(value, 0.0, 1.0); }

float largest(vec3 v) { return max(v.x, max(v.y, v.z)); }

// The largest value that is written to an image of 16-bit floats. It leaves room for blending.
const float BRIGHTEST = 16384.0;

// Point `index` of `count` that cover the unit square evenly.
vec2 hammersley(int index, int count) {
    return vec2((float(index) + 0.5) / float(count), float(bitfieldReverse(uint(index))) * exp2(-32.0));
}

// Two axes at right angles to a unit vector, and that vector.
mat3 basisAround(vec3 axis) {
    vec3 first = normalize(cross(axis, abs(axis.y) < 0.9 ? vec3(0.0, 1.0, 0.0) : vec3(1.0, 0.0, 0.0)));
    return mat3(first, cross(axis, first), axis);
}

// Scaled first, so that the square of a tiny or huge vector does not leave the range of a float.
vec3 unitOr(vec3 v, vec3 otherwise) {
    float scale = largest(abs(v));
    return scale > 1e-36 ? normalize(v / scale) : otherwise;
}

// For a vector that is zero, or was made from unit ones.
vec3 renormalisedOr(vec3 v, vec3 otherwise) {
    float squared = dot(v, v);
    return squared > 1e-36 ? v * inversesqrt(squared) : otherwise;
}

// What `linear` does to normals, up to length. It exists even where `linear` flattens.
mat3 normalMatrix(mat3 linear) {
    mat3 cofactors = mat3(cross(linear[1], linear[2]), cross(linear[2], linear[0]), cross(linear[0], linear[1]));
    return dot(linear[0], cofactors[0]) < 0.0 ? -cofactors : cofactors;
}

#endif
