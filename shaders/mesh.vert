// Places a mesh's vertices for a camera.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "camera_ubo.glsl"
#include "lib/vertex.glsl"

// A blended mesh is drawn twice, and both draws must produce the same depths.
invariant gl_Position;

void main() {
    // This must not branch. See cameraHas in view.glsl.
    vec3 towardEye = mix(vec3(0.0), -camera.forward, bvec3((camera.flags & CAMERA_ORTHOGRAPHIC) != 0u));
    gl_Position = camera.viewProj * vec4(placeVertex(camera.eye, towardEye), 1.0);
#ifdef TEXTURED
    gl_PointSize = 1.0;
#endif
}
