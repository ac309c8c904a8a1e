// Places one particle. Particles keep no state: each is a function of its emitter, its index and the time.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "camera_ubo.glsl"
#include "lib/math.glsl"
#include "particle_ubo.glsl"

layout(location = 0) out vec2 corner;
layout(location = 1) flat out vec4 colour;

uint hash(uint bits) {
    for (int i = 0; i < 3; ++i) bits = (bits ^ bits >> 15) * 0x9e3779b1u + 0x7f4a7c15u;
    return bits;
}

float random(inout uint state) {
    state = hash(state);
    return float(state >> 8) / float(1 << 24);
}

vec3 randomInBall(inout uint state) {
    float height = random(state) * 2.0 - 1.0;
    float azimuth = random(state) * 2.0 * PI;
    return vec3(vec2(cos(azimuth), sin(azimuth)) * sqrt(1.0 - height * height), height) * pow(random(state), 1.0 / 3.0);
}

void main() {
    EmitterRecord emitter = emitters[particles.emitter];
    uint state = hash(emitter.seed) + uint(gl_InstanceIndex);
    float lifetimes = emitter.phase + random(state);
    float age = fract(lifetimes);
    state += emitter.cycle + uint(lifetimes);

    float seconds = age * emitter.lifetime;
    vec3 offset = emitter.position - camera.eye + randomInBall(state) * emitter.radius;
    vec3 velocity = emitter.velocity + randomInBall(state) * emitter.spread;
    offset += (velocity + 0.5 * seconds * emitter.acceleration) * seconds;

    corner = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 2.0 - 1.0;
    colour = mix(emitter.birthColour, emitter.deathColour, age) * saturate(age * 20.0) * saturate((1.0 - age) * 4.0);
    offset += (camera.right * corner.x + cross(camera.right, camera.forward) * corner.y) * emitter.size;
    gl_Position = camera.viewProj * vec4(offset, 1.0);
}
