// Everything that a user's shader may bind, at the bindings that shaderpact-build moves it to.
//
// A user's function is linked in while the program runs, so no module of the renderer's declares these. The shaders
// user_resources.vert, .frag and .comp stand in for it. They never run, but they put the bindings into the generated
// layouts, where the guard counts them against the device's limits.
#ifndef USER_RESOURCES_GLSL
#define USER_RESOURCES_GLSL
#include "include/shaderpact/user_set.glsl"

// The real block is the user's, and has any size up to MAX_USER_BLOCK_SIZE.
layout(set = USER_SET, binding = USER_BLOCK_BINDING, std140) uniform UserBlock {
    vec4 start;
} userBlock;

// @assert MAX_USER_TEXTURES == 8, "declare one sampler for each texture"
layout(set = USER_SET, binding = USER_TEXTURE_BINDING + 0) uniform sampler2D userTexture0;
layout(set = USER_SET, binding = USER_TEXTURE_BINDING + 1) uniform sampler2D userTexture1;
layout(set = USER_SET, binding = USER_TEXTURE_BINDING + 2) uniform sampler2D userTexture2;
layout(set = USER_SET, binding = USER_TEXTURE_BINDING + 3) uniform sampler2D userTexture3;
layout(set = USER_SET, binding = USER_TEXTURE_BINDING + 4) uniform sampler2D userTexture4;
layout(set = USER_SET, binding = USER_TEXTURE_BINDING + 5) uniform sampler2D userTexture5;
layout(set = USER_SET, binding = USER_TEXTURE_BINDING + 6) uniform sampler2D userTexture6;
layout(set = USER_SET, binding = USER_TEXTURE_BINDING + 7) uniform sampler2D userTexture7;

// A binding is visible only to the stages that use it.
vec4 useUserResources() {
    vec2 uv = userBlock.start.xy;
    return textureLod(userTexture0, uv, 0.0) + textureLod(userTexture1, uv, 0.0) + textureLod(userTexture2, uv, 0.0) +
           textureLod(userTexture3, uv, 0.0) + textureLod(userTexture4, uv, 0.0) + textureLod(userTexture5, uv, 0.0) +
           textureLod(userTexture6, uv, 0.0) + textureLod(userTexture7, uv, 0.0);
}

#endif
