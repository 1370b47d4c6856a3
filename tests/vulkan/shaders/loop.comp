#version 460
layout(local_size_x = 64, local_size_x_id = 0) in;
layout(binding = 0) buffer Results { float results[]; };
float halved(float x) {
    return x * 0.5 + 1;
}
void main() {
    uint id = gl_GlobalInvocationID.x;
    for (uint i = 0; i < id % 8; i++) {
        results[id] = halved(results[id]);
    }
    if (id % 2 == 0) {
        results[id] += 1;
    }
}
