// The renderer's settings, fixed when a pipeline is built.
#ifndef SETTINGS_GLSL
#define SETTINGS_GLSL
#include "../bindings.glsl"

layout(constant_id = SOFT_SHADOWS_ID) const bool SOFT_SHADOWS = true;
layout(constant_id = SSAO_ID) const bool SSAO = true;
layout(constant_id = ANTI_ALIASING_ID) const bool ANTI_ALIASING = true;
layout(constant_id = DEBUG_VIEW_ID) const int DEBUG_VIEW = DEBUG_NONE;
layout(constant_id = SUPERSAMPLING_ID) const int SUPERSAMPLING = 1;
// Whether any surface that is shaded has a clearcoat, a sheen, specular textures or transmission.
layout(constant_id = LAYERS_ID) const bool LAYERS = true;
// Whether any surface that is shaded has a user's shader.
layout(constant_id = USER_SURFACES_ID) const bool USER_SURFACES = true;
// Whether the surface refracts or blurs what lies behind it.
layout(constant_id = REFRACTION_ID) const bool REFRACTION = true;
// Whether the background is transparent. A matte then holds how much of it shows through each pixel.
layout(constant_id = TRANSPARENT_ID) const bool TRANSPARENT = false;
// Whether this pass draws that matte: surfaces add no light, and the background is white.
layout(constant_id = MATTE_ID) const bool MATTE = false;
// For present.frag: whether the source has straight alpha, and whether the target's format encodes sRGB on a write.
layout(constant_id = STRAIGHT_ALPHA_ID) const bool STRAIGHT_ALPHA = false;
layout(constant_id = TARGET_ENCODES_SRGB_ID) const bool TARGET_ENCODES_SRGB = false;

// The supersample that represents an output pixel, for values that cannot be averaged, such as depth.
ivec2 middleSample(ivec2 pixel) { return pixel * SUPERSAMPLING + SUPERSAMPLING / 2; }

#endif
