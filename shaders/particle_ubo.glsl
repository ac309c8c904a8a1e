#ifndef PARTICLE_UBO_GLSL
#define PARTICLE_UBO_GLSL
#include "bindings.glsl"
#include "gpu_limits.glsl"

struct EmitterRecord {
    vec3 position;
    float radius;
    vec3 velocity;
    float spread;
    vec3 acceleration;
    float lifetime;
    vec4 birthColour;
    vec4 deathColour;
    float size;
    uint seed;
    // The scene's time in particle lifetimes, split into whole and fraction so that it stays exact in a long run.
    uint cycle;
    float phase;
};

layout(set = CAMERA_SET, binding = 6, std140) uniform ParticleUBO {
    EmitterRecord emitters[MAX_PARTICLE_EMITTERS];
};

layout(push_constant) uniform ParticlePush {
    uint emitter;
} particles;

#endif
