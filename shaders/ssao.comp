// Screen-space ambient occlusion. It writes the fraction of ambient light that reaches each pixel.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "lib/surface.glsl"
#include "lib/targets.glsl"
#include "lib/view.glsl"
#include "ssao_ubo.glsl"

void main() {
    ivec2 pixel = camera.origin + ivec2(gl_GlobalInvocationID.xy);
    if (!inViewport(pixel)) return;
    float depth = texelFetch(depthImage, pixel, 0).r;
    if (depth == 0.0) return;

    vec3 offset = offsetAt(pixel, depth);
    vec3 face = unpackShape(texelFetch(shapeImage, pixel, 0).xy).face;
    // The kernel's rotation depends only on the pixel, never on the frame.
    ivec2 cell = pixel % OCCLUSION_PATTERN;
    float angle = 2.0 * PI * fract(float(cell.x * OCCLUSION_PATTERN + cell.y) * 0.4375);
    vec3 tangent = basisAround(face) * vec3(cos(angle), sin(angle), 0.0);
    mat3 basis = mat3(tangent, cross(face, tangent), face) * ssao.radius;

    float occluded = 0.0;
    for (int i = 0; i < SSAO_KERNEL_SIZE; ++i) {
        vec4 clip = camera.viewProj * vec4(offset + basis * ssao.kernel[i].xyz, 1.0);
        ivec2 other = camera.origin + ivec2(floor((clip.xy / clip.w * 0.5 + 0.5) * vec2(camera.size)));
        if (clip.w <= 0.0 || !inViewport(other) || other == pixel) continue;
        float otherDepth = texelFetch(depthImage, other, 0).r;
        if (otherDepth == 0.0) continue;
        // A sample occludes by the sine of its elevation above the surface. The bias covers the face normal's rounding.
        vec3 toOther = offsetAt(other, otherDepth) - offset;
        float separation = length(toOther);
        occluded += saturate((dot(toOther, face) / separation - 0.15) * 1.8) * saturate(2.0 - separation / ssao.radius);
    }
    imageStore(outputImage, pixel, vec4(1.0 - occluded / float(SSAO_KERNEL_SIZE)));
}
