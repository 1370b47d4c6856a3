"""Choosing the few points that draw the same picture as all of them."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mindinsight.model.series import Floats, Integers


def per_pixel(
    x: NDArray[Any],
    columns: Sequence[Floats],
    low: float,
    high: float,
    pixels: int,
    is_log: bool = False,
) -> Integers:
    """The positions to draw for `low <= x <= high`, where `x` rises.

    They are each pixel's extremes and non-finite values, the first and last point, and a
    neighbour on either side so that the line reaches the edges.
    """
    start = int(np.searchsorted(x, low, "left"))
    stop = int(np.searchsorted(x, high, "right"))
    keep = np.zeros(len(x), bool)
    keep[max(start - 1, 0) : start + 1] = keep[max(stop - 1, 0) : stop + 1] = True
    if stop - start <= 2 * pixels:
        keep[start:stop] = True
    else:
        edges = low + (high - low) / pixels * np.arange(pixels)
        if is_log and x[stop - 1] > 0:
            edges = np.geomspace(max(low, x[np.searchsorted(x, 0, "right")]), high, pixels + 1)[:-1]
        if x.dtype.kind == "i":  # Searching for floats would first convert all of x.
            edges = np.ceil(np.clip(edges, x[start], x[stop - 1])).astype(np.int64)
        starts = np.searchsorted(x[start:stop], edges)
        starts[0] = 0
        starts = starts[np.diff(starts, append=stop - start) > 0]
        for column in columns:
            keep[start + _extremes(column[start:stop], starts)] = True
    return np.flatnonzero(keep)


def at_most(values: Floats, limit: int) -> Integers:
    """Up to `limit` positions that keep the first, the last, the extremes and non-finite values."""
    count = len(values)
    if count <= limit:
        return np.arange(count)
    buckets = max((limit - 2) // 2, 1)
    while True:
        wanted = np.concatenate([[count - 1, 0], _extremes(values, _even_starts(count, buckets))])
        kept: Integers = np.unique(wanted)
        if len(kept) <= limit:
            return kept
        if buckets == 1:
            return np.array(sorted(list(dict.fromkeys(wanted.tolist()))[:limit]))
        buckets = max(buckets * 3 // 4, 1)


def peaks(values: Floats, limit: int) -> Integers:
    """Up to `limit` spread positions: the ends, and each stretch's greatest value and first NaN.

    A stretch needs both, since the greatest value often comes just before the first NaN.
    """
    count = len(values)
    if count <= limit:
        return np.arange(count)
    inner = values[1:-1]
    for stretches in range(limit - 2, 0, -1):
        starts = _even_starts(len(inner), stretches)
        greatest = _first_extreme(np.maximum, np.nan_to_num(inner, nan=-np.inf), starts)
        chosen = np.union1d(greatest, _first_from(np.isnan(inner), starts))
        if len(chosen) <= limit - 2:
            break
    return np.concatenate([[0], chosen[: limit - 2] + 1, [count - 1]])


def _even_starts(count: int, buckets: int) -> Integers:
    return np.arange(buckets) * count // buckets


def _extremes(values: Floats, starts: Integers) -> Integers:
    """For each bucket the greatest and least finite value, and the first of each other kind."""
    finite = np.isfinite(values)
    if finite.all():
        return np.concatenate([_first_extreme(f, values, starts) for f in (np.maximum, np.minimum)])
    found = [
        _first_extreme(np.maximum, np.where(finite, values, -np.inf), starts),
        _first_extreme(np.minimum, np.where(finite, values, np.inf), starts),
    ]
    kinds = (np.isnan(values), values == np.inf, values == -np.inf)
    return np.concatenate(found + [_first_from(is_kind, starts) for is_kind in kinds])


def _first_from(is_wanted: NDArray[np.bool_], starts: Integers) -> Integers:
    """For each start, the first wanted position from there on, if there is one."""
    positions = np.flatnonzero(is_wanted)
    following = np.searchsorted(positions, starts)
    first: Integers = positions[following[following < len(positions)]]
    return first


def _first_extreme(extreme: np.ufunc, values: Floats, starts: Integers) -> Integers:
    best = np.repeat(extreme.reduceat(values, starts), np.diff(starts, append=len(values)))
    return _first_from(values == best, starts)
