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
    // A displacement longer than the material's reach is shortened to that length.
    vec3 position;
    // These two are zero if the geometry has none.
    vec3 normal;
    vec4 tangent;
    vec2 uv;
    vec2 uv1;
    vec4 colour;
    // Starts as zero, and arrives interpolated as Surface.custom.
    vec4 custom;

    // The remaining members are inputs. Changing them has no effect.
    mat4 toWorld;
    // The scene's time, in seconds.
    float time;
};

// One point of a surface. It starts as the material's factors, textures and vertex colours have made it.
struct Surface {
    // Linear, from 0 to 1.
    vec3 colour;
    // The material's alpha mode says how this is used. `discard` cuts a hole in any mode.
    float alpha;
    // In world space, on the visible side. It need not be normalized.
    vec3 normal;
    // 1 is white at any exposure, and more is brighter.
    vec3 emission;
    float roughness;
    float metallic;
    // The fraction of the ambient light that arrives.
    float occlusion;

    // The remaining members are inputs. Changing them has no effect.
    vec3 position;
    // In the geometry's own space, before `displace`.
    vec3 restPosition;
    // The triangle's geometric normal in world space, on the visible side.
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
    // Use these in place of gl_FragCoord.xy and gl_FrontFacing.
    vec2 pixel;
    bool frontFacing;
    bool inShadowView;
    // The scene's time, in seconds.
    float time;
};

#endif
