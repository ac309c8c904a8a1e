#version 460

layout(local_size_x = 8, local_size_y_id = 0) in;
layout(push_constant) uniform Brush { vec4 ink; float speed; float reach; float fade; float low; float high; };
layout(binding = 0, rgba8) readonly uniform image2D source;
layout(binding = 1) buffer Sums { vec4 sums[]; };

void main() { sums[0] = imageLoad(source, ivec2(0)) * ink * high; }
