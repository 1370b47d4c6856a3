#version 460
layout(location = 0) out vec4 colour;
void main() {
    colour = vec4(dFdx(gl_FragCoord.x * gl_FragCoord.y), gl_FragCoord.y / 3, 0, 1);
    if (int(gl_FragCoord.x) % 2 == 0) {
        colour.z = sin(gl_FragCoord.x);
    }
    if (gl_FragCoord.y > 24) {
        discard;
    }
}
