"""The points of one line of a chart."""

from __future__ import annotations

from dataclasses import dataclass, replace
from enum import Enum
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mindinsight.core.errors import InvalidValueError
from mindinsight.model.series import (
    Floats,
    Integers,
    Kind,
    Points,
    SeriesKey,
    SeriesStats,
    StepCurve,
)
from mindinsight.model.values import Unbounded
from mindinsight.store.run import Run
from mindinsight.store.series_reader import SeriesReader
from mindinsight.store.sketching import Replaced
from mindinsight.summary.export import json_numbers
from mindinsight.summary.reduction import at_most, per_pixel
from mindinsight.summary.smoothing import smoothed


class Axis(str, Enum):
    """What runs along a chart."""

    STEP = "step"
    RELATIVE = "relative"
    """Seconds since the run's first value."""
    WALL = "wall"
    ORDER = "order"
    """Write order. This axis shows each point by itself, replaced ones included."""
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


@dataclass(frozen=True)
class ReplacedLines:
    """The stretches that resumes have replaced, one after the other, and where each begins."""

    x: list[float]
    value: list[Unbounded]
    starts: list[int]


@dataclass(frozen=True, eq=False)
class Line:
    """Points by rising `x`. `restarts` are places on that axis.

    Where a step has several values, its point is their mean, between `low` and `high`.
    """

    x: NDArray[Any]
    points: Points
    smoothed: Floats | None
    restarts: list[float]
    stats: SeriesStats
    low: Floats | None = None
    high: Floats | None = None
    unplaced: int = 0
    """How many points have no place on the axis."""
    turns_back: bool = False
    """The scalar on the axis both rises and falls, so joining the points would mislead."""
    results: tuple[int, ...] = ()
    """The positions of points that stand beside the line, and are not joined to it."""
    replaced: ReplacedLines | None = None

    def take(self, where: Integers) -> Line:
        smooth, low, high = (
            None if column is None else column[where]
            for column in (self.smoothed, self.low, self.high)
        )
        points = self.points.take(where)
        return replace(self, x=self.x[where], points=points, smoothed=smooth, low=low, high=high)


def line(run: Run, tag: str, view: View) -> Line:
    """Reduce a scalar series to what a view can show. Smoothing comes first, over all points."""
    key = SeriesKey(Kind.SCALAR, tag)
    stats = run.stats(key)
    curve, replaced = run.read(key, lambda series: _curve(series, view))
    drawn = _placed(run, curve, view, stats)
    if len(drawn.x):
        drawn = _reduced(drawn, view)
    if len(curve.results):
        drawn = _with_results(drawn, curve.results, _x(run, curve.results, view))
    if len(replaced.points) and not stats.in_write_order:  # There, their steps are no places.
        stretches = _replaced_lines(replaced, _x(run, replaced.points, view), view)
        drawn = replace(drawn, replaced=stretches)
    return drawn


def as_columns(drawn: Line, axis: Axis) -> dict[str, Any]:
    """What it takes to draw a line, ready for JSON. `x` is None where it is the step."""
    is_by_step = axis is Axis.STEP and not drawn.stats.in_write_order
    optional = {"smoothed": drawn.smoothed, "low": drawn.low, "high": drawn.high}
    return {
        "x": None if is_by_step else drawn.x.tolist(),
        "step": drawn.points.step.tolist(),
        "value": json_numbers(drawn.points.value),
        **{name: None if v is None else json_numbers(v) for name, v in optional.items()},
        "results": list(drawn.results),
        "replaced": drawn.replaced,
        "restarts": drawn.restarts,
    }


def whole_line(run: Run, tag: str, view: View) -> Line:
    """Every point of a series' line that has a place on the view's axis."""
    key = SeriesKey(Kind.SCALAR, tag)
    curve = run.read(key, _written) if view.axis is Axis.ORDER else run.curve(key)
    return _placed(run, curve, view, run.stats(key))


def scalar_at(run: Run, tag: str, steps: Integers) -> Floats:
    """A scalar at some steps: linear between its points, and NaN before and after them."""
    key = SeriesKey(Kind.SCALAR, tag)
    if not run.has(key) or not len((curve := run.curve(key)).x):
        return np.full(len(steps), np.nan)
    values: Floats = np.interp(steps, curve.x, curve.points.value, np.nan, np.nan)
    return values


def _written(series: SeriesReader) -> StepCurve:
    points = series.written()
    return StepCurve(np.arange(1, len(points) + 1), points, points.take(slice(0)))


