"""A snapshot: the files of a run at one moment."""

from __future__ import annotations

import math
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from mindinsight.core.diagnostics import Diagnostic
from mindinsight.formats.event_names import Dialect
from mindinsight.model.series import Kind, SeriesKey
from mindinsight.store.arrangement import Arrangement, arranged
from mindinsight.store.documents import Document
from mindinsight.store.event_index import EventIndex
from mindinsight.store.pieces import pieces_of
from mindinsight.store.resumes import Resume
from mindinsight.store.series_reader import SeriesReader


@dataclass(frozen=True, eq=False)
class Snapshot:
    """`files` are in the order in which they were launched. `notes` are about its folder."""

    files: Sequence[EventIndex] = ()
    documents: Mapping[Dialect, Document] = field(default_factory=dict)
    resumes: Mapping[EventIndex, Resume] = field(default_factory=dict)
    notes: Sequence[Diagnostic] = ()
    memo: dict[Hashable, Any] = field(default_factory=dict)

    def holds_same(self, other: Snapshot) -> bool:
        """Indexes are compared by identity, so this reads nothing."""
        fields = ("files", "documents", "resumes", "notes")
        return all(getattr(self, name) == getattr(other, name) for name in fields)

    def reader(self, key: SeriesKey) -> SeriesReader | None:
        """None if there is no such series. May raise StaleIndexError."""
        if not (pieces := pieces_of(self.files, key)):
            return None
        if (arrangement := self.memo.get((Arrangement, key))) is None:
            arrangement = arranged(pieces, key, self.files, self.resumes)
            if len(pieces) > 1:  # A run may have 50,000 short series, whose answer is plain.
                self.memo[Arrangement, key] = arrangement
        return SeriesReader(key, pieces, arrangement)

    @cached_property
    def tags(self) -> dict[Kind, list[str]]:
        tables = {id(s.series): s.series for file in self.files for s in file.segments}
        tags: dict[Kind, list[str]] = {}
        for kind, tag in set().union(*tables.values()):
            tags.setdefault(kind, []).append(tag)
        return {kind: sorted(names) for kind, names in tags.items()}

    @cached_property
    def non_finite(self) -> set[SeriesKey]:
        """The series that have such a value, even a replaced one. No point is read for this."""
        return {
            SeriesKey(segment.catalogue.kinds[series], segment.catalogue.tags[series])
            for file in self.files
            for segment in file.segments
            for series in segment.table["series"][segment.table["non_finite"] > 0]
        }

    @cached_property
    def diagnostics(self) -> list[Diagnostic]:
        problems = [document.problem for document in self.documents.values() if document.problem]
        of_files = [diagnostic for file in self.files for diagnostic in file.diagnostics()]
        return [*of_files, *problems, *self.notes]

    @cached_property
    def start_time(self) -> float | None:
        """The wall time of the run's first value."""
        earliest = min((file.first_wall_time for file in self.files), default=math.inf)
        return earliest if math.isfinite(earliest) else None

    @property
    def mindspore_versions(self) -> list[str]:
        """The releases of MindSpore that the files name as their writers."""
        named = {s.catalogue.mindspore_version for file in self.files for s in file.segments}
        return sorted(version for version in named if version)
