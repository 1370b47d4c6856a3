"""A series: the values that one run recorded under one tag."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Integers = NDArray[np.int64]
Floats = NDArray[np.float64]


class Kind(str, Enum):
    """What a series holds."""

    SCALAR = "scalar"
    HISTOGRAM = "histogram"
    IMAGE = "image"
    TENSOR = "tensor"
    TEXT = "text"
    CONFIG = "config"
    LINEAGE = "lineage"
    LANDSCAPE = "landscape"
    GRAPH = "graph"
    OTHER = "other"
    """Recognised, but without a view. The tag says what it is, such as `audio`."""


VIEWABLE = (Kind.SCALAR, Kind.HISTOGRAM, Kind.IMAGE, Kind.TENSOR, Kind.TEXT)
"""The kinds that are shown by step. The others describe a run as a whole."""


class SeriesKey(NamedTuple):
    """Names a series within its run."""

    kind: Kind
    tag: str


@dataclass(frozen=True, eq=False)
class Points:
    """Three arrays of equal length. `wall_time` is in seconds since 1970.

    For histograms and tensors `value` is the largest magnitude, or NaN if any element is not
    finite. That lets a view choose which steps to draw without hiding a blow-up. For images it
    is the number of pictures.
    """

    step: Integers
    wall_time: Floats
    value: Floats

    def __len__(self) -> int:
        return len(self.step)

    @property
    def columns(self) -> tuple[Array, ...]:
        return self.step, self.wall_time, self.value

    def take(self, where: slice | Array) -> Points:
        """The points at a slice, a mask or a list of positions."""
        return Points(self.step[where], self.wall_time[where], self.value[where])

    @staticmethod
    def from_rows(parts: Sequence[NDArray[np.void]]) -> Points:
        """Join record arrays that have the three fields, whatever their widths."""
        if not parts:
            return Points(np.empty(0, np.int64), np.empty(0), np.empty(0))
        with np.errstate(invalid="ignore"):  # Widening a signalling NaN is no error.
            return Points(
                np.concatenate([part["step"] for part in parts], dtype=np.int64),
                np.concatenate([part["wall_time"] for part in parts], dtype=np.float64),
                np.concatenate([part["value"] for part in parts], dtype=np.float64),
            )


@dataclass(frozen=True, eq=False)
class StepCurve:
    """The current points of a series as a line, with one point for each place `x`.

    `x` rises. It is the step, unless the points are in write order: then it goes on counting.
    Where a step has several values, `points` holds their mean, and `low` and `high` their finite
    range. These two are None if no step has several. `results` stand beside the line.
    """

    x: Integers
    points: Points
    results: Points
    low: Floats | None = None
    high: Floats | None = None

    @property
    def placed(self) -> Points:
        """The points, with `x` for their steps."""
        return Points(self.x, self.points.wall_time, self.points.value)


@dataclass(frozen=True)
class SeriesStats:
    """Statistics of the current points, which are all but the superseded ones.

    `min` and `max` ignore non-finite values, and `non_finite` also counts superseded ones. A
    statistic is None if there is no point that it could describe.
    """

    count: int
    superseded: int
    """How many points a resume has replaced, and the `duplicates`."""
    non_finite: int
    first_step: int | None
    last_step: int | None
    last: float | None
    min: float | None
    max: float | None
    restarts: tuple[int, ...] = ()
    """The steps from which a resume replaced points."""
    superseded_non_finite: int = 0
    """How many of `non_finite` a resume has replaced."""
    duplicates: int = 0
    """How many points were written again, with the same step and value, and count once."""
    in_write_order: bool = False
    """The step stands still or starts again, so the points follow each other as written."""

    @property
    def replaced(self) -> int:
        """How many points a resume has replaced."""
        return self.superseded - self.duplicates


def finite_range(values: Array) -> tuple[float, float] | tuple[None, None]:
    """The least and the greatest finite value."""
    finite = values[np.isfinite(values)]
    return (float(finite.min()), float(finite.max())) if len(finite) else (None, None)
