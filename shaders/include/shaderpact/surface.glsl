// What a surface shader includes. It then defines one or both of these:
//
//     void displace(inout Vertex vertex)
//     void surface(inout Surface surface)
//
// Both also run in shadow views, where the light takes the camera's place.
#ifndef SHADERPACT_SURFACE_GLSL
#define SHADERPACT_SURFACE_GLSL
#include "user_set.glsl"

// One vertex in the geometry's own space, after morphing and skinning.
struct Vertex {
    // It stays within the material's reach of where it was. A longer step is cut short.
    vec3 position;
    // These two are zero if the geometry has none.
    vec3 normal;
    vec4 tangent;
    vec2 uv;
    vec2 uv1;
    vec4 colour;
    // Starts as zero, and arrives interpolated as Surface.custom.
    vec4 custom;

    // The rest is only read.
    mat4 toWorld;
    // The scene's, in seconds.
    float time;
};

// One point of a surface. It starts as the material's factors, textures and vertex colours have made it.
struct Surface {
    // Linear, from 0 to 1.
    vec3 colour;
    // It means what the material's alpha mode says. `discard` cuts a hole in any mode.
    float alpha;
    // In the world, on the side that is seen. Its length does not matter.
    vec3 normal;
    // 1 is white at any exposure, and more is brighter.
    vec3 emission;
    float roughness;
    float metallic;
    // How much of the ambient light arrives.
    float occlusion;

    // The rest is only read.
    vec3 position;
    // In the geometry's own space, before `displace`.
    vec3 restPosition;
    // The triangle's own normal in the world, on the side that is seen.
    vec3 faceNormal;
    // In the world, with the sign of the bitangent in w. It is zero if the geometry has none.
    vec4 tangent;
    vec2 uv;
    vec2 uv1;
    vec4 vertexColour;
    vec4 custom;
    // The direction and the distance to the camera or, in a shadow view, to the light.
    vec3 toEye;
    float eyeDistance;
    // Stand for gl_FragCoord.xy and gl_FrontFacing.
    vec2 pixel;
    bool frontFacing;
    bool inShadowView;
    // The scene's, in seconds.
    float time;
};

#endif
