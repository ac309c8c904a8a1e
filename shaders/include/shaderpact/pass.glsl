// What a full-screen pass includes. It then defines this:
//
//     void pass(inout Pixel pixel)
//
// It runs on each pixel of a camera's viewport, after blending and before bloom and tone mapping.
#ifndef SHADERPACT_PASS_GLSL
#define SHADERPACT_PASS_GLSL
#include "user_set.glsl"

const int PASS_PICTURE_BINDING = USER_INPUTS_BINDING + 1;
const int PASS_DEPTH_BINDING = USER_INPUTS_BINDING + 2;
const int PASS_TARGET_BINDING = USER_INPUTS_BINDING + 3;

struct Pixel {
    // Linear and exposed: 1 is white, and more is brighter.
    vec3 colour;

    // The remaining members are inputs. Changing them has no effect.
    // From 0 at the viewport's top left to 1 at its bottom right.
    vec2 uv;
    // The viewport's size, in pixels of the finished picture.
    vec2 size;
    // The world position of the nearest opaque surface, and its distance in front of the camera.
    vec3 position;
    float depth;
    // Whether the pixel shows no opaque surface. The depth is then FAR_AWAY.
    bool background;
    // The camera's position, and the unit direction from it through this pixel.
    vec3 eye;
    vec3 ray;
    // The scene's time, in seconds.
    float time;
};

layout(set = USER_SET, binding = USER_INPUTS_BINDING, std140) uniform PassInputs {
    // Transforms clip space to camera-relative positions.
    mat4 inverseViewProj;
    vec3 eye;
    float time;
    vec3 forward;
    bool orthographic;
    // The viewport, in samples.
    ivec2 origin;
    ivec2 size;
    int supersampling;
} passInputs;

layout(set = USER_SET, binding = PASS_PICTURE_BINDING) uniform sampler2D passPicture;
layout(set = USER_SET, binding = PASS_DEPTH_BINDING) uniform sampler2D passDepth;

// Samples the picture as it was before this pass, with bilinear filtering. It clamps to the viewport's edge.
vec3 colourAt(vec2 uv) {
    vec2 size = vec2(passInputs.size), inside = clamp(uv * size, vec2(0.5), size - 0.5);
    return textureLod(passPicture, (vec2(passInputs.origin) + inside) / vec2(textureSize(passPicture, 0)), 0.0).rgb;
}

// Returns the camera-relative position for a value of the depth buffer, in which 1 is nearest.
vec3 passOffset(vec2 uv, float stored) {
    vec4 offset = passInputs.inverseViewProj * vec4(uv * 2.0 - 1.0, stored, 1.0);
    return offset.xyz / offset.w;
}

// Returns the pixel nearest to `uv`, as it was before this pass.
Pixel pixelAt(vec2 uv) {
    ivec2 texel = clamp(ivec2(uv * vec2(passInputs.size)), ivec2(0), passInputs.size - 1);
    float stored = texelFetch(passDepth, passInputs.origin + texel, 0).r;
    Pixel pixel;
    pixel.colour = texelFetch(passPicture, passInputs.origin + texel, 0).rgb;
    pixel.uv = (vec2(texel) + 0.5) / vec2(passInputs.size);
    pixel.size = vec2(passInputs.size) / float(passInputs.supersampling);
    pixel.background = stored == 0.0;
    pixel.eye = passInputs.eye;
    pixel.ray = passInputs.orthographic ? passInputs.forward : normalize(passOffset(pixel.uv, 1.0));
    vec3 offset = pixel.background ? pixel.ray * FAR_AWAY : passOffset(pixel.uv, stored);
    pixel.position = passInputs.eye + offset;
    pixel.depth = pixel.background ? FAR_AWAY : dot(offset, passInputs.forward);
    pixel.time = passInputs.time;
    return pixel;
}

#endif
