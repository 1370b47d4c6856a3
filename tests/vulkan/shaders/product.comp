#version 460
layout(local_size_x = 64, local_size_x_id = 0) in;
layout(binding = 0) buffer Results { float results[]; };
const uint SIDE = 256;
void main() {
    uint row = gl_GlobalInvocationID.x / SIDE, column = gl_GlobalInvocationID.x % SIDE;
    float sum = 0;
    for (uint k = 0; k < SIDE; k++) {
        sum += results[row * SIDE + k] * results[(SIDE + k) * SIDE + column];
    }
    results[(2 * SIDE + row) * SIDE + column] = sum;
}
