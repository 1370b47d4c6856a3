"""One clock for all ranks.

The ranks of a collective begin it at different times, but end it nearly together. So the
differences of their ends are those of their clocks, and how these grow is the drift.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from mindinsight.cluster.matching import Calls, each, medians, sizes
from mindinsight.model.series import Array
from mindinsight.model.trace import NONE

ROBUST = 1.4826
"""Turns a median deviation into a standard one."""

_FEWEST_FOR_DRIFT, _FEWEST_FOR_SPREAD = 8, 3
_MOST_DRIFT = 1e-3


class Clocks(NamedTuple):
    """For each rank. A time of its own is `time + shift + rate * time` for its `reference`.

    That is the first of the ranks which collectives connect it with. `shared` counts those.
    """

    reference: Array
    shift: Array
    rate: Array
    uncertainty: Array
    shared: Array

    def aligned(self, rank: Array | int, times: Array) -> Array:
        found: Array = times + self.shift[rank] + self.rate[rank] * times
        return found


def align(calls: Calls, origins: Array) -> Clocks:
    """`origins` are the profiles' starts after the first's. They serve where nothing is shared."""
    count, is_shared = len(origins), sizes(calls.instance) > 1
    usable = is_shared & (calls.ends_together | calls.is_two_sided)
    # A broadcast's root may be done before the others begin, so those are the last resort.
    usable = usable if usable.any() else is_shared
    rank, end = calls.rank[usable], calls["end"][usable].astype(float)
    instance = np.unique(calls.instance[usable], return_inverse=True)[1]
    clocks, hops = _spread_out(rank, instance, end, origins)
    if not len(rank):
        return clocks
    clocks = _refined(clocks, rank, instance, end)
    aligned = clocks.aligned(rank, end)
    residual = aligned - medians(aligned, instance, instance.max() + 1)[instance]
    size, widest = sizes(instance), each(np.maximum, np.abs(residual), instance)[instance]
    spread = ROBUST * medians(widest * size / (size - 1), rank, count)
    shortest = each(np.minimum, end - calls["start"][usable], instance)[instance]
    spread = np.where(clocks.shared < _FEWEST_FOR_SPREAD, medians(shortest, rank, count), spread)
    return clocks._replace(uncertainty=np.nan_to_num(spread) * np.sqrt(hops))


def _spread_out(rank: Array, instance: Array, end: Array, origins: Array) -> tuple[Clocks, Array]:
    """From the first rank to all that share a collective with one that is aligned already.

    It also gives how many such hops each rank is away.
    """
    count, shared = len(origins), np.bincount(rank, minlength=len(origins))
    reference = np.where(shared > 0, NONE, np.arange(count))
    clocks = Clocks(reference, origins.astype(float), np.zeros(count), np.zeros(count), shared)
    hops = np.zeros(count)
    while (reference == NONE).any():
        first = int((reference == NONE).argmax())
        newest = np.arange(count) == first
        while newest.any():
            reference[newest], known = first, newest[rank]
            ends = clocks.aligned(rank[known], end[known])
            target = medians(ends, instance[known], instance.max() + 1)[instance]
            reached = (reference[rank] == NONE) & ~np.isnan(target)
            shift, rate = _lines(rank[reached], end[reached], target[reached], count)
            depth, newest = hops[newest].max() + 1, ~np.isnan(shift)
            clocks.shift[newest], clocks.rate[newest] = shift[newest], rate[newest]
            hops[newest] = depth
    return clocks, hops


def _lines(rank: Array, end: Array, target: Array, count: int) -> tuple[Array, Array]:
    """For each rank, the shift and the rate that bring its ends to their targets, strays aside."""
    error, rate = target - end, np.zeros(count)
    shift = medians(error, rank, count)
    for _ in range(2):
        stray = np.abs(error - shift[rank] - rate[rank] * end)
        kept = stray <= 3 * ROBUST * medians(stray, rank, count)[rank] + 1
        rate = _slopes(rank[kept], end[kept], error[kept], count)
        shift = medians(error - rate[rank] * end, rank, count)
    return shift, rate


def _slopes(rank: Array, x: Array, y: Array, count: int) -> Array:
    """0 where chance could explain it."""
    number = np.maximum(np.bincount(rank, minlength=count), 1)

    def mean(values: Array) -> Array:
        found: Array = np.bincount(rank, values, count) / number
        return found

    x, y = x - mean(x)[rank], y - mean(y)[rank]
    variance = np.maximum(mean(x * x), 1)
    slope = mean(x * y) / variance
    doubt = np.sqrt(mean((y - slope[rank] * x) ** 2) / variance / number)
    is_clear = (number >= _FEWEST_FOR_DRIFT) & (np.abs(slope) > 3 * doubt)
    return np.where(is_clear & (np.abs(slope) < _MOST_DRIFT), slope, 0)


def _refined(clocks: Clocks, rank: Array, instance: Array, end: Array) -> Clocks:
    """Each rank again, now against all that it shares collectives with."""
    target = medians(clocks.aligned(rank, end), instance, instance.max() + 1)[instance]
    shift, rate = _lines(rank, end, target, len(clocks.shift))
    shift = np.where(clocks.shared > 0, shift, clocks.shift)
    # The references keep their own time.
    own = clocks.reference
    scale = 1 + rate[own]
    shift = (shift - shift[own]) / scale + clocks.shift[own]
    return clocks._replace(shift=shift, rate=(1 + rate) / scale - 1)
