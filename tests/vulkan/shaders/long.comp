#version 460
layout(local_size_x = 64, local_size_x_id = 0) in;
layout(binding = 0) buffer Results { float results[]; };
void main() {
    uint x = gl_GlobalInvocationID.x;
    for (uint i = 0; i < 32768; i++) {
        x = x * 1664525 + i;
    }
    results[gl_GlobalInvocationID.x] = x;
}
