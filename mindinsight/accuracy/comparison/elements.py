"""How far two tensors are apart, from their elements."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice, zip_longest
from typing import Any

import numpy as np

from mindinsight.accuracy.comparison.estimates import Distance
from mindinsight.accuracy.comparison.results import Metrics
from mindinsight.accuracy.floats import limits_of_type
from mindinsight.formats.dumps.arrays import numpy_type
from mindinsight.model.series import Array

try:
    from mindinsight.formats.dumps._figures import gaps_of
except ImportError:
    gaps_of = None  # type: ignore[assignment]

# So many elements of both tensors, and of what is made from them, fit the processor's cache.
_BLOCK = 1 << 15
_MOST_ORDERS, _SAMPLE = 24, 256


@dataclass
class _Sums:
    count: int = 0
    product: float = 0
    target: float = 0
    golden: float = 0
    gap: float = 0
    changed: int = 0
    within_one: int = 0
    within_five: int = 0
    ulps: float = 0
    max_absolute: float = 0
    max_relative: float = 0
    max_ulps: float = 0
    has_odd_mismatch: bool = False

    def add_quickly(self, target: Array, golden: Array, coarse: Any) -> int:
        """Of float32. Gives how many elements it took, which is none if one is not finite."""
        if gaps_of is None:
            return 0
        pieces = np.ascontiguousarray(target), np.ascontiguousarray(golden)
        count, product, ours, theirs, gap, ulps, absolute, relative, max_ulps, one, five = gaps_of(
            pieces[0], pieces[1], float(coarse.smallest_normal)
        )
        if not math.isfinite(ours + theirs):
            return 0
        self.count += count
        self.product += product
        self.target += ours
        self.golden += theirs
        self.gap += gap
        self.within_one += one
        self.within_five += five
        self.ulps += ulps / float(coarse.eps)
        self.max_absolute = max(self.max_absolute, absolute)
        self.max_relative = max(self.max_relative, relative)
        self.max_ulps = max(self.max_ulps, max_ulps / float(coarse.eps))
        return count

    def add(self, target: Array, golden: Array, coarse: Any) -> None:
        difference = np.abs(target - golden)
        largest = float(difference.max())
        if not math.isfinite(largest):
            is_finite = np.isfinite(target) & np.isfinite(golden)
            odd = target[~is_finite], golden[~is_finite]
            self.has_odd_mismatch |= not np.array_equal(*odd, equal_nan=True)
            target, golden = np.where(is_finite, target, 0), np.where(is_finite, golden, 0)
            largest = float((difference := np.abs(target - golden)).max())
        self.count += len(golden)
        self.product += float(target @ golden)
        self.target += float(target @ target)
        self.golden += float(golden @ golden)
        self.gap += float(difference @ difference)
        self.max_absolute = max(self.max_absolute, largest)
        size = np.abs(golden)
        if coarse is None:
            self.changed += int(np.count_nonzero(difference))
        else:
            ulps = difference / _power_below(np.maximum(size, np.abs(target)), coarse)
            self.ulps += float(ulps.sum()) / float(coarse.eps)
            self.max_ulps = max(self.max_ulps, float(ulps.max()) / float(coarse.eps))
        if not size.all():  # msprobe moves a zero by the type's epsilon.
            size[size == 0] = np.finfo(size.dtype).eps
        relative = np.divide(difference, size, out=size)
        self.max_relative = max(self.max_relative, float(relative.max()))
        self.within_one += int(np.count_nonzero(relative < 0.001))
        self.within_five += int(np.count_nonzero(relative < 0.005))


def _power_below(sizes: Array, coarse: Any) -> Array:
    """The power of two at or below each. Below the least normal number, the steps stay the same."""
    bits = sizes.view(f"u{sizes.itemsize}")
    bits &= np.array(np.inf, sizes.dtype).view(bits.dtype)
    return np.maximum(sizes, float(coarse.smallest_normal), out=sizes)


def measured(
    target: Iterable[Array], golden: Iterable[Array], coarser: str | None, peak: float
) -> Distance:
    """Both come in equal pieces. `coarser` is None unless they are floats."""
    coarse = limits_of_type(numpy_type(coarser)) if coarser else None
    sums = _Sums()
    # Squares must neither overflow nor vanish.
    is_plain = coarser is not None and (peak == 0 or 1e-12 < peak < 1e15)
    with np.errstate(all="ignore"):
        for pieces in zip_longest(target, golden):  # Each is checked once it has ended.
            is_single = is_plain and all(piece.itemsize <= 4 for piece in pieces)
            wide = np.float32 if is_single else np.float64
            ours, theirs = (_real(piece).astype(wide, copy=False) for piece in _alike(*pieces))
            done = sums.add_quickly(ours, theirs, coarse) if is_single else 0
            for at in range(done, len(theirs), _BLOCK):
                sums.add(ours[at : at + _BLOCK], theirs[at : at + _BLOCK], coarse)
    return _distance(sums, coarse is not None)


def _alike(one: Array, other: Array) -> tuple[Array, Array]:
    is_complex = "c" in (one.dtype.kind, other.dtype.kind)
    return (one.astype(complex), other.astype(complex)) if is_complex else (one, other)


def _real(piece: Array) -> Array:
    return piece.view(np.float64) if piece.dtype.kind == "c" else piece


def _distance(sums: _Sums, is_float: bool) -> Distance:
    ours, theirs, gap, count = *map(math.sqrt, (sums.target, sums.golden, sums.gap)), sums.count
    error = gap / (theirs or ours) if gap else 0
    # An index that is off by one is as wrong as any other.
    error = max(error, math.sqrt(sums.changed / count))
    metrics = Metrics(
        min(sums.product / ours / theirs, 1) if ours and theirs else None if gap else 1,
        gap,
        sums.max_absolute,
        sums.max_relative,
        sums.within_one / count,
        sums.within_five / count,
        sums.ulps / count if is_float else None,
        sums.max_ulps if is_float else None,
    )
    if sums.has_odd_mismatch or math.isnan(error):
        return Distance("elements", math.inf)
    return Distance("elements", error, sums.max_absolute, metrics=metrics)


def best_order(target: Array, golden: Array) -> tuple[int, ...] | None:
    """The order of the target's axes in which a sample agrees best. None is row by row."""
    places = np.random.default_rng(0).integers(golden.size, size=_SAMPLE)

    def sample(array: Array) -> Array:
        taken = array[np.unravel_index(places, array.shape)]
        return np.asarray(np.nan_to_num(np.abs(taken.astype(complex))))

    def gap(order: tuple[int, ...] | None) -> float:
        own = target if order is None else target.transpose(order)
        return float(np.abs(sample(own) - wanted).sum())

    if target.ndim < 2 or target.ndim != golden.ndim:
        return None
    with np.errstate(all="ignore"):
        wanted, orders = sample(golden), islice(_orders(target.shape, golden.shape), _MOST_ORDERS)
        return min([None, *orders], key=gap)


def _orders(
    shape: tuple[int, ...], wanted: tuple[int, ...], taken: tuple[int, ...] = ()
) -> Iterator[tuple[int, ...]]:
    if len(taken) == len(wanted):
        yield taken
    elif taken or sorted(shape) == sorted(wanted):
        for axis, size in enumerate(shape):
            if axis not in taken and size == wanted[len(taken)]:
                yield from _orders(shape, wanted, (*taken, axis))
