"""How the steps of a sequence of points move.

The index keeps a pattern for each chunk, and patterns can be joined. So the order of a series,
and how two files relate, are decided without reading any points.
"""

from __future__ import annotations

from collections.abc import Iterable
from functools import reduce
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mindinsight.model.series import Integers

NO_RISE = 2**64 - 1
"""The `min_rise` of a pattern whose step never rises."""
NEAR_START = 0.05
"""The fraction of a range of steps that may still count as its start."""


class StepPattern(NamedTuple):
    """From each point to the next, the step either rises, repeats or descends."""

    size: int
    rises: int
    repeats: int
    descents: int
    duplicates: int
    """The repeats that also repeat the value."""
    first: int
    second: int
    """The same as `first` if there is only one point."""
    last: int
    lowest: int
    highest: int
    highest_landing: int
    """The highest step that a descent leads to. The same as `lowest` without descents."""
    min_rise: int
    max_rise: int
    max_descent: int
    total_rise: float
    first_value: float
    last_value: float
    first_time: float
    last_time: float

    @property
    def is_curve(self) -> bool:
        """Whether the points have more than one step between them."""
        return self.lowest < self.highest

    @property
    def counts_again(self) -> bool:
        """Whether the step keeps returning to its start and climbing again, as in each epoch."""
        if not 0 < self.descents < self.rises:
            return False
        if self.max_rise >= self.max_descent and self.max_rise > self.min_rise:
            return False  # After a late point, it jumps back to where it was.
        near_start = max(self.min_rise, (self.highest - self.lowest) * NEAR_START)
        has_returned = self.descents > 1 or self.first - self.lowest < near_start
        return has_returned and self.highest_landing - self.lowest < near_start

    def followed_by(self, later: StepPattern, is_connected: bool = True) -> StepPattern:
        """The pattern of both. Unless they are connected, the move between them is not counted."""
        move = later.first - self.last if is_connected else None
        rise = move if move and move > 0 else 0
        descent = -move if move and move < 0 else 0
        is_duplicate = move == 0 and is_same_value(self.last_value, later.first_value)
        lowest = min(self.lowest, later.lowest)
        landings = (
            self.highest_landing if self.descents else lowest,
            later.highest_landing if later.descents else lowest,
            later.first if descent else lowest,
        )
        return StepPattern(
            size=self.size + later.size,
            rises=self.rises + later.rises + (rise > 0),
            repeats=self.repeats + later.repeats + (move == 0),
            descents=self.descents + later.descents + (descent > 0),
            duplicates=self.duplicates + later.duplicates + is_duplicate,
            first=self.first,
            second=self.second if self.size > 1 else later.first,
            last=later.last,
            lowest=lowest,
            highest=max(self.highest, later.highest),
            highest_landing=max(landings),
            min_rise=min(self.min_rise, later.min_rise, rise or NO_RISE),
            max_rise=max(self.max_rise, later.max_rise, rise),
            max_descent=max(self.max_descent, later.max_descent, descent),
            total_rise=self.total_rise + later.total_rise + rise,
            first_value=self.first_value,
            last_value=later.last_value,
            first_time=self.first_time,
            last_time=later.last_time,
        )


COLUMNS = list(zip(StepPattern._fields, ["<u4"] * 5 + ["<i8"] * 6 + ["<u8"] * 3 + ["<f8"] * 5))
"""A pattern as the columns of a table."""


def joined(patterns: Iterable[StepPattern]) -> StepPattern:
    """The pattern of at least one sequence, each following the one before."""
    return reduce(StepPattern.followed_by, patterns)


def is_same_value(first: Any, second: Any) -> Any:
    """For numbers or arrays. A NaN is the same as a NaN."""
    return (first == second) | ((first != first) & (second != second))


def fill_in(
    table: NDArray[Any],
    step: Integers,
    value: NDArray[Any],
    time: NDArray[Any],
    first: Integers,
) -> None:
    """Write the pattern of each sequence into its line of a table of zeros.

    The arrays hold one sequence after the other, and `first` has the position where each begins.
    """
    last = np.append(first[1:], len(step)) - 1
    table["size"], table["rises"] = last - first + 1, last - first
    table["first"] = table["lowest"] = step[first]
    table["last"] = table["highest"] = step[last]
    table["second"] = step[np.minimum(first + 1, last)]
    table["first_time"], table["last_time"] = time[first], time[last]
    with np.errstate(invalid="ignore"):  # Widening a signalling NaN is no error.
        table["first_value"], table["last_value"] = value[first], value[last]

    # Item `i` describes the move from point `i` to the next. Unsigned, no distance overflows.
    distance = np.empty(len(step), np.uint64)
    np.subtract(step[1:], step[:-1], out=distance[:-1].view(np.int64))
    is_irregular = np.append(step[1:] <= step[:-1], False)
    is_irregular[last] = False
    table["highest_landing"] = table["lowest"]
    table["total_rise"] = (step[last] - step[first]).view(np.uint64)
    if is_irregular.any():
        _fill_in_irregular(table, step, value, first, is_irregular, distance)
        distance[is_irregular] = 0
    distance[last] = 0
    table["max_rise"] = np.maximum.reduceat(distance, first)
    distance -= np.uint64(1)  # This turns each 0 into the greatest number.
    table["min_rise"] = np.minimum.reduceat(distance, first) + (table["rises"] > 0)


def _fill_in_irregular(
    table: NDArray[Any],
    step: Integers,
    value: NDArray[Any],
    first: Integers,
    is_irregular: NDArray[np.bool_],
    distance: NDArray[np.uint64],
) -> None:
    def count(positions: Integers) -> Integers:
        return np.diff(np.searchsorted(positions, first), append=len(positions))

    is_repeat = is_irregular & (distance == 0)
    is_duplicate = is_repeat[:-1] & is_same_value(value[:-1], value[1:])
    descents = np.flatnonzero(is_irregular & ~is_repeat)
    table["repeats"] = count(np.flatnonzero(is_repeat))
    table["duplicates"] = count(np.flatnonzero(is_duplicate))
    table["descents"] = count(descents)
    table["rises"] -= table["repeats"] + table["descents"]
    if not len(descents):
        return
    table["lowest"] = table["highest_landing"] = np.minimum.reduceat(step, first)
    table["highest"] = np.maximum.reduceat(step, first)
    lines = np.flatnonzero(table["descents"])
    starts = np.searchsorted(descents, first[lines])
    depth = -distance[descents]
    table["max_descent"][lines] = np.maximum.reduceat(depth, starts)
    table["highest_landing"][lines] = np.maximum.reduceat(step[descents + 1], starts)
    net_rise = table["last"][lines].astype(np.float64) - table["first"][lines]
    table["total_rise"][lines] = net_rise + np.add.reduceat(depth, starts, dtype=np.float64)
