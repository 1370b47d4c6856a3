"""How far two tensors are apart, as far as their figures tell."""

from __future__ import annotations

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from mindinsight.accuracy.comparison.results import Basis, Metrics
from mindinsight.accuracy.floats import step_of
from mindinsight.core.errors import FormatError
from mindinsight.formats.dumps.arrays import numpy_type
from mindinsight.model.dump import Figures, Value

SINGLE = 2.0**-24
"""The most that rounding to float32 changes a number, relative to it."""

_NO_FIGURES = Figures()
# The mean square of a sketch's weights.
_SKETCH_POWER = 13 / 36


class Distance(NamedTuple):
    """`error` is relative, and infinite if the shapes or the non-finite values differ.

    `largest` is the greatest difference of an element, or a guess. `blur` is the error that the
    measuring itself may have added.
    """

    basis: Basis
    error: float
    largest: float = math.inf
    blur: float = 0
    metrics: Metrics | None = None
    axes: tuple[int, ...] | None = None


@lru_cache(64)
def unit_of(dtype: str) -> float:
    """The most that rounding to a type changes a number, relative to it."""
    try:
        return step_of(numpy_type(dtype)) / 2
    except (FormatError, ValueError):
        return 0


def figures_in(value: Value) -> Figures:
    return value.figures or _NO_FIGURES


def spread_of(value: Value) -> float:
    """The root of the mean square, or a guess. 0 if nothing is known."""
    own = figures_in(value)
    return (own.peak or 0) / 3 if own.norm is None else own.norm / math.sqrt(value.size or 1)


def oddities(own: Figures) -> tuple[bool, ...]:
    """With a NaN, msprobe does not tell of infinities."""
    return (True,) if own.nan else (bool(own.positive_infinity), bool(own.negative_infinity))


def rough_error(target: Value, golden: Value) -> float | None:
    """From the figures that do not depend on the order of the elements."""
    ours, theirs = figures_in(target), figures_in(golden)
    if target.figures and golden.figures and oddities(ours) != oddities(theirs):
        return math.inf
    peak, spread = theirs.peak or ours.peak, spread_of(golden) or spread_of(target)
    triples = (
        (ours.max, theirs.max, peak),
        (ours.min, theirs.min, peak),
        (ours.mean, theirs.mean, spread),
        (ours.norm, theirs.norm, theirs.norm or ours.norm),
    )
    errors = [
        abs(a - b) / (scale or 1) for a, b, scale in triples if a is not None and b is not None
    ]
    return max(errors, default=None if ours.is_finite else 0)


def are_identical(target: Value, golden: Value) -> bool:
    """The two must be of one format."""
    has_checksum = figures_in(target).checksum is not None
    return has_checksum and (target.dtype, target.figures) == (golden.dtype, golden.figures)


def estimated(target: Value, golden: Value, has_one_format: bool) -> Distance:
    """The two have as many elements."""
    ours, theirs, rough = figures_in(target), figures_in(golden), rough_error(target, golden)
    has_checksums = has_one_format and None not in (ours.checksum, theirs.checksum)
    if rough is None:
        if has_checksums and target.dtype == golden.dtype:
            return Distance("checksum", 0 if ours.checksum == theirs.checksum else math.inf)
        return Distance("none", 0) if target.size else Distance("statistics", 0)
    peak = max(ours.peak or 0, theirs.peak or 0)
    if has_checksums and not golden.is_float and target.dtype == golden.dtype:
        rough = max(rough, (ours.checksum != theirs.checksum) / math.sqrt(golden.size or 1))
    if ours.sketch and theirs.sketch and (norm := theirs.norm or ours.norm):
        gap = float(np.hypot.reduce(np.subtract(ours.sketch, theirs.sketch)))
        error = max(gap / math.sqrt(_SKETCH_POWER) / norm, rough / 2)
        # With other shapes the elements may be in another order, which the sketch cannot see past.
        if _axes(target) == _axes(golden) or error < max(10 * rough, 0.1):
            return Distance("sketch", error, min(error * norm, 2 * peak), 16 * SINGLE)
    blur = SINGLE * (16 + math.sqrt(golden.size) / 8)
    return Distance("statistics", rough, rough * peak if math.isfinite(rough) else rough, blur)


def _axes(value: Value) -> list[int]:
    return [size for size in value.shape if size != 1]
