"""A tensor that has the statistics which a dump recorded. It is the same on every machine."""

from __future__ import annotations

import math
import zlib

import numpy as np

from mindinsight.core.errors import FormatError
from mindinsight.formats.dumps.arrays import numpy_type
from mindinsight.model.dump import Figures, Value
from mindinsight.model.series import Array

# A larger tensor repeats these. It is a prime, so that no two rows are alike.
_MOST_DRAWN = 1_048_573


def generated(value: Value) -> Array:
    dtype, figures = numpy_type(value.dtype), value.figures
    if not value.size:
        return np.empty(value.shape, dtype)
    if figures is None or (figures.is_finite and None in (figures.min, figures.max)):
        raise FormatError("the dump has neither the elements of a tensor nor its range")
    low, high = sorted((figures.min or 0, figures.max or 0))
    # Unlike that of default_rng, this stream does not change with NumPy's release.
    random = np.random.RandomState(zlib.crc32(ascii((value.shape, low, high)).encode()))
    count = min(value.size, _MOST_DRAWN)
    if value.is_float:
        drawn = _floats(random, count, low, high, figures, value.size)
    elif value.dtype == "bool":
        # With as many that are true, what a mask selects keeps its shape.
        drawn = random.permutation(count) < round(count * (figures.mean or (low + high) / 2))
    else:
        drawn = np.floor(random.uniform(low, high + 1, count)).clip(low, high)
    with np.errstate(all="ignore"):
        return np.resize(drawn.astype(dtype), value.shape)


def _floats(
    random: np.random.RandomState, count: int, low: float, high: float, figures: Figures, size: int
) -> Array:
    """A beta distribution has the range, the mean and the norm. Both extremes are among them."""
    width, a, b = high - low, 1.0, 1.0
    if width and figures.mean is not None and figures.norm is not None:
        mean = min(max((figures.mean - low) / width, 1e-6), 1 - 1e-6)
        variance = (figures.norm / width) ** 2 / size - (figures.mean / width) ** 2
        weight = max(mean * (1 - mean) / max(variance, 1e-9) - 1, 1e-3)
        a, b = mean * weight, (1 - mean) * weight
    drawn: Array = low + width * random.beta(a, b, count)
    places = random.permutation(count)
    drawn[places[-2:]] = [low, high][:count]
    odd = (
        (math.nan, figures.nan),
        (math.inf, figures.positive_infinity),
        (-math.inf, figures.negative_infinity),
    )
    for number, amount in odd:
        taken, places = np.split(places, [math.ceil(abs(amount) * count / size)])
        drawn[taken] = number
    return drawn
