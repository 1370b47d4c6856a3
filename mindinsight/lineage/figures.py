"""Single numbers that stand for a scalar series. They cover its current points."""

from __future__ import annotations

from typing import Any

import numpy as np

from mindinsight.lineage.cells import MISSING
from mindinsight.model.goal import Goal
from mindinsight.model.series import Kind, Points, SeriesKey
from mindinsight.store.run import Run

TAIL_PARTS = 10
"""The tail is the last of this many parts of the points, rounded up."""


def last(run: Run, tag: str) -> Any:
    return _stat(run, tag, "last")


def best(run: Run, tag: str, goal: Goal) -> Any:
    """The least or the greatest finite value."""
    return _stat(run, tag, "min" if goal is Goal.MINIMIZE else "max")


def tail(run: Run, tag: str) -> Any:
    """The mean of the last points. It is not finite if one of them is not."""

    def mean() -> float:
        values = run.points(_key(tag)).value
        with np.errstate(invalid="ignore", over="ignore"):
            return float(values[-len(values) // TAIL_PARTS :].mean())

    return MISSING if last(run, tag) is MISSING else run.remembered((tail, tag), mean)


def best_step(run: Run, tag: str, goal: Goal) -> Any:
    """The first step with the best value."""

    def step() -> int:
        points = _placed(run, tag)
        scores = np.where(np.isfinite(points.value), goal.sign * points.value, np.inf)
        return int(points.step[scores.argmin()])

    if best(run, tag, goal) is MISSING:
        return MISSING
    return run.remembered((best_step, tag, goal), step)


def at_step(run: Run, tag: str, step: Any) -> Any:
    """The value at a step, or else the last one before it."""

    def value() -> Any:
        points = _placed(run, tag)
        count = np.searchsorted(points.step, step, "right")
        return float(points.value[count - 1]) if count else MISSING

    if step is MISSING or last(run, tag) is MISSING:
        return MISSING
    return run.remembered((at_step, tag, step), value)


def _placed(run: Run, tag: str) -> Points:
    """Every point, by rising step. Where the step starts again, it goes on as on a chart."""
    key = _key(tag)
    return run.curve(key).placed if run.stats(key).in_write_order else run.points(key)


def _key(tag: str) -> SeriesKey:
    return SeriesKey(Kind.SCALAR, tag)


def _stat(run: Run, tag: str, name: str) -> Any:
    key = _key(tag)
    value = getattr(run.stats(key), name) if run.has(key) else None
    return MISSING if value is None else value
