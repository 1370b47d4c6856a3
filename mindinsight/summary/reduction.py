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
    """Up to `limit` spread positions: the ends, and each stretch's NaN or else its greatest."""
    count = len(values)
    if count <= limit:
        return np.arange(count)
    inner = np.nan_to_num(values[1:-1], nan=np.inf)
    chosen = _first_extreme(np.maximum, inner, _even_starts(len(inner), limit - 2))
    return np.concatenate([[0], chosen + 1, [count - 1]])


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
    for is_kind in (np.isnan(values), values == np.inf, values == -np.inf):
        positions = np.flatnonzero(is_kind)
        following = np.searchsorted(positions, starts)
        found.append(positions[following[following < len(positions)]])
    return np.concatenate(found)


def _first_extreme(extreme: np.ufunc, values: Floats, starts: Integers) -> Integers:
    best = np.repeat(extreme.reduceat(values, starts), np.diff(starts, append=len(values)))
    positions = np.flatnonzero(values == best)
    first: Integers = positions[np.searchsorted(positions, starts)]
    return first
