"""A profile while it is being indexed."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from typing import Any

import msgspec
import numpy as np

from mindinsight.core.numbering import Numbering
from mindinsight.formats.profiles.recording import Recording
from mindinsight.model.series import Array
from mindinsight.model.trace import NONE, Doubt, Label, Track, Work
from mindinsight.profiler.intervals import Cover


class Draft:
    """Each stage adds columns to `slices`, which are sorted by track and start once placed."""

    def __init__(self, recording: Recording) -> None:
        self.recording = recording
        self.slices, self.labels = recording.slices, recording.labels
        self.problems = recording.problems
        self.tracks = Numbering[Track]()
        self.paths = Numbering[tuple[int, int]]({(NONE, NONE): 0})
        self.origin = self.span = 0
        self._works: Array = np.empty(0)

    def by_label(self, read: Callable[[Label], Any], dtype: Any = bool) -> Array:
        """Something about each label."""
        return np.array(list(map(read, self.labels)), dtype)

    def where(self, test: Callable[[Label], bool]) -> Array:
        """For each slice, whether its label passes."""
        passed: Array = self.by_label(test)[self.slices["label"]]
        return passed

    def are(self, *sorts: Work) -> Array:
        """For each slice, whether it is of these sorts, and its times are believed."""
        if len(self._works) != len(self.labels):  # Labels are only ever added.
            self._works = self.by_label(lambda label: NONE if label.doubt else label.work, int)
        passed: Array = np.isin(self._works, sorts)[self.slices["label"]]
        return passed

    def cover(self, *sorts: Work) -> Cover:
        chosen = self.are(*sorts)
        return Cover(self.slices["start"][chosen], self.slices["end"][chosen])

    def each_track(self) -> Iterator[tuple[Track, slice]]:
        """With its rows."""
        edges = np.searchsorted(self.slices["track"], np.arange(len(self.tracks) + 1)).tolist()
        return zip(list(self.tracks), map(slice, edges, edges[1:]))

    def doubt(self, rows: Array, doubt: Doubt) -> None:
        column, labels = self.slices["label"], list(self.labels)
        column[rows] = [
            self.labels[msgspec.structs.replace(labels[label], doubt=doubt)]
            for label in column[rows].tolist()
        ]
        self.slices["label"] = column

    def append(self, track: Track, **columns: Any) -> None:
        """Add slices to a track. Columns that are not given are NONE."""
        missing = dict.fromkeys(self.slices.dtypes, NONE)
        self.slices.extend(**{**missing, **columns, "track": self.tracks[track]})
