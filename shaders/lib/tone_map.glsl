// Maps the picture's HDR light to the range of a display.
#ifndef TONE_MAP_GLSL
#define TONE_MAP_GLSL
#include "math.glsl"

// Colours below the knee are unchanged. Above it, the brightest channel approaches 1, and the excess desaturates the
// colour.
//
// Alpha is the amount of light that came from unlit colours and flat backgrounds. The knee rises to that amount, so
// those colours are shown exactly, while light that is added to them still rolls off smoothly.
vec3 toneMap(vec4 light) {
    float knee = max(0.7, light.a);
    float peak = maxComponent(light.rgb);
    if (peak <= knee || knee >= 1.0) return min(light.rgb, 1.0);
    float excess = peak - knee;
    float mappedPeak = knee + (1.0 - knee) * excess / (excess + 1.0 - knee);
    float desaturation = 0.12 * (peak - mappedPeak);
    return mix(light.rgb * (mappedPeak / peak), vec3(mappedPeak), desaturation / (desaturation + 1.0));
}

#endif
