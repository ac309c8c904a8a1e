// Runs a user's `surface`. It is part of fragment.glsl.
//
// runtime/shader-build/src/compile/dependence.rs lists what each member of Surface is made from. Keep it in step.
#ifndef USER_FRAGMENT_GLSL
#define USER_FRAGMENT_GLSL
#include "../include/shaderpact/surface.glsl"
#include "../user_blocks.glsl"
#define HOOK_TYPE Surface
#include "hook.glsl"

layout(location = 7 + CORE_TEXTURE_COUNT) in vec4 inCustom;
layout(location = 8 + CORE_TEXTURE_COUNT) in vec3 inRestPosition;
layout(location = 9 + CORE_TEXTURE_COUNT) flat in vec3 inEye;
layout(location = 10 + CORE_TEXTURE_COUNT) flat in vec3 inTowardEye;

#ifdef SHADOW_VIEW
const bool IN_SHADOW_VIEW = true;
#else
const bool IN_SHADOW_VIEW = false;
#endif

// On entry the fragment holds texels. On return it holds the surface's final values.
void runSurface(inout Fragment fragment, inout float alpha) {
    bool orthographic = inTowardEye != vec3(0.0);
    vec3 toEye = orthographic ? inTowardEye : normalizeOr(-inOffset, fragment.face);
    float eyeDistance = orthographic && IN_SHADOW_VIEW ? FAR_AWAY : dot(-inOffset, toEye);
    hookValue = Surface(
        fragment.base * surfaceInputs.baseColour.rgb, alpha * surfaceInputs.baseColour.a, fragment.normal,
        fragment.emissive * surfaceInputs.emissive, fragment.roughness * surfaceInputs.roughness,
        fragment.metallic * surfaceInputs.metallic, fragment.occlusion,
        inEye + inOffset, inRestPosition, fragment.face, inTangent, inUvSets.xy, inUvSets.zw, inColour, inCustom,
        toEye, eyeDistance, gl_FragCoord.xy, gl_FrontFacing, IN_SHADOW_VIEW, surfaceInputs.time);
    runHook();

    vec4 fractions = vec4(hookValue.alpha, hookValue.roughness, hookValue.metallic, hookValue.occlusion);
    fractions = clamp(finite(fractions), 0.0, 1.0);
    alpha = fractions.x;
    fragment.roughness = fractions.y;
    fragment.metallic = fractions.z;
    fragment.occlusion = fractions.w;
    fragment.base = clamp(finite(hookValue.colour), 0.0, 1.0);
    fragment.emissive = clamp(finite(hookValue.emission), 0.0, MAX_RADIANCE);
    fragment.normal = normalizeOr(finite(hookValue.normal), fragment.face);
}

#endif
