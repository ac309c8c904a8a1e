// Morphs and skins one mesh. It runs once for each change of pose, and every later pass draws its output.
#version 460
#extension GL_GOOGLE_include_directive : require
#include "deform_blocks.glsl"
#include "lib/math.glsl"

layout(local_size_x = 64) in;

vec4 unpackVector(uvec2 words) { return vec4(unpackSnorm2x16(words.x), unpackSnorm2x16(words.y)); }

uvec2 packVector(vec3 direction, float w) {
    vec3 unit = normalizeOr(direction, vec3(0.0));
    return uvec2(packSnorm2x16(unit.xy), packSnorm2x16(vec2(unit.z, w)));
}

// Binary-searches a sparse morph target for the last offset whose vertex is at most `vertex`.
// The caller must still check that the offset belongs to this vertex.
uint findOffset(uint first, uint count, uint vertex) {
    if (count == pose.vertexCount) return first + vertex;
    while (count > 1u) {
        uint lower = count / 2u;
        if (offsets[first + lower].vertex <= vertex) first += lower;
        count -= lower;
    }
    return first;
}

void poseVertex(uint vertex) {
    vec3 position = rest[vertex].position;
    vec3 normal = unpackVector(rest[vertex].frame.normal).xyz;
    vec4 tangent = unpackVector(rest[vertex].frame.tangent);

    for (uint target = 0u; target < min(pose.targetCount, uint(MAX_MORPH_TARGETS)); ++target) {
        uint row = target / 4u;
        uint column = target % 4u;
        uint found = findOffset(pose.firstOffsets[row][column], pose.offsetCounts[row][column], vertex);
        MorphOffset offset = offsets[found];
        float weight = offset.vertex == vertex ? pose.weights[row][column] : 0.0;
        position += weight * offset.position;
        normal += weight * MORPH_FRAME_RANGE * unpackVector(offset.frame.normal).xyz;
        tangent.xyz += weight * MORPH_FRAME_RANGE * unpackVector(offset.frame.tangent).xyz;
    }

    if (pose.influenceSets > 0u) {
        mat4 skin = mat4(0.0);
        for (uint set = 0u; set < pose.influenceSets; ++set) {
            InfluenceRecord influence = influences[set * pose.vertexCount + vertex];
            for (int i = 0; i < influence.weights.length(); ++i) {
                if (influence.weights[i] > 0.0) skin += influence.weights[i] * joints[influence.joints[i]];
            }
        }
        position = (skin * vec4(position, 1.0)).xyz;
        normal = normalMatrix(mat3(skin)) * normal;
        bool mirrored = determinant(mat3(skin)) < 0.0;
        tangent = vec4(mat3(skin) * tangent.xyz, mirrored ? -tangent.w : tangent.w);
        // These triangles will be rasterized as back faces, and the fragment stage will flip their frames back.
        if (mirrored && pose.mixedHandedness != 0u) {
            normal = -normal;
            tangent = -tangent;
        }
    }

    posedPositions[vertex] = VertexPosition(float[](position.x, position.y, position.z));
    posedFrames[vertex] = VertexFrame(packVector(normal, 0.0), packVector(tangent.xyz, tangent.w));
}

void main() {
    // A dispatch may have fewer threads than a large mesh has vertices.
    uint threads = gl_NumWorkGroups.x * gl_WorkGroupSize.x;
    for (uint vertex = gl_GlobalInvocationID.x; vertex < pose.vertexCount; vertex += threads) poseVertex(vertex);
}
