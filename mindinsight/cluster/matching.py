"""Finding the calls on different ranks that are one collective."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from mindinsight.cluster.summary import Sort, Summary
from mindinsight.core.numbering import Numbering
from mindinsight.model.series import Array
from mindinsight.profiler.forest import groups

TWO_SIDED = ("send", "recv", "sendrecv")
_ENDING_TOGETHER = ("allreduce", "allgather", "reducescatter", "alltoall", "barrier")


class Calls:
    """All ranks' calls as columns, by rank and start. A `rank` is a place among the summaries.

    Calls with the same `instance` are one collective. `step` is a step's number.
    """

    def __init__(self, summaries: Sequence[Summary]) -> None:
        self._summaries = summaries
        sorts = Numbering[Sort]()
        numbers = [np.array([sorts[one] for one in own.sorts], np.int32) for own in summaries]
        self.sorts = list(sorts)
        self.sort = np.concatenate([n[own.calls["sort"]] for n, own in zip(numbers, summaries)])
        counts = [len(own.calls) for own in summaries]
        self.rank = np.repeat(np.arange(len(summaries), dtype=np.int32), counts)
        self.step = np.concatenate([own.steps["number"][own.calls["step"]] for own in summaries])
        self.is_two_sided = self.are(*TWO_SIDED)
        self.instance = self._instances()
        self.ends_together = self.are(*_ENDING_TOGETHER)

    def __len__(self) -> int:
        return len(self.rank)

    def __getitem__(self, column: str) -> Array:
        return np.concatenate([own.calls[column] for own in self._summaries])

    def are(self, *kinds: str) -> Array:
        found: Array = np.array([sort.kind in kinds for sort in self.sorts], bool)[self.sort]
        return found

    def _instances(self) -> Array:
        names = Numbering[tuple[str, str]]()
        name = np.array([names[sort.group, sort.tag] for sort in self.sorts], np.int32)[self.sort]
        order, firsts = groups(self.rank, self.step, name)
        ordinal = np.empty(len(self), np.int32)
        ordinal[order] = np.arange(len(self)) - np.repeat(firsts, np.diff(firsts, append=len(self)))
        instance = numbered(name, self.step, ordinal)
        # A send without a named peer can be paired only if its group has two ranks.
        is_pair = sizes(instance) == 2
        for kind in ("send", "recv"):
            is_pair &= np.bincount(instance, self.are(kind))[instance] < 2
        return apart(instance, self.is_two_sided & ~is_pair)


def numbered(*keys: Array) -> Array:
    """For each row, the number of its combination of keys, counted from 0."""
    order, firsts = groups(*keys)
    number = np.empty(len(order), np.int32)
    number[order] = np.repeat(np.arange(len(firsts)), np.diff(firsts, append=len(order)))
    return number


def sizes(instance: Array) -> Array:
    """For each call, how many its collective has."""
    found: Array = np.bincount(instance)[instance]
    return found


def apart(instance: Array, is_alone: Array) -> Array:
    """Some calls each become a collective of their own."""
    return numbered(np.where(is_alone, len(instance) + np.arange(len(instance)), instance))


def each(reduction: np.ufunc, values: Array, number: Array) -> Array:
    """The values reduced for each number. Every number from 0 to the greatest must occur."""
    order, firsts = groups(number)
    return reduction.reduceat(values[order], firsts) if len(order) else values


def medians(values: Array, number: Array, count: int, lower: bool = False) -> Array:
    """For each number below `count`. NaN where it has no values."""
    order = np.argsort(values)
    # One sort of integers is several times faster than one by two keys.
    places = np.sort(number[order].astype(np.int64) << 32 | np.arange(len(order))) & (2**32 - 1)
    ordered = np.append(values[order[places]], np.nan)
    size = np.bincount(number, minlength=count)
    first = np.where(size > 0, np.cumsum(size) - size, len(values))
    low, high = (ordered[first + np.maximum(size - less, 0) // 2] for less in (1, 0))
    found: Array = low if lower else (low + high) / 2
    return found
