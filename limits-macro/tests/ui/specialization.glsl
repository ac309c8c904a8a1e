layout(constant_id = 0) const int KERNEL_SIZE = 16;
layout(binding = 0) uniform Kernel { vec4 samples[KERNEL_SIZE]; };
