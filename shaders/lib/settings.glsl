// The renderer's settings, fixed when a pipeline is built.
#ifndef SETTINGS_GLSL
#define SETTINGS_GLSL
#include "../bindings.glsl"

layout(constant_id = SOFT_SHADOWS_ID) const bool SOFT_SHADOWS = true;
layout(constant_id = SSAO_ID) const bool SSAO = true;
layout(constant_id = ANTI_ALIASING_ID) const bool ANTI_ALIASING = true;
layout(constant_id = DEBUG_VIEW_ID) const int DEBUG_VIEW = DEBUG_NONE;

#endif
