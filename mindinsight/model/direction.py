"""Deciding whether lower or higher values of a metric are better."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from mindinsight.model.goal import Goal
from mindinsight.model.metric_names import goal_of_name, may_be_metric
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

    `slopes` has one entry for each of the metric's curves, and is only read in the last case.
    """
    if chosen:
        return Direction(chosen, "user")
    if goal := goal_of_name(name):
        return Direction(goal, "name")
    if may_be_metric(name) and (goal := _common_goal([slope for slope in slopes if slope])):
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


def _common_goal(slopes: list[Slope]) -> Goal | None:
    """Without a trend, a correlation over n windows has the variance 1 / (n - 1)."""
    if not slopes:
        return None
    z_scores = np.array([slope.correlation * math.sqrt(slope.windows - 1) for slope in slopes])
    combined = z_scores.sum() / math.sqrt(len(slopes))
    if abs(combined) < _MIN_Z_SCORE or np.mean(z_scores * combined > 0) < _MIN_AGREEMENT:
        return None
    return Goal.MAXIMIZE if combined > 0 else Goal.MINIMIZE