def _curve(series: SeriesReader, view: View) -> tuple[StepCurve, Replaced]:
    if view.axis is Axis.ORDER:
        return _written(series), Replaced()
    if view.axis is not Axis.STEP or view.smoothing or view.is_log:
        return series.whole()
    low = -np.inf if view.low is None else view.low
    return series.sketch(low, np.inf if view.high is None else view.high, view.pixels)


def _placed(run: Run, curve: StepCurve, view: View, stats: SeriesStats) -> Line:
    points = curve.points
    x = curve.x if view.axis is Axis.ORDER else _x(run, curve.placed, view)
    smooth = smoothed(points.value, view.smoothing) if view.smoothing else None
    restarts = _restarts(points, x, view.axis, stats)
    marks = restarts[np.isfinite(restarts)].tolist()
    whole = Line(x, points, smooth, marks, stats, curve.low, curve.high)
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


def _reduced(whole: Line, view: View) -> Line:
    """Each pixel's extremes: of the values, of the smoothed values and of the ranges."""
    pixels = (*view.ends(whole.x), view.pixels, view.is_log)
    columns = [whole.points.value] + ([] if whole.smoothed is None else [whole.smoothed])
    kept = per_pixel(whole.x, columns, *pixels)
    if whole.low is not None and whole.high is not None:
        wide = np.flatnonzero((whole.low != whole.points.value) | (whole.low != whole.high))
        widest = per_pixel(whole.x[wide], [whole.low[wide], whole.high[wide]], *pixels)
        kept = np.union1d(kept, wide[widest])
    restarts = np.array(whole.restarts)
    marks = restarts[per_pixel(restarts, [restarts.astype(np.float64)], *pixels[:3])]
    drawn = replace(whole.take(kept), restarts=marks.tolist())
    return drawn if _has_range(drawn) else replace(drawn, low=None, high=None)


def _has_range(drawn: Line) -> bool:
    return any(
        edge is not None and not np.array_equal(edge, drawn.points.value, equal_nan=True)
        for edge in (drawn.low, drawn.high)
    )


def _with_results(drawn: Line, results: Points, x: NDArray[Any]) -> Line:
    order = np.argsort(x, kind="stable")
    order = order[np.isfinite(x[order])]
    results, slots = results.take(order), np.searchsorted(drawn.x, x[order], "right")
    smooth, low, high = (
        None if column is None else np.insert(column, slots, results.value)
        for column in (drawn.smoothed, drawn.low, drawn.high)
    )
    columns = zip(drawn.points.columns, results.columns)
    return replace(
        drawn,
        x=np.insert(drawn.x, slots, x[order]),
        points=Points(*(np.insert(column, slots, added) for column, added in columns)),
        smoothed=smooth,
        low=low,
        high=high,
        unplaced=drawn.unplaced + len(x) - len(order),
        results=tuple((slots + np.arange(len(slots))).tolist()),
    )


def _replaced_lines(replaced: Replaced, x: NDArray[Any], view: View) -> ReplacedLines:
    """All stretches share one budget of points, however many there are."""
    is_in_view = np.isfinite(x)
    if view.low is not None:
        is_in_view[:-1] &= x[1:] >= view.low
    if view.high is not None:
        is_in_view[1:] &= x[:-1] <= view.high
    in_view = np.flatnonzero(is_in_view)
    kept = in_view[at_most(replaced.points.value[in_view], 2 * view.pixels + 2)]
    if len(replaced.starts) <= view.pixels:
        ends = np.concatenate([replaced.starts, replaced.starts[1:] - 1])
        kept = np.union1d(kept, ends[is_in_view[ends]])
    starts = np.unique(np.searchsorted(kept, replaced.starts))
    values = json_numbers(replaced.points.value[kept])
    return ReplacedLines(x[kept].tolist(), values, starts[starts < len(kept)].tolist())


def _x(run: Run, points: Points, view: View) -> NDArray[Any]:
    axis = view.axis
    if axis is Axis.SCALAR:
        return scalar_at(run, view.x_tag, points.step)
    if axis is Axis.STEP:
        return points.step
    return points.wall_time - ((run.snapshot.start_time or 0) if axis is Axis.RELATIVE else 0)


def _restarts(points: Points, x: NDArray[Any], axis: Axis, stats: SeriesStats) -> NDArray[Any]:
    if not stats.restarts:
        return x[:0]
    if axis is Axis.ORDER or stats.in_write_order:
        later = points.step[1:]
        back: NDArray[Any] = x[1:][(later < points.step[:-1]) & (later >= stats.restarts[0])]
        return back
    following = np.searchsorted(points.step, stats.restarts)
    places: NDArray[Any] = np.unique(x[following[following < len(x)]])
    return places
