#include "limits.glsl"
layout(set = 0, binding = 0, std140) uniform Frame { vec4 lights[MAX_LIGHTS]; int mode; int mask; } frame;
