// Tone-maps the whole picture, smooths its edges, averages its samples and encodes it for display.
// With HDR it only smooths and averages.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "lib/math.glsl"
#include "lib/settings.glsl"
#include "lib/srgb.glsl"
#include "lib/targets.glsl"
#include "lib/tone_map.glsl"

// How far an edge is followed each way, in pixels.
const int EDGE_REACH = 14;

// For each channel, the share of the background that shows.
layout(set = FILTER_SET, binding = FILTER_SOURCE_BINDING) uniform sampler2D matte;

#ifdef HDR
layout(set = FILTER_SET, binding = FILTER_TARGET_BINDING, rgba16f) uniform writeonly image2D hdrImage;

vec3 shown(vec4 light) { return light.rgb; }
#else
vec3 shown(vec4 light) { return DEBUG_VIEW == DEBUG_NONE ? toneMap(light) : light.rgb; }
#endif

ivec2 inside(ivec2 pixel) { return clamp(pixel, ivec2(0), imageSize(picture) - 1); }

vec4 lightAt(ivec2 pixel) { return min(imageLoad(picture, inside(pixel)), BRIGHTEST); }

vec3 matteAt(ivec2 pixel) { return TRANSPARENT ? min(texelFetch(matte, inside(pixel), 0).rgb, 1.0) : vec3(0.0); }

// With premultiplied alpha. One alpha cannot tint, so what tinted glass passes beyond its darkest channel becomes
// colour: the pixel is then exact over white.
vec4 colourAt(ivec2 pixel) {
    vec3 passed = matteAt(pixel);
    float clear = min(passed.r, min(passed.g, passed.b));
    return vec4(shown(lightAt(pixel)) + (passed - clear), 1.0 - clear);
}

// Clipping finds the same edges as tone mapping would, at half the cost of the pass. A transparent background counts
// as darker than black, so that every outline is an edge.
float lumaAt(ivec2 pixel) {
    const vec3 LUMA = vec3(0.3, 0.55, 0.15);
    return sqrt(dot(min(lightAt(pixel).rgb, 1.0), LUMA)) - dot(matteAt(pixel), LUMA);
}

// Straight alpha cannot hold light that covers nothing, such as a glow, so alpha rises as far as the colour needs.
vec4 straight(vec4 premultiplied) {
    float alpha = saturate(max(premultiplied.a, largest(premultiplied.rgb)));
    return alpha > 0.5 / 255.0 ? vec4(premultiplied.rgb / alpha, alpha) : vec4(0.0);
}

// Follows the edge between a pixel and the one `across` it to where it steps to another row. Returns how far that is,
// and whether it steps into this pixel's row.
float edgeEnd(ivec2 pixel, ivec2 along, ivec2 across, float here, float there, out bool inwards) {
    inwards = false;
    for (int i = 1; i <= EDGE_REACH; ++i) {
        float shift = 0.5 * (lumaAt(pixel + along * i) + lumaAt(pixel + along * i + across) - here - there);
        if (abs(shift) >= 0.25 * abs(there - here)) {
            inwards = shift * (there - here) > 0.0;
            return float(i) - 0.5;
        }
    }
    return float(EDGE_REACH);
}

// Takes a run of pixels between two steps for a straight edge, and mixes in the neighbour by the area that it cuts off.
vec4 smoothed(ivec2 pixel) {
    vec4 colour = colourAt(pixel);
    float here = lumaAt(pixel);
    vec4 sides = vec4(lumaAt(pixel - ivec2(1, 0)), lumaAt(pixel + ivec2(1, 0)), lumaAt(pixel - ivec2(0, 1)),
                      lumaAt(pixel + ivec2(0, 1)));
    vec4 contrasts = abs(sides - here);
    float contrast = max(max(contrasts.x, contrasts.y), max(contrasts.z, contrasts.w));
    if (contrast < max(0.04, 0.1 * here)) return colour;

    vec4 corners = vec4(lumaAt(pixel + ivec2(-1, -1)), lumaAt(pixel + ivec2(1, -1)), lumaAt(pixel + ivec2(-1, 1)),
                        lumaAt(pixel + ivec2(1, 1)));
    vec3 top = vec3(corners.x, sides.z, corners.y), bottom = vec3(corners.z, sides.w, corners.w);
    vec3 left = vec3(corners.x, sides.x, corners.z), right = vec3(corners.y, sides.y, corners.w);
    const vec3 WEIGHTS = vec3(1.0, 2.0, 1.0);
    bool level = dot(abs(top + bottom - 2.0 * vec3(sides.x, here, sides.y)), WEIGHTS)
              >= dot(abs(left + right - 2.0 * vec3(sides.z, here, sides.w)), WEIGHTS);

    vec2 pair = level ? sides.zw : sides.xy;
    bool second = abs(pair.y - here) > abs(pair.x - here);
    ivec2 along = level ? ivec2(1, 0) : ivec2(0, 1), across = along.yx * (second ? 1 : -1);
    float there = second ? pair.y : pair.x;
    bvec2 inwards;
    vec2 ends = vec2(edgeEnd(pixel, -along, across, here, there, inwards.x),
                     edgeEnd(pixel, along, across, here, there, inwards.y));
    bool cut = ends.x < ends.y ? inwards.x : inwards.y;
    float area = cut ? 0.5 - min(ends.x, ends.y) / (ends.x + ends.y) : 0.0;

    // A diagonal or a lone pixel has no run to measure, and differs from the mean around it.
    float apart = saturate(abs(dot(2.0 * sides + corners, vec4(1.0 / 12.0)) - here) / contrast);
    return mix(colour, colourAt(pixel + across), max(area, 0.6 * apart * apart));
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel * SUPERSAMPLING, imageSize(picture)))) return;
    vec4 colour = vec4(0.0);
    int taken = 0;
    do {
        ivec2 inner = pixel * SUPERSAMPLING + ivec2(taken % SUPERSAMPLING, taken / SUPERSAMPLING);
        colour += ANTI_ALIASING && DEBUG_VIEW == DEBUG_NONE ? smoothed(inner) : colourAt(inner);
    } while (++taken < SUPERSAMPLING * SUPERSAMPLING);
    colour /= float(taken);
#ifdef HDR
    imageStore(hdrImage, pixel, colour);
#else
    if (TRANSPARENT) colour = straight(colour);
    imageStore(outputImage, pixel, vec4(DEBUG_VIEW == DEBUG_NONE ? encodeSrgb(colour.rgb) : colour.rgb, colour.a));
#endif
}
