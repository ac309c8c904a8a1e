// Every type of descriptor, under names that Rust or the generated code has uses for.
#version 460
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_ray_query : require

layout(constant_id = 0) const double self = -1.5;
layout(constant_id = 1) const int fooBar = 2;
layout(constant_id = 2) const uint foo_bar = 3;
struct Option { vec3 Some; };
layout(push_constant) uniform Self { layout(offset = 16) uint crate; };
layout(binding = 0) uniform Default { Option fn[2]; mat3 loop; } match;
layout(binding = 1) buffer Vec { vec4 data; } set[fooBar];
layout(binding = 2) uniform texture2D textures[];
layout(binding = 3) uniform sampler fixedSampler;
layout(binding = 4) uniform samplerBuffer take;
layout(binding = 5, r32ui) uniform uimageBuffer vk;
layout(binding = 6) uniform accelerationStructureEXT support;
layout(binding = 7) writeonly uniform image3D _;
layout(binding = 8) uniform isampler2DMSArray async;

void main() {
    rayQueryEXT query;
    rayQueryInitializeEXT(query, support, 0, 255, match.fn[1].Some, 0.0, match.loop[0], 1.0);
    set[0].data = textureLod(sampler2D(textures[crate], fixedSampler), vec2(self), foo_bar) + texelFetch(take, 0);
    imageStore(vk, 0, uvec4(texelFetch(async, ivec3(0), 0)));
    imageStore(_, ivec3(0), vec4(0));
}
