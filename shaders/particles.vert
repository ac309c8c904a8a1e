// Places one particle from its emitter, its number and the time.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "camera_ubo.glsl"
#include "lib/math.glsl"
#include "particle_ubo.glsl"

layout(location = 0) out vec2 corner;
layout(location = 1) flat out vec4 colour;

uint scramble(uint bits) {
    for (int i = 0; i < 3; ++i) bits = (bits ^ bits >> 15) * 0x9e3779b1u + 0x7f4a7c15u;
    return bits;
}

float random(inout uint state) {
    state = scramble(state);
    return float(state >> 8) / float(1 << 24);
}

vec3 inBall(inout uint state) {
    float height = random(state) * 2.0 - 1.0, turn = random(state) * 2.0 * PI;
    return vec3(vec2(cos(turn), sin(turn)) * sqrt(1.0 - height * height), height) * pow(random(state), 1.0 / 3.0);
}

void main() {
    EmitterRecord emitter = emitters[particles.emitter];
    uint state = scramble(emitter.seed) + uint(gl_InstanceIndex);
    float lives = emitter.phase + random(state), age = fract(lives);
    state += emitter.cycle + uint(lives);

    float seconds = age * emitter.lifetime;
    vec3 offset = emitter.position - camera.eye + inBall(state) * emitter.radius;
    offset += (emitter.velocity + inBall(state) * emitter.spread + 0.5 * seconds * emitter.acceleration) * seconds;

    corner = vec2(gl_VertexIndex & 1, gl_VertexIndex >> 1) * 2.0 - 1.0;
    colour = mix(emitter.birthColour, emitter.deathColour, age) * saturate(age * 20.0) * saturate((1.0 - age) * 4.0);
    offset += (camera.right * corner.x + cross(camera.right, camera.forward) * corner.y) * emitter.size;
    gl_Position = camera.viewProj * vec4(offset, 1.0);
}
