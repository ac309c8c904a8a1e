// From the picture's unbounded light to what a display can show.
#ifndef TONE_MAP_GLSL
#define TONE_MAP_GLSL
#include "math.glsl"

// Exact below the knee. Above it the peak approaches 1, and what was cut off bleaches the colour.
//
// Alpha is how much of the light came from unlit colours and flat backgrounds, and is blended like the rest. The knee
// rises to meet it, so those come out exactly, and light that is added to them still rolls off smoothly.
vec3 toneMap(vec4 light) {
    float knee = max(0.7, light.a), peak = largest(light.rgb);
    if (peak <= knee || knee >= 1.0) return min(light.rgb, 1.0);
    float excess = peak - knee;
    float shown = knee + (1.0 - knee) * excess / (excess + 1.0 - knee);
    float bleach = 0.12 * (peak - shown);
    return mix(light.rgb * (shown / peak), vec3(shown), bleach / (bleach + 1.0));
}

#endif
