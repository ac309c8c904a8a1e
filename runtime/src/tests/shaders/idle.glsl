// Changes nothing.
#include <shaderpact/surface.glsl>

void displace(inout Vertex vertex) {}

void surface(inout Surface surface) {}
