// Light on a surface, by glTF's metallic-roughness model.
#ifndef SHADING_GLSL
#define SHADING_GLSL
#include "../mesh_blocks.glsl"
#include "clusters.glsl"
#include "shadows.glsl"
#include "surface.glsl"
#include "view.glsl"

// The environment in a direction, blurred from a mirror's 0 to the 1 that a matt surface gathers.
vec3 environment(vec3 direction, float blur) {
    float up = direction.y;
    vec3 above = mix(camera.horizon, camera.sky, mix(sqrt(saturate(up)), 0.65 + 0.15 * up, blur));
    float edge = saturate(0.5 + 0.5 * up / mix(0.06, 1.0, blur));
    return mix(camera.ground, above, mix(smoothstep(0.0, 1.0, edge), edge, blur));
}

struct Finish {
    vec3 normal;
    vec3 toEye;
    float facing;
    vec3 diffuse;
    vec3 reflectance;
    float roughness;
};

vec3 fresnel(vec3 headOn, vec3 grazing, float cosine) {
    float away = 1.0 - cosine, squared = away * away;
    return mix(headOn, grazing, squared * squared * away);
}

// GGX with height-correlated masking over Lambert, times the cosine.
vec3 reflected(Finish finish, vec3 toLight) {
    float cosine = dot(finish.normal, toLight);
    vec3 halfway = unitOr(toLight + finish.toEye, finish.normal);
    float alpha = finish.roughness * finish.roughness, alpha2 = alpha * alpha;
    float aligned = saturate(dot(finish.normal, halfway));
    float spread = (1.0 - aligned * aligned) + aligned * aligned * alpha2;
    float masking = cosine * sqrt(mix(finish.facing * finish.facing, 1.0, alpha2))
                  + finish.facing * sqrt(mix(cosine * cosine, 1.0, alpha2));
    vec3 mirrored = fresnel(finish.reflectance, vec3(1.0), saturate(dot(finish.toEye, halfway)));
    return mix(finish.diffuse, vec3(0.5 * alpha2 / (spread * spread * masking)), mirrored) * (cosine / PI);
}

vec3 ambient(Finish finish) {
    float blur = finish.roughness * sqrt(finish.roughness);
    vec3 grazing = max(vec3(1.0 - finish.roughness), finish.reflectance);
    vec3 mirror = normalize(mix(reflect(-finish.toEye, finish.normal), finish.normal, blur * blur));
    return mix(finish.diffuse * environment(finish.normal, 1.0), environment(mirror, blur),
               fresnel(finish.reflectance, grazing, finish.facing));
}

vec3 sunlight(Finish finish, Receiver receiver, uint layers, inout float leastVisibility) {
    if (frame.sun < 0) return vec3(0.0);
    vec3 toLight = -lights[frame.sun].direction;
    if (dot(finish.normal, toLight) <= 0.0 || !reaches(lights[frame.sun].flags, layers)) return vec3(0.0);
    float seen = sunVisibility(receiver, liftPerTexel(receiver, toLight, lights[frame.sun].shadowBias));
    leastVisibility = min(leastVisibility, seen);
    return lights[frame.sun].colour * seen * reflected(finish, toLight);
}

vec3 clusteredLight(Finish finish, Receiver receiver, uint layers, vec2 uv, inout float leastVisibility) {
    Search search = searchAt(receiver.position, finish.normal, layers, uv, receiver.viewDepth);
    Arrival arrival;
    vec3 sum = vec3(0.0);
    if (refill(search) && nextArrival(search, arrival)) do {
        vec3 lift = liftPerTexel(receiver, arrival.toLight, lights[arrival.light].shadowBias);
        float seen = punctualVisibility(receiver, arrival.flags, lights[arrival.light].shadowSlot, arrival.toLight, lift);
        leastVisibility = min(leastVisibility, seen);
        sum += lights[arrival.light].colour * (arrival.share * seen) * reflected(finish, arrival.toLight);
    } while (search.mask != 0u && nextArrival(search, arrival));
    return sum;
}

// The displayable colour of a fragment at an offset from the eye.
vec3 shade(Fragment fragment, vec3 offset, ivec2 pixel, float screenOcclusion, out float leastVisibility) {
    uint material = meshes[fragment.mesh].material, character = meshes[fragment.mesh].character;
    vec3 base = fragment.base * materials[material].baseColour.rgb;
    leastVisibility = 1.0;
    if ((meshes[fragment.mesh].flags & MESH_UNLIT) != 0u) return min(base, 1.0);

    float metallic = saturate(fragment.metallic * materials[material].metallic);
    vec3 toEye = towardEye(offset);
    Finish finish = Finish(fragment.normal, toEye, clamp(dot(fragment.normal, toEye), 1e-3, 1.0),
                           base * (1.0 - metallic), mix(vec3(0.04), base, metallic),
                           clamp(fragment.roughness * materials[material].roughness, 0.06, 1.0));
    int selfSlot = character == NO_CHARACTER ? -1 : selfSlotOf(character);
    Receiver receiver = Receiver(offset, fragment.face, viewDepth(offset), selfSlot);

    float occlusion = mix(1.0, fragment.occlusion, materials[material].occlusionStrength) * screenOcclusion;
    uint layers = meshes[fragment.mesh].layers;
    vec3 light = ambient(finish) * occlusion + fragment.emissive * materials[material].emissive;
    light += sunlight(finish, receiver, layers, leastVisibility);
    light += clusteredLight(finish, receiver, layers, viewportUv(pixel), leastVisibility);
    return toneMap(min(light, 1e6));
}

#endif
