const int VIEW_SET = 1;
layout(set = VIEW_SET, binding = 0) uniform View { mat4 toClip; };
