"""Deciding whether lower or higher values of a metric are better."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from mindinsight.model.goal import Goal
from mindinsight.model.metric_names import may_be_metric, read_name
from mindinsight.model.series import Floats

GoalSource = Literal["user", "name", "curves", "unknown"]

_SOURCE_TEXTS = {"user": "as you set it", "name": "by its name", "curves": "by its trend"}
_WINDOWS, _MIN_POINTS = 20, 4
_MIN_Z_SCORE = 2.6
"""Curves of pure noise reach this about once in a hundred times."""
_MIN_AGREEMENT = 0.75
"""The fraction of the curves that must move the same way."""


@dataclass(frozen=True)
class Direction:
    """Which way a metric is better, and how that is known. `goal` is None if it is not."""

    goal: Goal | None = None
    source: GoalSource = "unknown"

    def __str__(self) -> str:
        if self.goal is None:
            return "it is not known whether higher or lower is better"
        return f"{self.goal.text}, {_SOURCE_TEXTS[self.source]}"


class Slope(NamedTuple):
    """A curve's rank correlation with time, over the means of so many windows."""

    correlation: float
    windows: int


def direction_of(name: str, chosen: Goal | None, slopes: Iterable[Slope | None]) -> Direction:
    """The user's choice, else what the name says, else the way in which training moves it.

    A compound name such as `neg_loss` can be misread, so it gives no direction if the curves
    clearly move the other way. `slopes` has one entry for each of the metric's curves, and is not
    read for a plain name.
    """
    if chosen:
        return Direction(chosen, "user")
    reading = read_name(name)
    if reading.goal:
        is_contradicted = reading.is_compound and _common_goal(slopes) is reading.goal.opposite
        return Direction() if is_contradicted else Direction(reading.goal, "name")
    if may_be_metric(name) and (goal := _common_goal(slopes)):
        return Direction(goal, "curves")
    return Direction()


def slope_of(values: Floats) -> Slope | None:
    """None for a curve that is too short, constant, or ends in a value that is not finite."""
    finite = values[np.isfinite(values)]
    if len(finite) < _MIN_POINTS or not np.isfinite(values[-1]):
        return None
    windows = min(len(finite), _WINDOWS)
    starts = np.arange(windows) * len(finite) // windows
    with np.errstate(over="ignore", invalid="ignore"):
        means = np.add.reduceat(finite, starts) / np.diff(starts, append=len(finite))
    levels, ranks = np.unique(means, return_inverse=True)
    if len(levels) < 2 or finite.min() == finite.max():
        return None
    return Slope(float(np.corrcoef(np.arange(windows), ranks)[0, 1]), windows)


def _common_goal(all_slopes: Iterable[Slope | None]) -> Goal | None:
    """Without a trend, a correlation over n windows has the variance 1 / (n - 1)."""
    slopes = [slope for slope in all_slopes if slope]
    if not slopes:
        return None
    z_scores = np.array([slope.correlation * math.sqrt(slope.windows - 1) for slope in slopes])
    combined = z_scores.sum() / math.sqrt(len(slopes))
    if abs(combined) < _MIN_Z_SCORE or np.mean(z_scores * combined > 0) < _MIN_AGREEMENT:
        return None
    return Goal.MAXIMIZE if combined > 0 else Goal.MINIMIZE
