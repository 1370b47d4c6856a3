#version 460
layout(location = 0) out vec4 colour;

vec2 squared(vec2 z) {
    return vec2(z.x * z.x - z.y * z.y, 2 * z.x * z.y);
}

void main() {
    vec2 c = gl_FragCoord.xy / 100 - vec2(2, 1.28), z = c;
    int rounds = 0;
    while (rounds < 200 && dot(z, z) < 4) {
        z = squared(z) + c;
        rounds++;
    }
    colour = vec4(0, 0, 0, 1);
    if (rounds < 200) {
        colour.rgb = 0.5 + 0.5 * cos(3 + 0.2 * (rounds - log2(log2(dot(z, z)))) + vec3(0, 0.6, 1));
    }
}
