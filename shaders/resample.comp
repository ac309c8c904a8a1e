// Downsamples or upsamples one level of a blur pyramid, for bloom and for rough glass.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "lib/filter.glsl"
#include "lib/math.glsl"

// Bloom is clamped to this, so that a highlight of one pixel does not flicker as it appears and disappears.
const float MAX_BLOOM = 32.0;

vec4 tap(vec2 uv) { return min(textureLod(source, uv, 0.0), MAX_RADIANCE); }

void main() {
    if (!inTarget()) return;
    vec2 texel = 1.0 / vec2(textureSize(source, 0));
    vec2 diagonal = filtering.spread * texel;
    vec2 uv = filtering.origin + clamp(filtering.extent * targetUv(), 0.5 * texel, filtering.extent - 0.5 * texel);
    vec2 antidiagonal = vec2(diagonal.x, -diagonal.y);
    vec4 light = 0.25 * (tap(uv - diagonal) + tap(uv + diagonal) + tap(uv + antidiagonal) + tap(uv - antidiagonal));
    if (filtering.threshold > 0.0) {
        float peak = max(maxComponent(light.rgb), filtering.threshold);
        light = vec4(light.rgb * (min(peak - filtering.threshold, MAX_BLOOM) / peak), 0.0);
    }
    light *= filtering.gain;
    // A target that is being replaced may hold NaN, so it must not be read.
    if (filtering.kept > 0.0) light += filtering.kept * imageLoad(target, targetTexel());
    imageStore(target, targetTexel(), light);
}
