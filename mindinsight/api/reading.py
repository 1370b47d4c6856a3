"""Reading runs from Python."""

from __future__ import annotations

import os
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from types import MappingProxyType
from typing import Any, Generic, TypeVar

from mindinsight.core.diagnostics import Diagnostic
from mindinsight.core.errors import InvalidValueError
from mindinsight.lineage.hyperparameters import hyperparameters
from mindinsight.model.series import Kind, Points, SeriesKey
from mindinsight.model.values import Histogram, Image, Tensor
from mindinsight.store import run as stored
from mindinsight.store.store import Store, unloaded_store
from mindinsight.summary.export import scalar_points
from mindinsight.summary.overview import VIEWABLE

T = TypeVar("T")


@dataclass(frozen=True)
class Entry(Generic[T]):
    """One histogram, image, tensor or text, and when it was recorded."""

    step: int
    wall_time: float
    value: T


class Run:
    """The series of one folder.

    Each reader gives the standing points by rising step. With `superseded=True` it gives all
    points, in the order written. An unknown tag raises `NotFoundError`.
    """

    def __init__(self, run: stored.Run) -> None:
        self._run = run

    def __repr__(self) -> str:
        return f"<Run {self.name!r}>"

    @property
    def name(self) -> str:
        """The folder's path below the base folder; `.` for the base itself."""
        return self._run.name

    @property
    def path(self) -> Path:
        return self._run.path

    @property
    def hyperparameters(self) -> dict[str, Any]:
        return hyperparameters(self._run)

    @property
    def mindspore_versions(self) -> list[str]:
        """The releases of MindSpore that the run's files name as their writers."""
        return self._run.snapshot.mindspore_versions

    @property
    def diagnostics(self) -> list[Diagnostic]:
        return list(self._run.snapshot.diagnostics)

    def tags(self, kind: str = "scalar") -> list[str]:
        """The tags of one kind: `scalar`, `histogram`, `image`, `tensor` or `text`."""
        if kind not in VIEWABLE:
            kinds = ", ".join(known.value for known in VIEWABLE)
            raise InvalidValueError(f"{kind!r} is no kind of series. Use one of: {kinds}.")
        return list(self._run.tags(Kind(kind)))

    def scalars(self, tag: str, superseded: bool = False) -> Points:
        """The arrays `step`, `value` and `wall_time`."""
        return scalar_points(self._run, tag, superseded)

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
        points = history.written if superseded else history.standing
        positions = range(len(points)) if superseded else history.positions.tolist()
        values = self._run.contents(key, positions)
        return map(Entry, points.step.tolist(), points.wall_time.tolist(), values)


class Experiment:
    """The runs below a base folder, as they were when it was opened or last reloaded."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._load()

    def __repr__(self) -> str:
        return f"<Experiment {str(self._store.base_dir)!r}, runs: {len(self._runs)}>"

    @property
    def runs(self) -> Mapping[str, Run]:
        """The runs by name."""
        return MappingProxyType(self._runs)

    @property
    def diagnostics(self) -> list[Diagnostic]:
        """Everything that was skipped, in any run or folder."""
        return self._store.all_diagnostics()

    def reload(self) -> None:
        """Read what was written since."""
        self._store.search()
        self._load()

    def _load(self) -> None:
        self._store.load()
        self._runs = {run.name: Run(run) for run in self._store.sorted_runs()}


def open(  # noqa: A001 - used as `mindinsight.open`
    folder: str | os.PathLike[str], workspace: str | os.PathLike[str] | None = None
) -> Experiment:
    """Index every run below a folder. The index is cached in the workspace.

    >>> loss = open("runs").runs["a"].scalars("loss/auto")
    """
    return Experiment(unloaded_store(folder, workspace))
