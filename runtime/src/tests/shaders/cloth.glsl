// Moves with its block and the time, and takes its alpha from a texture.
#include <shaderpact/surface.glsl>

layout(binding = 0) uniform Cloth {
    vec3 tint;
    float swing;
    vec3 push;
    float glow;
} cloth;
layout(binding = 1) uniform sampler2D holes;
layout(binding = 2) uniform sampler2D print;

void displace(inout Vertex vertex) {
    vertex.position += cloth.push;
    vertex.position.y += cloth.swing * sin(vertex.time + 4.0 * vertex.position.x);
}

void surface(inout Surface surface) {
    surface.colour *= cloth.tint * texture(print, surface.uv).rgb;
    surface.emission += cloth.glow * cloth.tint;
    surface.alpha *= texture(holes, surface.uv).a;
}
