"""A folder with event files: indexing them, and keeping a run for each training among them."""

from __future__ import annotations

import threading
import time
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from mindinsight.core.files import is_remote
from mindinsight.formats.event_names import DOCUMENTS, ON_DEMAND, UNINDEXED, Dialect
from mindinsight.store.cache import Cache
from mindinsight.store.copies import without_copies
from mindinsight.store.discovery import EventFile
from mindinsight.store.documents import Document, read_document
from mindinsight.store.event_index import EventIndex, updated
from mindinsight.store.run import Run, listed_as, of_dialects
from mindinsight.store.run_division import divided
from mindinsight.store.segment import StaleIndexError

_PROGRESS_SECONDS = 0.1


class Folder:
    """Until it is loaded, it has one run, which then becomes the latest training.

    `on_change` is told the runs that are new, renamed or changed, whenever `runs` has changed.
    """

    def __init__(
        self,
        name: str,
        path: Path,
        listing: Mapping[str, EventFile],
        cache: Cache,
        on_change: Callable[[Folder, Sequence[Run]], None] = lambda *_: None,
    ) -> None:
        self.name, self.path = name, path
        self.listing = listing
        """The files that it held when it was last looked at, by their paths from there."""
        self.is_loaded = False
        self.runs = [Run(self)]
        self.runs[0].listing = listing
        self.opening: tuple[Path, float] | None = None
        """The file that is being opened, and since when by the monotonic clock."""
        self._cache, self._on_change = cache, on_change
        self._indexed: Mapping[str, EventFile] = {}
        self._kept: Mapping[str, EventFile] = {}
        """What was indexed, without the copies."""
        self._files: dict[str, EventIndex] = {}
        self._documents: dict[Dialect, Document] = {}
        self._lock = threading.Lock()

    @property
    def modified(self) -> float:
        return max((file.modified for file in self.listing.values()), default=0)

    @property
    def is_outdated(self) -> bool:
        """A file that could not be read is tried again, even if it looks unchanged."""
        return self.listing != self._indexed or any(file.error for file in self._files.values())

    def update(self) -> None:
        """Index whatever `listing` shows to be new or changed."""
        with self._lock:
            listing = self.listing
            if not self.is_outdated:
                return
            with self._waiting_for(self.path):
                kept = without_copies(self.path, listing) if len(listing) > 1 else listing
            documents = self._read_documents(kept)
            files = {name: file for name, file in self._files.items() if name in kept}
            shown_at = -_PROGRESS_SECONDS

            def show_progress(index: EventIndex) -> None:
                # Only on the first load: later, readers keep the old state until the new is whole.
                nonlocal shown_at
                name = listed_as(index, self.path)
                is_due = time.monotonic() >= shown_at + _PROGRESS_SECONDS
                if is_due and not self.is_loaded and index.end < kept[name].size:
                    self._publish({**files, name: index}, documents, kept)
                    shown_at = time.monotonic()

            for name, file in kept.items():
                is_stale = name not in files or files[name].error or self._kept.get(name) != file
                if is_stale and file.name.dialect not in UNINDEXED:
                    index = files.get(name) or EventIndex(self.path / name, file.name)
                    files[name] = updated(index, self._cache, show_progress, self._waiting_for)
            self._indexed, self._kept = listing, kept
            self._files, self._documents = files, documents
            self._publish(files, documents, kept, is_whole=True)

    def repair(self, files: Iterable[EventIndex], error: StaleIndexError) -> None:
        """Index files again that did not read as their indexes said."""
        with self._lock:
            # Those that are no longer ours have just been repaired by another thread.
            stale = set(files)
            suspects = [name for name, file in self._files.items() if file in stale]
            for name in suspects:
                self._files[name] = updated(
                    self._files[name],
                    self._cache,
                    damaged=error.segment,
                    # Without a segment to blame, it is the event file that has changed.
                    from_scratch=error.segment is None,
                )
            if suspects:
                self._publish(self._files, self._documents, self._kept)

    @contextmanager
    def _waiting_for(self, path: Path) -> Iterator[None]:
        """Object storage has time limits of its own."""
        self.opening = None if is_remote(path) else (path, time.monotonic())
        try:
            yield
        finally:
            self.opening = None

    def _read_documents(self, listing: Mapping[str, EventFile]) -> dict[Dialect, Document]:
        documents = {}
        for name, dialect in DOCUMENTS.items():
            if name in listing and self._kept.get(name) == listing[name]:
                documents[dialect] = self._documents[dialect]
            elif name in listing:
                with self._waiting_for(self.path / name):
                    documents[dialect] = read_document(self.path / name, dialect)
        return documents

    def _publish(
        self,
        files: Mapping[str, EventIndex],
        documents: Mapping[Dialect, Document],
        listing: Mapping[str, EventFile],
        is_whole: bool = False,
    ) -> None:
        owners = {file.path: run for run in self.runs for file in run.snapshot.files}
        unused = dict.fromkeys(self.runs)
        runs, changed = list[Run](), list[Run]()
        for part in reversed(divided(self.name, self.path, files, documents, listing)):
            earlier = [owners.get(file.path) for file in part.snapshot.files]
            if not runs and not (self.is_loaded and self.runs[-1].snapshot.files):
                earlier.insert(0, self.runs[-1])
            run = next((run for run in earlier if run in unused), None) or Run(self)
            is_same = (
                unused.pop(run, True) is None
                and run.name == part.name
                and run.snapshot.holds_same(part.snapshot)
                and of_dialects(run.listing, *ON_DEMAND) == of_dialects(part.listing, *ON_DEMAND)
            )
            run.listing = part.listing
            if not is_same or not self.is_loaded:
                run.name, run.snapshot = part.name, part.snapshot
                changed.append(run)
            runs.append(run)
        self.runs = runs[::-1]
        self.is_loaded |= is_whole
        if changed or unused:
            self._on_change(self, changed)
