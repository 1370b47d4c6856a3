"""The points of one line of a chart."""

from __future__ import annotations

from dataclasses import dataclass, replace
from enum import Enum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mindinsight.core.errors import InvalidValueError
from mindinsight.model.series import Floats, Integers, Kind, Points, SeriesKey, SeriesStats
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
    SCALAR = "scalar"
    """Another scalar of the same run, at the same step."""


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
    x_tag: str = ""
    """The scalar along the axis, if that is what it shows."""

    @staticmethod
    def along(x_tag: str | None, smoothing: float) -> View:
        """A whole series, by another scalar or else by step."""
        if not 0 <= smoothing < 1:
            raise InvalidValueError(f"Smoothing goes from 0 to below 1, not {smoothing}.")
        return View(Axis.SCALAR if x_tag else Axis.STEP, smoothing=smoothing, x_tag=x_tag or "")

    def ends(self, x: NDArray[Any]) -> tuple[float, float]:
        """The part of some rising places that is in view."""
        low = x[0].item() if self.low is None else self.low
        return low, x[-1].item() if self.high is None else self.high


@dataclass(frozen=True, eq=False)
class Line:
    """Points by rising `x`. `restarts` are places on that axis."""

    x: NDArray[Any]
    points: Points
    smoothed: Floats | None
    restarts: list[float]
    stats: SeriesStats
    unplaced: int = 0
    """How many points have no place on the axis."""
    turns_back: bool = False
    """The scalar on the axis both rises and falls, so joining the points would mislead."""

    def take(self, where: Integers) -> Line:
        smooth = None if self.smoothed is None else self.smoothed[where]
        return replace(self, x=self.x[where], points=self.points.take(where), smoothed=smooth)


def line(run: Run, tag: str, view: View) -> Line:
    """Reduce a scalar series to what a view can show. Smoothing comes first, over all points."""
    key = SeriesKey(Kind.SCALAR, tag)
    stats = run.stats(key)
    whole = _placed(run, _points(run, key, view, stats), view, stats)
    if not len(whole.x):
        return whole
    low, high = view.ends(whole.x)
    columns = [whole.points.value] + ([] if whole.smoothed is None else [whole.smoothed])
    kept = per_pixel(whole.x, columns, low, high, view.pixels, view.is_log)
    restarts = np.array(whole.restarts)
    marks = restarts[per_pixel(restarts, [restarts.astype(np.float64)], low, high, view.pixels)]
    return replace(whole.take(kept), restarts=marks.tolist())


def whole_line(run: Run, tag: str, view: View) -> Line:
    """Every point of a series that has a place on the view's axis."""
    key = SeriesKey(Kind.SCALAR, tag)
    points = run.history(key).written if view.axis is Axis.ORDER else run.points(key)
    return _placed(run, points, view, run.stats(key))


def scalar_at(run: Run, tag: str, steps: Integers) -> Floats:
    """A scalar at some steps: linear between its points, and NaN before and after them."""
    key = SeriesKey(Kind.SCALAR, tag)
    if not run.has(key) or not len(known := run.points(key)):
        return np.full(len(steps), np.nan)
    values: Floats = np.interp(steps, known.step, known.value, np.nan, np.nan)
    return values


def _placed(run: Run, points: Points, view: View, stats: SeriesStats) -> Line:
    x = _x(run, points, view)
    smooth = smoothed(points.value, view.smoothing) if view.smoothing else None
    restarts = _restarts(points, x, view.axis, stats)
    whole = Line(x, points, smooth, restarts[np.isfinite(restarts)].tolist(), stats)
    if x.dtype.kind == "i" or (np.isfinite(x).all() and np.all(x[1:] >= x[:-1])):
        return whole
    # The clock was set back or gave no time at all, or the scalar on the axis does not rise.
    has_place = np.isfinite(x)
    order = np.argsort(x, kind="stable")
    moves = np.sign(np.diff(x[has_place]))
    return replace(
        whole.take(order[has_place[order]]),
        unplaced=int(np.count_nonzero(~has_place)),
        turns_back=view.axis is Axis.SCALAR and 1 in moves and -1 in moves,
    )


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


def _x(run: Run, points: Points, view: View) -> NDArray[Any]:
    axis = view.axis
    if axis is Axis.SCALAR:
        return scalar_at(run, view.x_tag, points.step)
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
