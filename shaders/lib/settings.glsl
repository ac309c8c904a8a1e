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
// Whether what lies behind a surface is bent or blurred by it.
layout(constant_id = REFRACTION_ID) const bool REFRACTION = true;

#endif
