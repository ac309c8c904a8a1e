// Sums all the light at one point of a surface.
#ifndef SHADING_GLSL
#define SHADING_GLSL
#include "brdf.glsl"
#include "clusters.glsl"
#include "shadows.glsl"
#include "view.glsl"

struct Shaded {
    // The value to write to the picture, including its alpha.
    vec4 light;
    // The fraction of the light from behind that the surface transmits.
    vec3 transmitted;
    // The lowest shadow visibility of any light, for the debug views.
    float minVisibility;
};

vec3 sunlight(Bsdf surface, Receiver receiver, uint layers, inout float minVisibility) {
    if (frame.sun < 0) return vec3(0.0);
    vec3 toLight = -lights[frame.sun].direction;
    if (dot(surface.normal, toLight) <= 0.0 || !sharesLayer(lights[frame.sun].flags, layers)) return vec3(0.0);
    float visibility = sunVisibility(receiver, toLight, lights[frame.sun].shadowBias);
    minVisibility = min(minVisibility, visibility);
    return lights[frame.sun].colour * visibility * evaluateBsdf(surface, toLight);
}

vec3 clusteredLight(Bsdf surface, Receiver receiver, uint layers, vec2 uv, inout float minVisibility) {
    LightIterator it = lightsAt(receiver.position, surface.normal, layers, uv, receiver.viewDepth);
    IncidentLight incident;
    vec3 sum = vec3(0.0);
    if (loadMask(it) && nextLight(it, incident)) do {
        vec3 offset = lookupOffset(receiver, incident.toLight, lights[incident.light].shadowBias);
        int slot = lights[incident.light].shadowSlot;
        float visibility = punctualVisibility(receiver, incident.flags, slot, incident.toLight, offset);
        minVisibility = min(minVisibility, visibility);
        sum += lights[incident.light].colour * (incident.attenuation * visibility)
             * evaluateBsdf(surface, incident.toLight);
    } while (it.mask != 0u && nextLight(it, incident));
    return sum;
}

// Shades a fragment. `offset` is its camera-relative position.
Shaded shade(Fragment fragment, vec3 offset, ivec2 pixel, float screenOcclusion) {
    uint material = meshes[fragment.mesh].material;
    uint flags = meshes[fragment.mesh].flags;
    vec3 base = fragment.base * materials[material].baseColour.rgb;
    vec3 emission = fragment.emissive * materials[material].emissive;
    if ((flags & MESH_UNLIT) != 0u) {
        vec3 colour = min(base, 1.0);
        vec3 added = (flags & MESH_UNLIT_EMISSIVE) != 0u ? emission : vec3(0.0);
        return Shaded(vec4(min(colour + added, MAX_RADIANCE), pictureAlpha(colour, true)), vec3(0.0), 1.0);
    }

    Bsdf surface = makeBsdf(fragment, base, towardEye(offset));
    uint character = meshes[fragment.mesh].character;
    uint layers = meshes[fragment.mesh].layers;
    int selfSlot = character == NO_CHARACTER ? -1 : selfSlotOf(character);
    vec3 lookupPosition = offset + surface.toEye * camera.depthError;
    // A simplified surface may lie inside the full one, and so in its shadow. The lookup moves out by that error.
    float clipW = mix(viewDepth(offset), 1.0, cameraHas(CAMERA_ORTHOGRAPHIC));
    if ((flags & MESH_SIMPLIFIABLE) != 0u) lookupPosition += fragment.face * (camera.lodError * clipW);
    Receiver receiver = Receiver(lookupPosition, fragment.face, surface.toEye, viewDepth(offset), selfSlot);

    float occlusion = mix(1.0, fragment.occlusion, materials[material].occlusionStrength) * screenOcclusion;
    float minVisibility = 1.0;
    vec3 light = environmentLight(surface) * occlusion + emission * (1.0 - surface.coat);
    light += sunlight(surface, receiver, layers, minVisibility);
    light += clusteredLight(surface, receiver, layers, viewportUv(pixel), minVisibility);
    vec4 value = vec4(min(light, MAX_RADIANCE), pictureAlpha(light, false));
    return Shaded(value, min(surface.transmitted * surface.baseWeight, 1.0), minVisibility);
}

#endif
