#include "syntax.glsl"
