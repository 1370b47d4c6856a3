#version 460
layout(local_size_x = 64, local_size_x_id = 0) in;
layout(binding = 0) buffer Results { float results[]; };
void main() {
    uint id = gl_GlobalInvocationID.x;
    if (id % 8 >= 2) {
        return;
    }
    results[id] = exp(id * 0.01) * sin(id) + cos(id);
}
