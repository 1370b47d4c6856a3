"""A run: the event files of one folder, read as one set of series, its documents and models."""

from __future__ import annotations

import math
import threading
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any, TypeVar

from mindinsight.core.diagnostics import Diagnostic
from mindinsight.core.errors import FormatError, NotFoundError
from mindinsight.core.text import path_text
from mindinsight.formats.event_names import DOCUMENTS, ON_DEMAND, UNINDEXED, Dialect
from mindinsight.model.series import Kind, Points, SeriesKey, SeriesStats
from mindinsight.store.cache import Cache
from mindinsight.store.discovery import EventFile
from mindinsight.store.documents import Document, read_document
from mindinsight.store.event_index import EventIndex, updated
from mindinsight.store.segment import StaleIndexError
from mindinsight.store.series_reader import History, SeriesReader

T = TypeVar("T")

LIVE_SECONDS = 60
"""A run counts as live for this long after a write, unless its writer said it had finished."""

_READ_ATTEMPTS = 8


class Snapshot:
    """The files of a run at one moment, oldest first."""

    def __init__(
        self, files: Iterable[EventIndex] = (), documents: Mapping[Dialect, Document] | None = None
    ) -> None:
        self.files = sorted(files, key=lambda f: (f.name.created, f.first_wall_time, f.path))
        self.documents = documents or {}
        self.memo: dict[Hashable, Any] = {}

    @cached_property
    def tags(self) -> dict[Kind, list[str]]:
        tables = {id(s.lines): s.lines for file in self.files for s in file.segments}
        tags: dict[Kind, list[str]] = {}
        for kind, tag in set().union(*tables.values()):
            tags.setdefault(kind, []).append(tag)
        return {kind: sorted(names) for kind, names in tags.items()}

    @cached_property
    def non_finite(self) -> set[SeriesKey]:
        """The series that have such a value, be it superseded. No point is read for this."""
        return {
            SeriesKey(segment.catalogue.kinds[line], segment.catalogue.tags[line])
            for file in self.files
            for segment in file.segments
            for line in segment.table["non_finite"].nonzero()[0]
        }

    @cached_property
    def diagnostics(self) -> list[Diagnostic]:
        problems = [document.problem for document in self.documents.values() if document.problem]
        return [diagnostic for file in self.files for diagnostic in file.diagnostics()] + problems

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


