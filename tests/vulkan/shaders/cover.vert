#version 460
void main() {
    gl_Position = vec4(gl_VertexIndex == 1 ? 7 : -3, gl_VertexIndex == 2 ? 7 : -3, 0, 1);
}
