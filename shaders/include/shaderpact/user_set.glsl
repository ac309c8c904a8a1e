// The descriptor set of a user's shader. The build moves the shader's block and textures here, whatever set and binding
// they declare.
#ifndef SHADERPACT_USER_SET_GLSL
#define SHADERPACT_USER_SET_GLSL

const int MAX_USER_TEXTURES = 8;
// In bytes. Every Vulkan device has room for this much.
const int MAX_USER_BLOCK_SIZE = 16384;

const int USER_SET = 3;
const int USER_BLOCK_BINDING = 20;
// The first of MAX_USER_TEXTURES consecutive bindings.
const int USER_TEXTURE_BINDING = USER_BLOCK_BINDING + 1;
// The block of inputs that the renderer gives to a surface or a pass.
const int USER_INPUTS_BINDING = USER_TEXTURE_BINDING + MAX_USER_TEXTURES;

// Stands for the distance of the sky from a camera, and of the sun from a surface.
const float FAR_AWAY = 1e9;

#endif
