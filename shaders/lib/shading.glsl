// All the light on one point of a surface.
#ifndef SHADING_GLSL
#define SHADING_GLSL
#include "brdf.glsl"
#include "clusters.glsl"
#include "shadows.glsl"
#include "view.glsl"

struct Shaded {
    // As the picture holds it.
    vec4 light;
    // The share of what lies behind that passes into the surface.
    vec3 transmitted;
    float leastVisibility;
};

vec3 sunlight(Bsdf surface, Receiver receiver, uint layers, inout float leastVisibility) {
    if (frame.sun < 0) return vec3(0.0);
    vec3 toLight = -lights[frame.sun].direction;
    if (dot(surface.normal, toLight) <= 0.0 || !reaches(lights[frame.sun].flags, layers)) return vec3(0.0);
    float seen = sunVisibility(receiver, toLight, lights[frame.sun].shadowBias);
    leastVisibility = min(leastVisibility, seen);
    return lights[frame.sun].colour * seen * reflected(surface, toLight);
}

vec3 clusteredLight(Bsdf surface, Receiver receiver, uint layers, vec2 uv, inout float leastVisibility) {
    Search search = searchAt(receiver.position, surface.normal, layers, uv, receiver.viewDepth);
    Arrival arrival;
    vec3 sum = vec3(0.0);
    if (refill(search) && nextArrival(search, arrival)) do {
        vec3 lift = liftPerTexel(receiver, arrival.toLight, lights[arrival.light].shadowBias);
        int slot = lights[arrival.light].shadowSlot;
        float seen = punctualVisibility(receiver, arrival.flags, slot, arrival.toLight, lift);
        leastVisibility = min(leastVisibility, seen);
        sum += lights[arrival.light].colour * (arrival.share * seen) * reflected(surface, arrival.toLight);
    } while (search.mask != 0u && nextArrival(search, arrival));
    return sum;
}

// Shades a fragment at an offset from the eye.
Shaded shade(Fragment fragment, vec3 offset, ivec2 pixel, float screenOcclusion) {
    uint material = meshes[fragment.mesh].material, flags = meshes[fragment.mesh].flags;
    vec3 base = fragment.base * materials[material].baseColour.rgb;
    vec3 emission = fragment.emissive * materials[material].emissive;
    if ((flags & MESH_UNLIT) != 0u) {
        vec3 colour = min(base, 1.0), added = (flags & MESH_UNLIT_EMISSIVE) != 0u ? emission : vec3(0.0);
        return Shaded(vec4(min(colour + added, BRIGHTEST), exactPeak(colour, true)), vec3(0.0), 1.0);
    }

    Bsdf surface = surfaceOf(fragment, base, towardEye(offset));
    uint character = meshes[fragment.mesh].character, layers = meshes[fragment.mesh].layers;
    int selfSlot = character == NO_CHARACTER ? -1 : selfSlotOf(character);
    vec3 outside = offset + surface.toEye * camera.depthError;
    // A simplified surface may lie inside the real one, and so in its shadow.
    float clipW = mix(viewDepth(offset), 1.0, cameraHas(CAMERA_ORTHOGRAPHIC));
    if ((flags & MESH_SIMPLIFIABLE) != 0u) outside += fragment.face * (camera.lodError * clipW);
    Receiver receiver = Receiver(outside, fragment.face, surface.toEye, viewDepth(offset), selfSlot);

    float occlusion = mix(1.0, fragment.occlusion, materials[material].occlusionStrength) * screenOcclusion;
    float leastVisibility = 1.0;
    vec3 light = ambient(surface) * occlusion + emission * (1.0 - surface.coat);
    light += sunlight(surface, receiver, layers, leastVisibility);
    light += clusteredLight(surface, receiver, layers, viewportUv(pixel), leastVisibility);
    vec4 pictured = vec4(min(light, BRIGHTEST), exactPeak(light, false));
    return Shaded(pictured, min(surface.transmitted * surface.entering, 1.0), leastVisibility);
}

#endif
