// Stands in for a user's `pass`, and never runs. See user_resources.glsl.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "user_resources.glsl"

void main() { useUserResources(); }