class Run:
    """Safe to read from any thread while another one updates it."""

    def __init__(self, name: str, path: Path, cache: Cache, changed: Callable[[Run], None]) -> None:
        self.name = name
        self.path = path
        self.snapshot = Snapshot()
        self.listing: Mapping[str, EventFile] = {}
        """The files that the folder held when it was last looked at, by their paths from there."""
        self.revision = 0
        self.is_loaded = False
        self._cache = cache
        self._changed = changed
        self._indexed: Mapping[str, EventFile] = {}
        self._lock = threading.Lock()

    @property
    def created(self) -> float:
        """When the run began, as far as is known before reading it."""
        return min(
            (file.name.created or file.modified for file in self.listing.values()), default=0
        )

    @property
    def modified(self) -> float:
        return max((file.modified for file in self.listing.values()), default=0)

    @property
    def size(self) -> int:
        return sum(file.size for file in self.listing.values())

    @property
    def models(self) -> dict[str, EventFile]:
        """The model files by name. They are read only when they are looked at."""
        return _of_dialects(self.listing, Dialect.MODEL)

    @property
    def explanation_logs(self) -> dict[str, EventFile]:
        """By name, the newest first."""
        logs = _of_dialects(self.listing, Dialect.EXPLANATION).items()
        return dict(sorted(logs, key=lambda log: (log[1].name.created, log[0]), reverse=True))

    @property
    def has_graph(self) -> bool:
        return bool(self.tags(Kind.GRAPH) or self.models)

    @property
    def is_outdated(self) -> bool:
        """A file that could not be read is tried again, even if it looks unchanged."""
        return self.listing != self._indexed or any(file.error for file in self.snapshot.files)

    @property
    def live_until(self) -> float:
        """The time until which the run counts as being written."""
        closed = {self._listed_as(file) for file in self.snapshot.files if file.is_closed}
        writes = (
            file.modified + LIVE_SECONDS
            for name, file in self.listing.items()
            if name not in closed and file.name.dialect not in (Dialect.LINEAGE, *UNINDEXED)
        )
        return max(writes, default=0)

    def update(self) -> None:
        """Index whatever `listing` shows to be new or changed."""
        with self._lock:
            listing = self.listing
            if not self.is_outdated:
                return
            files = {own: f for f in self.snapshot.files if (own := self._listed_as(f)) in listing}
            documents = self._documents(listing)

            def show_progress(index: EventIndex) -> None:
                # Only on the first load: later, readers keep the old state until the new is whole.
                own = self._listed_as(index)
                if not self.is_loaded and index.end < listing[own].size:
                    self._publish({**files, own: index}.values(), documents)

            for name, file in listing.items():
                index = files.get(name) or EventIndex(self.path / name, file.name)
                is_stale = index.error or self._indexed.get(name) != file
                if is_stale and file.name.dialect not in UNINDEXED:
                    files[name] = updated(index, self._cache, show_progress)
            old, new = (_of_dialects(one, *ON_DEMAND) for one in (self._indexed, listing))
            known = set(self.snapshot.files), self.snapshot.documents, old
            self._indexed = listing
            if not self.is_loaded or (set(files.values()), documents, new) != known:
                self._publish(files.values(), documents, is_loaded=True)

    def document(self, dialect: Dialect) -> Any:
        """What a document holds. None if the run has none, or if it cannot be read."""
        found = self.snapshot.documents.get(dialect)
        return found and found.content

    def remembered(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Work something out once for each state of the run."""
        memo = self.snapshot.memo
        if key not in memo:
            memo[key] = compute()
        result: T = memo[key]
        return result

    def tags(self, kind: Kind) -> list[str]:
        """The tags of one kind, sorted."""
        return self.snapshot.tags.get(kind, [])

    def has(self, key: SeriesKey) -> bool:
        return any(file.has(key) for file in self.snapshot.files)

    def stats(self, key: SeriesKey) -> SeriesStats:
        return self.remembered(key, lambda: self.read(key, SeriesReader.stats))

    def points(self, key: SeriesKey) -> Points:
        """The standing points."""
        return self.read(key, SeriesReader.points)

    def history(self, key: SeriesKey) -> History:
        return self.read(key, SeriesReader.history)

    def content(self, key: SeriesKey, position: int) -> Any:
        """The decoded value at a position in the order written."""
        try:
            return self.read(key, lambda reader: reader.content(position))
        except IndexError:
            raise NotFoundError(f"The {_described(self, key)} has no entry {position}.") from None

    def contents(self, key: SeriesKey, positions: Iterable[int]) -> Iterator[Any]:
        """Several values, decoded one at a time."""
        return (self.content(key, position) for position in positions)

    def read(self, key: SeriesKey, action: Callable[[SeriesReader], T]) -> T:
        """Apply an action to one state of a series, repairing the index if need be."""
        for _ in range(_READ_ATTEMPTS):
            snapshot = self.snapshot
            reader = SeriesReader(snapshot.files, key)
            if not reader:
                raise NotFoundError(f"There is no {_described(self, key)}.")
            try:
                return action(reader)
            except StaleIndexError as error:
                self._repair(snapshot, key, error)
        raise FormatError(f"{path_text(self.path)} keeps changing while it is read. Try again.")

    def _listed_as(self, file: EventIndex) -> str:
        return "/".join(file.path.parts[len(self.path.parts) :])

    def _documents(self, listing: Mapping[str, EventFile]) -> dict[Dialect, Document]:
        known = self.snapshot.documents
        return {
            dialect: known[dialect]
            if dialect in known and self._indexed.get(name) == listing[name]
            else read_document(self.path / name, dialect)
            for name, dialect in DOCUMENTS.items()
            if name in listing
        }

    def _repair(self, snapshot: Snapshot, key: SeriesKey, error: StaleIndexError) -> None:
        def repaired(file: EventIndex) -> EventIndex:
            if not file.has(key):
                return file
            # Without a segment to blame, it is the event file that changed under the index.
            from_scratch = error.segment is None
            return updated(file, self._cache, lambda _: None, error.segment, from_scratch)

        with self._lock:
            if self.snapshot is snapshot:  # Otherwise another thread has just done it.
                self._publish([repaired(file) for file in snapshot.files], snapshot.documents)

    def _publish(
        self,
        files: Iterable[EventIndex],
        documents: Mapping[Dialect, Document],
        is_loaded: bool = False,
    ) -> None:
        self.snapshot = Snapshot(files, documents)
        self.is_loaded |= is_loaded
        self._changed(self)


def _of_dialects(listing: Mapping[str, EventFile], *dialects: Dialect) -> dict[str, EventFile]:
    return {name: file for name, file in listing.items() if file.name.dialect in dialects}


def _described(run: Run, key: SeriesKey) -> str:
    return f"{key.kind.value} series {key.tag!r} in the run {run.name!r}"
