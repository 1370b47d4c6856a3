"""A matrix multiplication through wgpu, which knows nothing of MindInsight. Writes the result."""

import sys

import numpy as np
from wgpu.utils.compute import compute_with_buffers

SIDE = 36
SHADER = f"""
@group(0) @binding(0) var<storage, read> a: array<f32>;
@group(0) @binding(1) var<storage, read> b: array<f32>;
@group(0) @binding(2) var<storage, read_write> c: array<f32>;

@compute @workgroup_size(8, 8)
fn main(@builtin(global_invocation_id) at: vec3<u32>) {{
    if (at.x >= {SIDE}u || at.y >= {SIDE}u) {{ return; }}
    var sum = 0.0;
    for (var k = 0u; k < {SIDE}u; k++) {{ sum += a[at.y * {SIDE}u + k] * b[k * {SIDE}u + at.x]; }}
    c[at.y * {SIDE}u + at.x] = sum;
}}
"""

if __name__ == "__main__":
    a, b = np.random.default_rng(0).integers(9, size=(2, SIDE, SIDE)).astype("f4")
    result = compute_with_buffers({0: a, 1: b}, {2: (SIDE * SIDE, "f")}, SHADER, n=(5, 5, 1))[2]
    assert np.array_equal(np.reshape(result, a.shape), a @ b)
    sys.stdout.buffer.write(result)
