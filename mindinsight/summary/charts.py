"""The points of one line of a chart."""

from __future__ import annotations

from dataclasses import dataclass
from enum import Enum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mindinsight.model.series import Floats, Kind, Points, SeriesKey, SeriesStats
from mindinsight.store.run import Run
from mindinsight.summary.reduction import per_pixel
from mindinsight.summary.smoothing import smoothed


class Axis(str, Enum):
    """What runs along a chart."""

    STEP = "step"
    RELATIVE = "relative"
    """Seconds since the run's first value."""
    WALL = "wall"
    ORDER = "order"
    """The order written. Only this axis shows superseded points."""


@dataclass(frozen=True)
class View:
    """The part of a chart that is on screen. None stands for the end of the data."""

    axis: Axis = Axis.STEP
    low: float | None = None
    high: float | None = None
    pixels: int = 1000
    smoothing: float = 0
    is_log: bool = False
    """The axis is logarithmic, so pixels cover less of it towards its start."""


@dataclass(frozen=True, eq=False)
class Line:
    """Points by rising `x`. `restarts` are places on that axis."""

    x: NDArray[Any]
    points: Points
    smoothed: Floats | None
    restarts: list[float]
    stats: SeriesStats


def line(run: Run, tag: str, view: View) -> Line:
    """Reduce a scalar series to what a view can show. Smoothing comes first, over all points."""
    key = SeriesKey(Kind.SCALAR, tag)
    stats = run.stats(key)
    points = _points(run, key, view, stats)
    x = _x(run, points, view.axis)
    smooth = smoothed(points.value, view.smoothing) if view.smoothing else None
    restarts = _restarts(points, x, view.axis, stats)

    if view.axis in (Axis.RELATIVE, Axis.WALL) and not np.all(np.diff(x, prepend=x[:1]) >= 0):
        # The clock was set back, or gave no time at all.
        order = np.argsort(x, kind="stable")
        order = order[np.isfinite(x[order])]
        x, points, smooth = x[order], points.take(order), None if smooth is None else smooth[order]
    if not len(x):
        return Line(x, points, smooth, [], stats)
    low = x[0].item() if view.low is None else view.low
    high = x[-1].item() if view.high is None else view.high
    columns = [points.value] if smooth is None else [points.value, smooth]
    kept = per_pixel(x, columns, low, high, view.pixels, view.is_log)
    restarts = restarts[np.isfinite(restarts)]
    marks = restarts[per_pixel(restarts, [restarts.astype(np.float64)], low, high, view.pixels)]
    smooth = None if smooth is None else smooth[kept]
    return Line(x[kept], points.take(kept), smooth, marks.tolist(), stats)


def _points(run: Run, key: SeriesKey, view: View, stats: SeriesStats) -> Points:
    if view.axis is Axis.ORDER:
        return run.history(key).written
    if view.axis is not Axis.STEP or view.smoothing or view.is_log:
        return run.points(key)
    low = -np.inf if view.low is None else view.low
    high = np.inf if view.high is None else view.high
    span = (stats.last_step or 0) if view.high is None else high
    span -= (stats.first_step or 0) if view.low is None else low
    return run.read(key, lambda series: series.sketch(low, high, span / view.pixels))


def _x(run: Run, points: Points, axis: Axis) -> NDArray[Any]:
    if axis is Axis.STEP:
        return points.step
    if axis is Axis.ORDER:
        return np.arange(1, len(points) + 1)
    return points.wall_time - ((run.snapshot.start_time or 0) if axis is Axis.RELATIVE else 0)


def _restarts(points: Points, x: NDArray[Any], axis: Axis, stats: SeriesStats) -> NDArray[Any]:
    if not stats.restarts:
        return x[:0]
    if axis is Axis.ORDER:
        back: NDArray[Any] = x[1:][points.step[1:] < points.step[:-1]]
        return back
    following = np.searchsorted(points.step, stats.restarts)
    places: NDArray[Any] = np.unique(x[following[following < len(x)]])
    return places
