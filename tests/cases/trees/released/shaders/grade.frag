#version 460
layout(set = 1, binding = 3) uniform Grading { float contrast; } grading;
layout(location = 0) out vec4 colour;
void main() { colour = vec4(grading.contrast); }
