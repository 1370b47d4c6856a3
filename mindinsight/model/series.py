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


@dataclass(frozen=True)
class SeriesStats:
    """Figures over the standing points. `min` and `max` ignore non-finite values.

    A figure is None if no point that it could describe stands.
    """

    count: int
    superseded: int
    non_finite: int
    first_step: int | None
    last_step: int | None
    last: float | None
    min: float | None
    max: float | None
    restarts: tuple[int, ...] = ()
    """The steps from which the training began again."""


def finite_range(values: Array) -> tuple[float, float] | tuple[None, None]:
    """The least and the greatest finite value."""
    finite = values[np.isfinite(values)]
    return (float(finite.min()), float(finite.max())) if len(finite) else (None, None)
