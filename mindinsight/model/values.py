"""The values of series other than scalars."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray

from mindinsight.model.series import Floats

Unbounded = Annotated[float, "unbounded"]
"""A figure of a result that may be infinite. In JSON it is then text."""


@dataclass(frozen=True)
class Statistics:
    """Figures of an array. `count` includes the non-finite elements; the others ignore them."""

    count: int
    nan: int
    positive_infinity: int
    negative_infinity: int
    min: float | None
    max: float | None
    mean: float | None

    @property
    def non_finite(self) -> int:
        return self.nan + self.positive_infinity + self.negative_infinity

    @property
    def peak(self) -> float:
        """The largest magnitude, or NaN if any element is not finite."""
        return math.nan if self.non_finite else max(abs(self.min or 0), abs(self.max or 0))


@dataclass(frozen=True, eq=False)
class Histogram:
    """Bucket `i` holds `count[i]` finite values between `left[i]` and `right[i]`."""

    left: Floats
    right: Floats
    count: Floats
    statistics: Statistics


@dataclass(frozen=True)
class Image:
    """An encoded picture, as the file holds it."""

    data: bytes
    width: int
    height: int

    @property
    def media_type(self) -> str:
        """Judged by content, and never a type in which a browser would run a script."""
        for start, name in ((b"\x89PNG", "png"), (b"\xff\xd8", "jpeg"), (b"GIF8", "gif")):
            if self.data.startswith(start):
                return f"image/{name}"
        return "application/octet-stream"


@dataclass(frozen=True, eq=False)
class Tensor:
    """An array and the type it was recorded with, which NumPy may lack (`bfloat16`)."""

    values: NDArray[Any]
    dtype: str


class Opaque(str):
    """The name of a Python object in a file, standing in for it."""

    __slots__ = ()


def finite_elements(array: NDArray[Any]) -> tuple[Floats, Statistics]:
    """The finite elements of an array, flat, and its figures."""
    with np.errstate(invalid="ignore", over="ignore"):
        values = np.asarray(array, dtype=np.float64).ravel()
        finite = np.isfinite(values)
        nan = positive = negative = 0
        if not finite.all():
            rest, values = values[~finite], values[finite]
            positive, negative = int((rest > 0).sum()), int((rest < 0).sum())
            nan = len(rest) - positive - negative
        if not len(values):
            return values, Statistics(array.size, nan, positive, negative, None, None, None)
        low, high, mean = float(values.min()), float(values.max()), values.sum() / len(values)
    return values, Statistics(array.size, nan, positive, negative, low, high, float(mean))


def statistics_of(array: NDArray[Any]) -> Statistics:
    """The figures of an array."""
    return finite_elements(array)[1]


def histogram_of(array: NDArray[Any], buckets: int = 64) -> Histogram:
    """Count an array into equal buckets between its extremes. A constant gets a single one."""
    values, statistics = finite_elements(array)
    low, high = statistics.min, statistics.max
    if low is None or high is None:
        return Histogram(np.empty(0), np.empty(0), np.empty(0), statistics)
    # Dividing first keeps the width finite even between -1e308 and 1e308.
    width = high / buckets - low / buckets
    if low + width == low:
        return Histogram(
            np.array([low]), np.array([high]), np.array([1.0 * len(values)]), statistics
        )
    index = np.minimum((values / width - low / width).astype(np.intp), buckets - 1)
    edges = (low / width + np.arange(buckets + 1)) * width
    edges[0], edges[-1] = low, high
    counts = np.bincount(index, minlength=buckets).astype(np.float64)
    return Histogram(edges[:-1], edges[1:], counts, statistics)
