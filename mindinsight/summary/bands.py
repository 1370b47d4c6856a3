"""One curve with a band for a group of runs.

Runs need not share their steps. Each counts only between its own first and last point, where
it is taken to be linear between points, and every place says how many runs it stands on.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from enum import Enum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mindinsight.model.series import Floats, Integers, Kind, SeriesKey
from mindinsight.model.spread import confidence
from mindinsight.model.values import Unbounded
from mindinsight.store.run import Run
from mindinsight.summary.charts import View, whole_line
from mindinsight.summary.export import csv_lines, json_numbers
from mindinsight.summary.reduction import per_pixel

_CELLS = 1 << 21
"""How many values, runs times places, are worked on at once, and at most for one chart."""


class Band(str, Enum):
    """What is drawn around the middle line."""

    STD = "std"
    CONFIDENCE = "confidence"
    QUARTILES = "quartiles"
    RANGE = "range"


@dataclass(frozen=True, eq=False)
class GroupCurve:
    """Arrays with an item for each place `x` at which any of the runs has a point.

    The figures cover the `count` runs that are finite there, of which `interpolated` have no
    point of their own there. `std` is that of a sample, so it is NaN for one run.
    """

    x: NDArray[Any]
    count: Integers
    interpolated: Integers
    non_finite: Integers
    mean: Floats
    std: Floats
    min: Floats
    lower_quartile: Floats
    median: Floats
    upper_quartile: Floats
    max: Floats

    def edges(self, band: Band) -> tuple[Floats, Floats]:
        if band is Band.RANGE:
            return self.min, self.max
        if band is Band.QUARTILES:
            return self.lower_quartile, self.upper_quartile
        half = self.std if band is Band.STD else confidence(self.std, self.count)
        with np.errstate(invalid="ignore", over="ignore"):
            return self.mean - half, self.mean + half


class Curve(NamedTuple):
    """One run's values, by strictly rising `x`."""

    x: NDArray[Any]
    y: Floats


@dataclass(frozen=True, eq=False)
class Drawn:
    """What a chart needs of a group."""

    x: NDArray[Any]
    middle: Floats
    low: Floats
    high: Floats
    count: Integers
    interpolated: Integers
    non_finite: Integers


@dataclass(frozen=True)
class GroupBand:
    """A group's line and band for one tag, ready for JSON. `runs` counts those with the tag."""

    group: str
    tag: str
    runs: int
    x: list[float]
    middle: list[Unbounded]
    low: list[Unbounded]
    high: list[Unbounded]
    count: list[int]
    interpolated: list[int]
    non_finite: list[int]


def group_band(
    name: str, runs: Iterable[Run], tag: str, view: View, is_median: bool, band: Band
) -> GroupBand | None:
    """None if none of the runs has the tag."""
    if not (members := curves(runs, tag, view)):
        return None
    return GroupBand(name, tag, len(members), **as_columns(drawn(members, view, is_median, band)))


def curves(runs: Iterable[Run], tag: str, view: View) -> list[Curve]:
    """Those of the runs that have points, each smoothed by itself."""
    key = SeriesKey(Kind.SCALAR, tag)
    lines = (whole_line(run, tag, view) for run in runs if run.has(key))
    return [
        _distinct(line.x, line.points.value if line.smoothed is None else line.smoothed)
        for line in lines
        if len(line.x)
    ]


