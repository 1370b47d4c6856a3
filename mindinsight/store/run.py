"""A run: the files of one training, read as one set of series, with its documents and models."""

from __future__ import annotations

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, Protocol, TypeVar

from mindinsight.core.errors import FormatError, NotFoundError
from mindinsight.core.secrets import masked_text
from mindinsight.core.text import path_text
from mindinsight.formats.event_names import UNINDEXED, Dialect
from mindinsight.model.series import Kind, Points, SeriesKey, SeriesStats, StepCurve
from mindinsight.store.discovery import EventFile
from mindinsight.store.event_index import EventIndex
from mindinsight.store.segment import StaleIndexError
from mindinsight.store.series_reader import History, SeriesReader
from mindinsight.store.snapshot import Snapshot

T = TypeVar("T")

LIVE_SECONDS = 60
"""A run counts as live for this long after a write, unless its writer said it had finished."""

_READ_ATTEMPTS = 8


class RunSource(Protocol):
    """The folder that keeps a run up to date."""

    name: str
    path: Path
    is_loaded: bool

    def update(self) -> None: ...

    def repair(self, files: Iterable[EventIndex], error: StaleIndexError) -> None: ...


class Run:
    """Safe to read from any thread while another one updates it.

    It stays with its training. So its `name` changes when a later training begins in its folder.
    """

    def __init__(self, folder: RunSource) -> None:
        self.name, self.path = folder.name, folder.path
        self.snapshot = Snapshot()
        self.listing: Mapping[str, EventFile] = {}
        """Its files, by their paths from its folder."""
        self.revision = 0
        self._folder = folder

    @property
    def folder_name(self) -> str:
        """Its folder's path below the base, which is also the name of the latest run there."""
        return self._folder.name

    @property
    def is_loaded(self) -> bool:
        return self._folder.is_loaded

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
        return of_dialects(self.listing, Dialect.MODEL)

    @property
    def explanation_logs(self) -> dict[str, EventFile]:
        """By name, the newest first."""
        logs = of_dialects(self.listing, Dialect.EXPLANATION).items()
        return dict(sorted(logs, key=lambda log: (log[1].name.created, log[0]), reverse=True))

    @property
    def has_graph(self) -> bool:
        return bool(self.tags(Kind.GRAPH) or self.models)

    @property
    def live_until(self) -> float:
        """The time until which the run counts as being written."""
        closed = {listed_as(file, self.path) for file in self.snapshot.files if file.is_closed}
        writes = (
            file.modified + LIVE_SECONDS
            for name, file in self.listing.items()
            if name not in closed and file.name.dialect not in (Dialect.LINEAGE, *UNINDEXED)
        )
        return max(writes, default=0)

    def update(self) -> None:
        """Index whatever the last search found to be new or changed in its folder."""
        self._folder.update()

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
        """Every current point. Several may share a step."""
        return self.read(key, SeriesReader.points)

    def curve(self, key: SeriesKey) -> StepCurve:
        """The line that a chart draws, for analyses that need one value for each step."""
        return self.read(key, SeriesReader.curve)

    def history(self, key: SeriesKey) -> History:
        return self.read(key, SeriesReader.history)

    def content(self, key: SeriesKey, position: int) -> Any:
        """The decoded value at a position in write order. Credentials in a text are masked."""
        try:
            content = self.read(key, lambda reader: reader.content(position))
        except IndexError:
            raise NotFoundError(f"The {_described(self, key)} has no entry {position}.") from None
        return masked_text(content) if key.kind is Kind.TEXT else content

    def contents(self, key: SeriesKey, positions: Iterable[int]) -> Iterator[Any]:
        """Several values, decoded one at a time."""
        return (self.content(key, position) for position in positions)

    def read(self, key: SeriesKey, action: Callable[[SeriesReader], T]) -> T:
        """Apply an action to one state of a series, repairing the index if need be."""
        for _ in range(_READ_ATTEMPTS):
            snapshot = self.snapshot
            try:
                if (reader := snapshot.reader(key)) is None:
                    raise NotFoundError(f"There is no {_described(self, key)}.")
                return action(reader)
            except StaleIndexError as error:
                suspects = (
                    file
                    for file in snapshot.files
                    if (error.segment in file.segments if error.segment else file.has(key))
                )
                self._folder.repair(suspects, error)
        raise FormatError(f"{path_text(self.path)} keeps changing while it is read. Try again.")


def listed_as(file: EventIndex, folder: Path) -> str:
    """A file's key in the listing of its folder."""
    return "/".join(file.path.parts[len(folder.parts) :])


def of_dialects(listing: Mapping[str, EventFile], *dialects: Dialect) -> dict[str, EventFile]:
    return {name: file for name, file in listing.items() if file.name.dialect in dialects}


def _described(run: Run, key: SeriesKey) -> str:
    return f"{key.kind.value} series {key.tag!r} in the run {run.name!r}"
