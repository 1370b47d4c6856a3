#version 460
layout(vertices = 3) out;
void main() {
    if (gl_InvocationID == 0) gl_TessLevelInner[0] = 2;
    barrier();
}
