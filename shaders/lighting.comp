// Shades each pixel of the G-buffer once.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "lib/shading.glsl"
#include "lib/targets.glsl"
#include "ssao_ubo.glsl"

// The cascades again, read without comparing.
layout(set = CAMERA_SET, binding = CASCADE_DEPTH_BINDING) uniform sampler2DArray cascadeDepth;

// Blurs ambient occlusion over one whole pattern of kernel rotations, leaving out pixels on other surfaces.
float occlusionAround(ivec2 pixel, vec3 offset, vec3 face) {
    float sum = imageLoad(outputImage, pixel).r * 1e-3;
    float weights = 1e-3;
    // For a point p in clip space, dot(plane, p) / dot(scale, p) is its height above the surface, in fifths of the SSAO
    // radius.
    vec4 plane = vec4(face, -dot(offset, face)) / (0.2 * ssao.radius) * camera.inverseViewProj;
    vec4 scale = transpose(camera.inverseViewProj)[3];
    for (int i = 0; i < OCCLUSION_PATTERN * OCCLUSION_PATTERN; ++i) {
        ivec2 other = pixel + ivec2(i % OCCLUSION_PATTERN, i / OCCLUSION_PATTERN) - OCCLUSION_PATTERN / 2;
        other = clamp(other, camera.origin, camera.origin + camera.size - 1);
        vec4 there = vec4(viewportUv(other) * 2.0 - 1.0, texelFetch(depthImage, other, 0).r, 1.0);
        // This selects and does not branch, so that all the loads can be in flight at once.
        float weight = there.z > 0.0 ? saturate(1.0 - abs(dot(plane, there) / dot(scale, there))) : 0.0;
        sum += imageLoad(outputImage, other).r * weight;
        weights += weight;
    }
    return sum / weights;
}

const vec3 MAGENTA = vec3(1.0, 0.0, 1.0);

bool hasCascades() { return isValid(SHADOW_MAP_VALID_CASCADES) && frame.sun >= 0; }

vec3 rawDepth(vec3 offset) {
    if (!hasCascades()) return MAGENTA;
    int cascade = cascadeAt(viewDepth(offset));
    if (cascade >= SHADOW_CASCADE_COUNT || viewDepth(offset) < frame.cascadeStart) return vec3(0.0);
    Taps taps = tapsAt(SHADOW_CASCADE_MATRIX_BASE + cascade, offset, vec3(0.0));
    if (!hasTile(taps)) return vec3(0.0);
    return textureLod(cascadeDepth, vec3(taps.centre, taps.layerAndDepth.x), 0.0).rrr;
}

vec3 cascadeColour(int cascade) {
    if (cascade >= SHADOW_CASCADE_COUNT) return vec3(0.5);
    return 0.1 + 0.9 * vec3(cascade == 0 || cascade == 3, cascade == 1 || cascade == 3, cascade == 2);
}

vec3 cascadeTint(float depth) {
    int cascade = hasCascades() ? cascadeAt(depth) : SHADOW_CASCADE_COUNT;
    float blend = cascade < SHADOW_CASCADE_COUNT ? cascadeBlend(cascade, depth) : 0.0;
    return mix(cascadeColour(cascade), cascadeColour(cascade + 1), blend);
}

vec3 debugBackground() {
    if (DEBUG_VIEW == DEBUG_RAW_DEPTH) return hasCascades() ? vec3(0.0) : MAGENTA;
    return vec3(DEBUG_VIEW == DEBUG_SHADOW_VISIBILITY || DEBUG_VIEW == DEBUG_SSAO);
}

vec4 background(ivec2 pixel) {
    if (DEBUG_VIEW != DEBUG_NONE) return vec4(debugBackground(), 1.0);
    if (cameraHas(CAMERA_FLAT_BACKGROUND)) {
        return vec4(min(camera.background, 1.0), pictureAlpha(camera.background, true));
    }
    vec3 light = min(environmentBackground(-towardEye(offsetAt(pixel, 1.0))), MAX_RADIANCE);
    return vec4(light, pictureAlpha(light, false));
}

vec4 foreground(ivec2 pixel, float depth) {
    Fragment fragment = unpackShape(texelFetch(shapeImage, pixel, 0).xy);
    if (USER_SURFACES && (meshes[fragment.mesh].flags & MESH_USER_SHADER) != 0u) {
        unpackEmissiveTexels(texelFetch(texelImage, pixel, 0).xy, fragment);
    } else if ((meshes[fragment.mesh].flags & MESH_TEXTURED) != 0u) {
        unpackTexels(texelFetch(texelImage, pixel, 0).xy, fragment);
    }
    if (LAYERS && (meshes[fragment.mesh].flags & MESH_LAYERED) != 0u) {
        fragment.layers = unpackLayers(texelFetch(layerImage, pixel, 0));
    }
    vec3 offset = offsetAt(pixel, depth);
    float occlusion = SSAO ? occlusionAround(pixel, offset, fragment.face) : 1.0;
    Shaded shaded = shade(fragment, offset, pixel, occlusion);
    switch (DEBUG_VIEW) {
        case DEBUG_RAW_DEPTH: return vec4(rawDepth(offset), 1.0);
        case DEBUG_CASCADES: return vec4(cascadeTint(viewDepth(offset)) * mix(0.5, 1.0, shaded.minVisibility), 1.0);
        case DEBUG_SHADOW_VISIBILITY: return vec4(shaded.minVisibility);
        case DEBUG_NORMALS: return vec4(fragment.normal * 0.5 + 0.5, 1.0);
        case DEBUG_SSAO: return vec4(occlusion);
        default: return shaded.light;
    }
}

void main() {
    ivec2 pixel = camera.origin + ivec2(gl_GlobalInvocationID.xy);
    if (!inViewport(pixel)) return;
    float depth = texelFetch(depthImage, pixel, 0).r;
    if (depth > 0.0) {
        imageStore(picture, pixel, MATTE ? vec4(0.0) : foreground(pixel, depth));
    } else if (!cameraHas(CAMERA_OVERLAY)) {
        imageStore(picture, pixel, background(pixel));
    }
}
