#ifndef TRANSFORM_GLSL
#define TRANSFORM_GLSL
#include "../mesh_blocks.glsl"

// Multiplies a row vector from the right.
mat3x4 toWorld(uint mesh) { return mat3x4(meshes[mesh].rows[0], meshes[mesh].rows[1], meshes[mesh].rows[2]); }

#endif
