// wgpu takes other languages as SPIR-V, and knows their constants by id.
#version 450

layout(local_size_x = 1) in;
layout(constant_id = 3) const uint ADDED = 1;
layout(push_constant) uniform Pushed { uvec3 pushed; };
layout(binding = 0) uniform Given { uvec3 given; };
layout(binding = 1, r32ui) writeonly uniform uimage2D results;

void main() { imageStore(results, ivec2(0), uvec4(given.z + pushed.z + ADDED)); }
