// Tone-maps and anti-aliases the picture, resolves its supersamples and encodes it as sRGB.
// The HDR variant only anti-aliases and resolves.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "lib/math.glsl"
#include "lib/settings.glsl"
#include "lib/srgb.glsl"
#include "lib/targets.glsl"
#include "lib/tone_map.glsl"

// How far an edge is followed each way, in pixels.
const int MAX_EDGE_LENGTH = 14;

// For each channel, the fraction of a transparent background that shows through the scene.
layout(set = FILTER_SET, binding = FILTER_SOURCE_BINDING) uniform sampler2D matte;

#ifdef HDR
layout(set = FILTER_SET, binding = FILTER_TARGET_BINDING, rgba16f) uniform writeonly image2D hdrImage;

vec3 displayColour(vec4 light) { return light.rgb; }
#else
vec3 displayColour(vec4 light) { return DEBUG_VIEW == DEBUG_NONE ? toneMap(light) : light.rgb; }
#endif

ivec2 clampToPicture(ivec2 pixel) { return clamp(pixel, ivec2(0), imageSize(picture) - 1); }

vec4 lightAt(ivec2 pixel) { return min(imageLoad(picture, clampToPicture(pixel)), MAX_RADIANCE); }

vec3 matteAt(ivec2 pixel) {
    return TRANSPARENT ? min(texelFetch(matte, clampToPicture(pixel), 0).rgb, 1.0) : vec3(0.0);
}

// Returns the pixel with premultiplied alpha. A single alpha cannot express tinted glass, so alpha follows the darkest
// channel of the matte, and the rest is added as colour. The result is exact over a white background.
vec4 colourAt(ivec2 pixel) {
    vec3 transmittance = matteAt(pixel);
    float transparency = min(transmittance.r, min(transmittance.g, transmittance.b));
    return vec4(displayColour(lightAt(pixel)) + (transmittance - transparency), 1.0 - transparency);
}

// Clamping finds the same edges as tone mapping would, and halves the cost of the pass. A transparent background counts
// as darker than black, so that every silhouette is an edge.
float lumaAt(ivec2 pixel) {
    const vec3 LUMA = vec3(0.3, 0.55, 0.15);
    return sqrt(dot(min(lightAt(pixel).rgb, 1.0), LUMA)) - dot(matteAt(pixel), LUMA);
}

// Straight alpha cannot hold light without coverage, such as a glow, so alpha is raised as far as the colour needs.
vec4 unpremultiply(vec4 premultiplied) {
    float alpha = saturate(max(premultiplied.a, maxComponent(premultiplied.rgb)));
    return alpha > 0.5 / 255.0 ? vec4(premultiplied.rgb / alpha, alpha) : vec4(0.0);
}

// Follows the edge between `pixel` and `pixel + across` until it steps to another row, and returns that distance.
// `inwards` says whether the edge steps into this pixel's row.
float edgeEnd(ivec2 pixel, ivec2 along, ivec2 across, float here, float there, out bool inwards) {
    inwards = false;
    for (int i = 1; i <= MAX_EDGE_LENGTH; ++i) {
        float shift = 0.5 * (lumaAt(pixel + along * i) + lumaAt(pixel + along * i + across) - here - there);
        if (abs(shift) >= 0.25 * abs(there - here)) {
            inwards = shift * (there - here) > 0.0;
            return float(i) - 0.5;
        }
    }
    return float(MAX_EDGE_LENGTH);
}

// Morphological anti-aliasing. The run of pixels between two steps is taken as a straight edge, and the neighbour is
// mixed in by the area that the edge cuts off this pixel.
vec4 antiAliased(ivec2 pixel) {
    vec4 colour = colourAt(pixel);
    float here = lumaAt(pixel);
    vec4 sides = vec4(lumaAt(pixel - ivec2(1, 0)), lumaAt(pixel + ivec2(1, 0)), lumaAt(pixel - ivec2(0, 1)),
                      lumaAt(pixel + ivec2(0, 1)));
    vec4 contrasts = abs(sides - here);
    float contrast = max(max(contrasts.x, contrasts.y), max(contrasts.z, contrasts.w));
    if (contrast < max(0.04, 0.1 * here)) return colour;

    vec4 corners = vec4(lumaAt(pixel + ivec2(-1, -1)), lumaAt(pixel + ivec2(1, -1)), lumaAt(pixel + ivec2(-1, 1)),
                        lumaAt(pixel + ivec2(1, 1)));
    vec3 top = vec3(corners.x, sides.z, corners.y);
    vec3 bottom = vec3(corners.z, sides.w, corners.w);
    vec3 left = vec3(corners.x, sides.x, corners.z);
    vec3 right = vec3(corners.y, sides.y, corners.w);
    const vec3 WEIGHTS = vec3(1.0, 2.0, 1.0);
    bool horizontal = dot(abs(top + bottom - 2.0 * vec3(sides.x, here, sides.y)), WEIGHTS)
                   >= dot(abs(left + right - 2.0 * vec3(sides.z, here, sides.w)), WEIGHTS);

    vec2 pair = horizontal ? sides.zw : sides.xy;
    bool second = abs(pair.y - here) > abs(pair.x - here);
    ivec2 along = horizontal ? ivec2(1, 0) : ivec2(0, 1);
    ivec2 across = along.yx * (second ? 1 : -1);
    float there = second ? pair.y : pair.x;
    bvec2 inwards;
    vec2 ends = vec2(edgeEnd(pixel, -along, across, here, there, inwards.x),
                     edgeEnd(pixel, along, across, here, there, inwards.y));
    bool cut = ends.x < ends.y ? inwards.x : inwards.y;
    float area = cut ? 0.5 - min(ends.x, ends.y) / (ends.x + ends.y) : 0.0;

    // A diagonal or a lone pixel has no run to measure, so it is blended by its difference from its neighbours' mean.
    float subpixel = saturate(abs(dot(2.0 * sides + corners, vec4(1.0 / 12.0)) - here) / contrast);
    return mix(colour, colourAt(pixel + across), max(area, 0.6 * subpixel * subpixel));
}

void main() {
    ivec2 pixel = ivec2(gl_GlobalInvocationID.xy);
    if (any(greaterThanEqual(pixel * SUPERSAMPLING, imageSize(picture)))) return;
    vec4 colour = vec4(0.0);
    int count = 0;
    do {
        ivec2 supersample = pixel * SUPERSAMPLING + ivec2(count % SUPERSAMPLING, count / SUPERSAMPLING);
        colour += ANTI_ALIASING && DEBUG_VIEW == DEBUG_NONE ? antiAliased(supersample) : colourAt(supersample);
    } while (++count < SUPERSAMPLING * SUPERSAMPLING);
    colour /= float(count);
#ifdef HDR
    imageStore(hdrImage, pixel, colour);
#else
    if (TRANSPARENT) colour = unpremultiply(colour);
    imageStore(outputImage, pixel, vec4(DEBUG_VIEW == DEBUG_NONE ? encodeSrgb(colour.rgb) : colour.rgb, colour.a));
#endif
}
