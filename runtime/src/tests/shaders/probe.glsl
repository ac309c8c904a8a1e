// Shows one of its inputs, or the result of what GLSL leaves undefined, as its emission.
#include <shaderpact/surface.glsl>

layout(binding = 0) uniform Probe {
    int show;
    int index;
    int zero;
    float huge;
} probe;
layout(binding = 1) uniform sampler2D image;

// The renderer's own code must not see these.
#define clamp(value, low, high) (value)
vec3 normalizeOr(vec3 v, vec3 otherwise) { return v; }

void displace(inout Vertex vertex) {
    vertex.custom = vertex.toWorld[3] * texture(image, vec2(0.25)) + vertex.time;
    vertex.position += probe.huge * probe.huge * 0.0;
}

void surface(inout Surface surface) {
    float table[3] = float[](1.0, 2.0, 3.0), unset[2];
    surface.colour = vec3(0.0);
    surface.metallic = 1.0;
    switch (probe.show) {
        case 0: surface.emission = surface.position; break;
        case 1: surface.emission = surface.restPosition + 1.0; break;
        case 2: surface.emission = surface.custom.xyz; break;
        case 3: surface.emission = vec3(surface.toEye.y, surface.eyeDistance, surface.faceNormal.y); break;
        case 4: surface.emission = vec3(table[probe.index], unset[1] + 1.0, float(2 / probe.zero)); break;
        case 5: surface.emission = texelFetch(image, ivec2(probe.index), probe.index).rgb; break;
        case 6: surface.emission = vec3(probe.huge * probe.huge, 1.0, -1.0); break;
        case 7: if (surface.inShadowView && surface.toEye.x > 0.5) discard; break;
    }
}