def group_curve(members: Sequence[Curve], x: NDArray[Any] | None = None) -> GroupCurve:
    """The figures of at least one curve, at all their places or at those given."""
    x = _union(curve.x for curve in members) if x is None else x
    block = max(_CELLS // len(members), 1)
    parts = [_figures(members, x[at : at + block]) for at in range(0, len(x), block)]
    names = [field.name for field in fields(GroupCurve)]
    return GroupCurve(*(np.concatenate([getattr(part, name) for part in parts]) for name in names))


def group_curves(
    groups: Mapping[str, Sequence[Run]], tags: Sequence[str], view: View
) -> Iterator[tuple[str, str, GroupCurve]]:
    """Each group's name, each tag that it has, and its whole curve."""
    for name, runs in groups.items():
        for tag in tags:
            if members := curves(runs, tag, view):
                yield name, tag, group_curve(members)


def as_columns(curve: GroupCurve | Drawn) -> dict[str, list[Any]]:
    return {name: json_numbers(array) for name, array in vars(curve).items()}


def groups_csv(found: Iterable[tuple[str, str, GroupCurve]]) -> Iterator[bytes]:
    yield ",".join(["group", "tag", *(field.name for field in fields(GroupCurve))]).encode() + b"\n"
    for name, tag, curve in found:
        yield from csv_lines((name, tag), list(vars(curve).values()))


def drawn(members: Sequence[Curve], view: View, is_median: bool, band: Band) -> Drawn:
    """A group's curve, reduced to what a view can show."""
    x = _union(curve.x for curve in members)
    low, high = view.ends(x)
    x = x[max(np.searchsorted(x, low) - 1, 0) : np.searchsorted(x, high, "right") + 1]
    if len(x) * len(members) > _CELLS:
        # The figures stay exact, but are taken only where a run has an extreme or an end.
        pixels = min(max(_CELLS // (2 * len(members) ** 2), 1), view.pixels)
        chosen = [c.x[per_pixel(c.x, [c.y], low, high, pixels, view.is_log)] for c in members]
        x = _union([*chosen, x[:: -(-len(x) // view.pixels)]])
    curve = group_curve(members, x)
    middle = curve.median if is_median else curve.mean
    whole = Drawn(x, middle, *curve.edges(band), curve.count, curve.interpolated, curve.non_finite)
    columns = [middle, whole.low, whole.high, curve.count * 1.0, curve.non_finite * 1.0]
    kept = per_pixel(x, columns, low, high, view.pixels, view.is_log)
    return Drawn(*(array[kept] for array in vars(whole).values()))


def _union(places: Iterable[NDArray[Any]]) -> NDArray[Any]:
    unlike: list[NDArray[Any]] = []
    for one in places:  # Most often all runs have the same steps.
        if not unlike or not np.array_equal(one, unlike[-1]):
            unlike.append(one)
    return unlike[0] if len(unlike) == 1 else np.unique(np.concatenate(unlike))


def _distinct(x: NDArray[Any], y: Floats) -> Curve:
    """Points that share a place, as the steps of one epoch may, count as their mean."""
    starts = np.flatnonzero(np.append(True, x[1:] > x[:-1]))
    if len(starts) == len(x):
        return Curve(x, y)
    with np.errstate(invalid="ignore", over="ignore"):
        return Curve(x[starts], np.add.reduceat(y, starts) / np.diff(starts, append=len(x)))


def _figures(members: Sequence[Curve], x: NDArray[Any]) -> GroupCurve:
    values = np.full((len(x), len(members)), np.nan)
    interpolated, non_finite = np.zeros((2, len(x)), np.int64)
    for index, curve in enumerate(members):
        inside = slice(np.searchsorted(x, curve.x[0]), np.searchsorted(x, curve.x[-1], "right"))
        own = np.interp(x[inside], curve.x, curve.y)
        is_finite = np.isfinite(own)
        values[inside, index] = np.where(is_finite, own, np.nan)
        non_finite[inside] += ~is_finite
        interpolated[inside] += is_finite & (
            curve.x[np.searchsorted(curve.x, x[inside])] != x[inside]
        )
    values.sort(axis=1)  # NaN goes last. NumPy's own nanquantile loops over the rows in Python.
    count = np.count_nonzero(~np.isnan(values), axis=1)

    def quantile(share: float) -> Floats:
        place = np.maximum(count - 1, 0) * share
        below, above = (
            values[np.arange(len(x)), f(place).astype(int)] for f in (np.floor, np.ceil)
        )
        between: Floats = below + (above - below) * (place % 1)
        return between

    with np.errstate(invalid="ignore", divide="ignore", over="ignore"):
        mean = np.nansum(values, axis=1) / count
        squares = np.nansum((values - mean[:, None]) ** 2, axis=1)
        std = np.sqrt(np.where(count > 1, squares / (count - 1), np.nan))
        quantiles = map(quantile, (0, 0.25, 0.5, 0.75, 1))
        return GroupCurve(x, count, interpolated, non_finite, mean, std, *quantiles)
