// One step down or up a pyramid of ever blurrier copies of the picture, for bloom and for rough glass.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "lib/filter.glsl"
#include "lib/math.glsl"

// No pixel blooms by more than this, so that a highlight of one pixel does not flash as it comes and goes.
const float STRONGEST_BLOOM = 32.0;

vec4 tap(vec2 uv) { return min(textureLod(source, uv, 0.0), BRIGHTEST); }

void main() {
    if (!inTarget()) return;
    vec2 texel = 1.0 / vec2(textureSize(source, 0)), aside = filtering.spread * texel;
    vec2 uv = filtering.origin + clamp(filtering.extent * targetUv(), 0.5 * texel, filtering.extent - 0.5 * texel);
    vec2 across = vec2(aside.x, -aside.y);
    vec4 light = 0.25 * (tap(uv - aside) + tap(uv + aside) + tap(uv + across) + tap(uv - across));
    if (filtering.threshold > 0.0) {
        float peak = max(largest(light.rgb), filtering.threshold);
        light = vec4(light.rgb * (min(peak - filtering.threshold, STRONGEST_BLOOM) / peak), 0.0);
    }
    light *= filtering.gain;
    // A target that is not kept may hold anything.
    if (filtering.kept > 0.0) light += filtering.kept * imageLoad(target, targetTexel());
    imageStore(target, targetTexel(), light);
}
