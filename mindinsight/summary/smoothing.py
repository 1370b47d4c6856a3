"""Exponential smoothing."""

from __future__ import annotations

import math

import numpy as np

from mindinsight.model.series import Floats

# Within a block the weights grow by this factor. A value two blocks back has then shrunk by as
# much, which is nothing even beside the range of float32.
_BLOCK_GROWTH = 1e100


def smoothed(values: Floats, weight: float) -> Floats:
    """Each value's mean with those before it, weighted `weight ** age`.

    The weights are normalised, so the start is not dragged towards zero, and a series agrees
    with any longer one that begins like it. Non-finite values stay, and affect no others.
    """
    finite = np.isfinite(values)
    if weight <= 0 or not finite.any():
        return values
    if not finite.all():
        result = values.copy()
        result[finite] = smoothed(values[finite], weight)
        return result
    # Measuring from the first value keeps a constant series exactly constant.
    origin, count = values[0], len(values)
    length = min(max(int(math.log(_BLOCK_GROWTH) / -math.log(weight)), 1), count)
    decay = weight ** np.arange(length)
    blocks = np.zeros((-(-count // length), length))
    with np.errstate(over="ignore", invalid="ignore"):
        np.subtract(values, origin, out=blocks.reshape(-1)[:count])
        blocks /= decay
        np.cumsum(blocks, axis=1, out=blocks)
        blocks[1:] += blocks[:-1, -1:] * (decay[-1] * weight)
        blocks[0] *= decay / np.cumsum(decay)
        blocks[1:] *= decay * (1 - weight)
        means: Floats = blocks.reshape(-1)[:count] + origin
    return means
