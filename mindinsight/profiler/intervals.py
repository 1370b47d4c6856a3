"""Sets of stretches of time."""

from __future__ import annotations

import numpy as np

from mindinsight.model.series import Array


class Cover:
    """The time that any of some intervals covers, as intervals that are sorted and apart."""

    def __init__(self, start: Array, end: Array) -> None:
        # Sorted apart, a start and the end before it still reveal every hole.
        start, end = np.sort(start, kind="stable"), np.sort(end, kind="stable")
        is_first = np.concatenate([[True], start[1:] > end[:-1]])[: len(start)]
        self.start: Array = start[is_first]
        self.end: Array = end[np.roll(is_first, -1)]

    def __len__(self) -> int:
        return len(self.start)

    def __or__(self, other: Cover) -> Cover:
        return Cover(np.append(self.start, other.start), np.append(self.end, other.end))

    def without(self, other: Cover) -> Cover:
        if not len(self):
            return self
        low, high = self.start[0], self.end[-1]
        return (self.holes(low, high) | other).holes(low, high)

    def holes(self, low: int, high: int) -> Cover:
        """What it leaves free between two times."""
        start = np.clip(np.append(low, self.end), low, high)
        end = np.clip(np.append(self.start, high), low, high)
        return Cover(start[start < end], end[start < end])

    def within(self, start: Array, end: Array) -> Array:
        """How much of each window it covers."""
        before = np.append(0, np.cumsum(self.end - self.start))

        def up_to(time: Array) -> Array:
            begun = np.searchsorted(self.start, time, "right")
            unfinished = np.maximum(self.end[begun - 1] - time, 0) * (begun > 0)
            covered: Array = before[begun] - unfinished
            return covered

        return up_to(end) - up_to(start) if len(self) else np.zeros(len(start), np.int64)


def saturated(start: Array, end: Array, weight: Array, low: Array, high: Array) -> Array:
    """For each window, the integral of the sum of the intervals' weights, cut off at 1."""
    times = np.concatenate([start, end, low, high])
    order = np.argsort(times, kind="stable")
    changes = np.concatenate([weight, -weight, np.zeros(2 * len(low))])[order]
    level = np.clip(np.cumsum(changes), 0, 1)
    integral = np.empty(len(times))
    integral[order] = np.append(0, np.cumsum(level[:-1] * np.diff(times[order])))
    at_low, at_high = integral[2 * len(start) :].reshape(2, -1)
    result: Array = at_high - at_low
    return result
