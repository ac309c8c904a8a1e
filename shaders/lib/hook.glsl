// The place of a user's function. Define HOOK_TYPE as the struct that it takes, and then include this.
//
// The function is compiled on its own, so it sees no name of ours and its macros reach none of our code. The linker
// finds `hookValue` and `runHook` by name, and has each call of the latter run the user's function on the former.
#ifndef HOOK_GLSL
#define HOOK_GLSL

HOOK_TYPE hookValue;

void runHook() {}

// Zero in place of what is infinite or not a number. It looks at bits, since a compiler may take isnan to be false.
vec4 finite(vec4 value) {
    const uvec4 EXPONENT = uvec4(0x7f800000u);
    return mix(value, vec4(0.0), equal(floatBitsToUint(value) & EXPONENT, EXPONENT));
}

vec3 finite(vec3 value) { return finite(vec4(value, 0.0)).xyz; }

#endif
