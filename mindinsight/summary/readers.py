"""A run's series, as users' code reads them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np
from numpy.typing import ArrayLike

from mindinsight.core.errors import InvalidValueError
from mindinsight.model.series import VIEWABLE, Floats, Kind, Points, SeriesKey
from mindinsight.model.values import Histogram, Image, Tensor
from mindinsight.store.run import Run
from mindinsight.summary.charts import scalar_at
from mindinsight.summary.export import scalar_points

T = TypeVar("T")


@dataclass(frozen=True)
class Entry(Generic[T]):
    """One histogram, image, tensor or text, and when it was recorded."""

    step: int
    wall_time: float
    value: T


class Readers:
    """Each gives every point that no resume has replaced. An unknown tag raises `NotFoundError`.

    They come by rising step, or in write order if the step stands still or starts again. With
    `superseded=True` they are all points, in write order.
    """

    def __init__(self, run: Run) -> None:
        self._run = run

    @property
    def name(self) -> str:
        """The folder's path below the base, or `.`. An earlier training there adds `@SUFFIX`."""
        return self._run.name

    def tags(self, kind: str = "scalar") -> list[str]:
        """The tags of one kind: `scalar`, `histogram`, `image`, `tensor` or `text`."""
        if kind not in VIEWABLE:
            kinds = ", ".join(known.value for known in VIEWABLE)
            raise InvalidValueError(f"{kind!r} is no kind of series. Use one of: {kinds}.")
        return list(self._run.tags(Kind(kind)))

    def scalars(self, tag: str, superseded: bool = False) -> Points:
        """The arrays `step`, `value` and `wall_time`."""
        return scalar_points(self._run, tag, superseded)

    def scalar_at(self, tag: str, steps: ArrayLike) -> Floats:
        """A scalar at some steps: linear between its points, and NaN before and after them."""
        self._run.stats(SeriesKey(Kind.SCALAR, tag))  # Raises if there is no such tag.
        return scalar_at(self._run, tag, np.atleast_1d(steps))

    def histograms(self, tag: str, superseded: bool = False) -> Iterator[Entry[Histogram]]:
        return self._entries(SeriesKey(Kind.HISTOGRAM, tag), superseded)

    def images(self, tag: str, superseded: bool = False) -> Iterator[Entry[list[Image]]]:
        """A step may hold several pictures."""
        return self._entries(SeriesKey(Kind.IMAGE, tag), superseded)

    def tensors(self, tag: str, superseded: bool = False) -> Iterator[Entry[Tensor]]:
        return self._entries(SeriesKey(Kind.TENSOR, tag), superseded)

    def texts(self, tag: str, superseded: bool = False) -> Iterator[Entry[str]]:
        return self._entries(SeriesKey(Kind.TEXT, tag), superseded)

    def _entries(self, key: SeriesKey, superseded: bool) -> Iterator[Entry[Any]]:
        history = self._run.history(key)
        points = history.written if superseded else history.current
        positions = range(len(points)) if superseded else history.positions.tolist()
        values = self._run.contents(key, positions)
        return map(Entry, points.step.tolist(), points.wall_time.tolist(), values)
