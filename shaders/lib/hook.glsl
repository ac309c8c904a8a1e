// The call site of a user's function. Define HOOK_TYPE as the struct that it takes, and then include this file.
//
// The function is compiled separately, so it sees none of our names and its macros cannot change our code. The linker
// finds `hookValue` and `runHook` by name, and makes `runHook` call the user's function on `hookValue`.
#ifndef HOOK_GLSL
#define HOOK_GLSL

HOOK_TYPE hookValue;

void runHook() {}

// Replaces infinity and NaN with zero. It tests the bits, since a compiler may assume that isnan is false.
vec4 finite(vec4 value) {
    const uvec4 EXPONENT = uvec4(0x7f800000u);
    return mix(value, vec4(0.0), equal(floatBitsToUint(value) & EXPONENT, EXPONENT));
}

vec3 finite(vec3 value) { return finite(vec4(value, 0.0)).xyz; }

#endif
