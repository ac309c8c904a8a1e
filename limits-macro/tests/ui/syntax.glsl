struct Light {
    vec3 position
    float range;
};
layout(binding = 0) uniform Lights { Light lights[4]; };
