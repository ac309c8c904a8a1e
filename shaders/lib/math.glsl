#ifndef MATH_GLSL
#define MATH_GLSL

const float PI = 3.14159265;

float saturate(float value) { return clamp(value, 0.0, 1.0); }

float maxComponent(vec3 v) { return max(v.x, max(v.y, v.z)); }

// The largest value that is written to an image of 16-bit floats. It leaves room for blending.
const float MAX_RADIANCE = 16384.0;

// Returns point `index` of a Hammersley set of `count` points in the unit square.
vec2 hammersley(int index, int count) {
    return vec2((float(index) + 0.5) / float(count), float(bitfieldReverse(uint(index))) * exp2(-32.0));
}

// Returns an orthonormal basis whose third column is the unit vector `axis`.
mat3 basisAround(vec3 axis) {
    vec3 first = normalize(cross(axis, abs(axis.y) < 0.9 ? vec3(0.0, 1.0, 0.0) : vec3(1.0, 0.0, 0.0)));
    return mat3(first, cross(axis, first), axis);
}

// Normalizes any vector. It is scaled first, so that the square of a tiny or huge one stays within a float's range.
vec3 normalizeOr(vec3 v, vec3 otherwise) {
    float scale = maxComponent(abs(v));
    return scale > 1e-36 ? normalize(v / scale) : otherwise;
}

// A cheaper normalizeOr, for a vector that is zero or was interpolated from unit vectors.
vec3 renormalizeOr(vec3 v, vec3 otherwise) {
    float squared = dot(v, v);
    return squared > 1e-36 ? v * inversesqrt(squared) : otherwise;
}

// The matrix that transforms normals, up to scale. Unlike the inverse transpose, it exists for a singular matrix.
mat3 normalMatrix(mat3 linear) {
    mat3 cofactors = mat3(cross(linear[1], linear[2]), cross(linear[2], linear[0]), cross(linear[0], linear[1]));
    return dot(linear[0], cofactors[0]) < 0.0 ? -cofactors : cofactors;
}

#endif
