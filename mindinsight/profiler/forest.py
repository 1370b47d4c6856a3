"""Slices as trees. Each has the number of its parent, which is lower than its own, or NONE.

Every function here follows all pointers at once, and doubles its stride as it goes.
"""

from __future__ import annotations

import math

import numpy as np

from mindinsight.model.series import Array
from mindinsight.model.trace import NONE


def parents(start: Array, end: Array) -> Array:
    """Of one thread's slices, which are sorted by their starts with the longer first.

    A parent need only cover its child's middle, since profilers round times.
    """
    parent = np.arange(-1, len(start) - 1, dtype=np.int32)
    middle = start + (end - start) // 2
    active = np.flatnonzero(end[:-1] <= middle[1:]).astype(np.int32) + 1
    while len(active):
        parent[active] = parent[parent[active]]
        active = active[parent[active] != NONE]
        active = active[end[parent[active]] <= middle[active]]
    return parent


def nearest(parent: Array, is_wanted: Array) -> Array:
    """For each slice, itself or its nearest ancestor that is wanted."""
    if not is_wanted.any():
        return np.full(len(parent), NONE, np.int32)
    found = np.where(is_wanted, np.arange(len(parent), dtype=np.int32), parent)
    active = np.flatnonzero(~is_wanted & (parent != NONE)).astype(np.int32)
    while len(active := active[~is_wanted[found[active]]]):
        found[active] = found[found[active]]
        active = active[found[active] != NONE]
    return found


def nearest_above(parent: Array, is_wanted: Array) -> Array:
    """Like `nearest`, but never the slice itself."""
    return follow(nearest(parent, is_wanted), parent)


def follow(column: Array, pointers: Array, otherwise: int = NONE) -> Array:
    """A column's values at some rows, of which some may be NONE."""
    if not len(column):
        return np.full(len(pointers), otherwise, column.dtype)
    values: Array = column[pointers]
    values[pointers == NONE] = otherwise
    return values


def depths(parent: Array) -> Array:
    depth: Array = (parent != NONE).astype(np.int32)
    above = parent.copy()
    active = np.flatnonzero(above != NONE).astype(np.int32)
    while len(active):
        depth[active] += depth[above[active]]
        above[active] = above[above[active]]
        active = active[above[active] != NONE]
    return depth


def groups(*keys: Array) -> tuple[Array, Array]:
    """The order that brings rows with equal keys together, and where each group starts in it."""
    keys = _packed(keys)
    order = np.lexsort(keys[::-1])
    is_first = np.arange(len(order)) == 0
    for key in keys:
        is_first[1:] |= np.diff(key[order]) != 0
    return order, np.flatnonzero(is_first)


def _packed(keys: tuple[Array, ...]) -> tuple[Array, ...]:
    """As one key with the same order, if that fits. It sorts several times faster."""
    lows = [int(key.min(initial=0)) for key in keys]
    sizes = [int(key.max(initial=0)) - low + 1 for key, low in zip(keys, lows)]
    if math.prod(sizes) >= 2**62:
        return keys
    packed = np.zeros(len(keys[0]), np.int64)
    for key, size in zip(keys, sizes):
        if size > 1:
            packed *= size
            packed += key
    return (packed,)
