"""The index of one event file, and how it catches up with that file."""

from __future__ import annotations

import hashlib
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from mindinsight.core.diagnostics import Diagnostic
from mindinsight.core.errors import FormatError, reason
from mindinsight.core.files import is_remote, unbuffered
from mindinsight.core.text import counted, path_text
from mindinsight.formats.event_names import EventName
from mindinsight.formats.event_scan import (
    BATCH_BYTES,
    EventScan,
    Problem,
    compiled_scanner,
    read_event,
)
from mindinsight.formats.records import Fault, RecordFile
from mindinsight.model.series import SeriesKey
from mindinsight.store.cache import Cache
from mindinsight.store.segment import MOST_PROBLEMS, Segment, Source, StaleIndexError
from mindinsight.store.step_pattern import StepPattern, joined

# Less growth than this is indexed in memory only: reading it again costs less than caching it.
_UNCACHED_BYTES = 256 << 10
_FINGERPRINT_BYTES = 4096
_REMOTE_WINDOW = 8 << 20


@dataclass(frozen=True, eq=False)
class EventIndex:
    """What is known about an event file at one moment."""

    path: Path
    name: EventName
    segments: tuple[Segment, ...] = ()
    open_problem: Problem | None = None
    error: str | None = None

    @property
    def end(self) -> int:
        """How many bytes are indexed."""
        return _end(self.segments)

    @property
    def is_closed(self) -> bool:
        """Whether the writer said that it had finished."""
        return bool(self.segments) and self.segments[-1].catalogue.closed_at == self.end

    @cached_property
    def first_wall_time(self) -> float:
        return min((s.catalogue.first_wall_time for s in self.segments), default=math.inf)

    @cached_property
    def last_wall_time(self) -> float:
        return max((s.catalogue.last_wall_time for s in self.segments), default=-math.inf)

    @cached_property
    def markers(self) -> list[int]:
        """The steps of its restart markers, in write order."""
        return [marker.step for segment in self.segments for marker in segment.catalogue.restarts]

    @cached_property
    def sizes(self) -> dict[SeriesKey, int]:
        """How many points it has of each series."""
        by_tags: dict[int, tuple[Segment, Any]] = {}
        for segment in self.segments:  # Most segments share their tags, which may be thousands.
            counts = np.bincount(segment.table["series"], segment.table["size"])
            _, earlier = by_tags.get(id(segment.series), (segment, 0))
            by_tags[id(segment.series)] = segment, earlier + counts
        sizes: dict[SeriesKey, int] = {}
        for segment, counts in by_tags.values():
            for key, count in zip(segment.series, counts.tolist()):
                sizes[key] = sizes.get(key, 0) + int(count)
        return sizes

    def has(self, key: SeriesKey) -> bool:
        return any(key in segment.series for segment in self.segments)

    def steps(self, key: SeriesKey) -> StepPattern:
        """The pattern of a series that the file has."""
        if key not in self._patterns:
            chunks = (chunk for segment in self.segments for chunk in segment.chunks(key))
            self._patterns[key] = joined(chunk.steps for chunk in chunks)
        return self._patterns[key]

    @cached_property
    def _patterns(self) -> dict[SeriesKey, StepPattern]:
        return {}

    def diagnostics(self) -> list[Diagnostic]:
        problems = _problems(self.segments)
        found: list[tuple[int | None, str]] = list(problems[:MOST_PROBLEMS])
        unlisted = sum(s.catalogue.unlisted_problems for s in self.segments)
        if more := len(problems[MOST_PROBLEMS:]) + unlisted:
            found.append((None, f"And {counted(more, 'more problem')} in this file."))
        if self.open_problem:
            found.append(self.open_problem)
        if self.error:
            found.append((None, f"The file cannot be read: {self.error}."))
        return [Diagnostic(path_text(self.path), offset, message) for offset, message in found]

    def content(self, key: SeriesKey, offset: int, step: int, skip: int) -> Any:
        """Decode a value from its record. `skip` passes over earlier ones of the same tag there."""
        try:
            file, status = unbuffered(self.path)
            with file:
                payload = RecordFile(file, status.size, _FINGERPRINT_BYTES).payload(offset)
            if not isinstance(payload, Fault):
                plugins = dict(self.segments[-1].catalogue.plugins)
                event = read_event(self.name.dialect, payload, plugins)
                entries = [entry for entry in event.entries if (entry.kind, entry.tag) == key]
                if event.step == step and skip < len(entries):
                    return entries[skip].decode()
        except (OSError, FormatError):
            pass
        raise StaleIndexError


def updated(
    index: EventIndex,
    cache: Cache,
    on_segment: Callable[[EventIndex], None] = lambda _: None,
    while_opening: Callable[[Path], AbstractContextManager[Any]] = nullcontext,
    damaged: Segment | None = None,
    from_scratch: bool = False,
) -> EventIndex:
    """Bring an index up to date, reading as little as possible.

    `on_segment` sees each intermediate state. `damaged` names a segment that failed to read.
    """
    try:
        with while_opening(index.path):
            handle, status = unbuffered(index.path)
        with handle:
            window = [_REMOTE_WINDOW] * is_remote(index.path)
            update = _Update(
                index, RecordFile(handle, status.size, *window), status.modified_ns, cache
            )
            for state in update.states(damaged, from_scratch):
                on_segment(state)
            return state
    except OSError as error:
        failed = EventIndex(index.path, index.name, error=reason(error))
        return index if index.error == failed.error else failed


@dataclass
class _Update:
    index: EventIndex
    file: RecordFile
    modified_ns: int
    cache: Cache

    def states(self, damaged: Segment | None, from_scratch: bool) -> Iterator[EventIndex]:
        known = list(self.index.segments)
        was_replaced = from_scratch or not self._describes_file(known)
        known = [] if was_replaced or damaged else self._compacted(known)
        cached = [segment for segment in known if segment.stored_end is not None]
        if known and self.file.size - _end(cached) < _UNCACHED_BYTES:
            yield from self._scan(known, None)
            return
        path = self.cache.path_for(self.index.path)
        with self.cache.locked(path) as writable:
            # Another process may have indexed further than we have, or compacted what we knew.
            stored = [] if was_replaced else self.cache.load(path)
            is_damaged = damaged and any(s.catalogue == damaged.catalogue for s in stored)
            stored = self._compacted(stored) if self._describes_file(stored) else []
            if is_damaged:
                stored = []
            if self.cache.failure and _end(known) - _end(stored) > _UNCACHED_BYTES:
                yield from self._scan(known, None)
            else:
                yield from self._scan(stored, path if writable else None)

    def _scan(self, segments: list[Segment], cache_path: Path | None) -> Iterator[EventIndex]:
        dialect = self.index.name.dialect
        plugins = segments[-1].catalogue.plugins if segments else {}
        scan = EventScan(self.file, dialect, _end(segments), plugins, compiled_scanner(dialect))
        index = EventIndex(self.index.path, self.index.name)
        for batch in scan.batches():
            previous = segments[-1] if segments else None
            problems = _problems(segments) + batch.problems
            source = Source(
                self.file.size, self.modified_ns, self._fingerprint(batch.end, problems)
            )
            segment = Segment.from_batch(batch, source, previous)
            offset = previous.stored_end if previous else 0
            if cache_path and offset is not None:
                segment = self.cache.store(cache_path, offset, segment)
            segments.append(segment)
            yield replace(index, segments=tuple(segments))
        yield replace(index, segments=tuple(segments), open_problem=scan.open_problem)

    def _compacted(self, segments: list[Segment]) -> list[Segment]:
        """Drop the last segments that are smaller than what follows, so they are read with it.

        Sizes then at least double towards the start, and a growing file has few small segments.
        """
        while segments:
            last = segments[-1].catalogue
            size = last.end - last.start
            if size >= BATCH_BYTES or size > self.file.size - last.end:
                break
            segments.pop()
        return segments

    def _describes_file(self, segments: Sequence[Segment]) -> bool:
        if not segments:
            return True
        end, source = _end(segments), segments[-1].catalogue.source
        if end == source.size == self.file.size and source.modified_ns != self.modified_ns:
            return False  # Written to without growing.
        return source.fingerprint == self._fingerprint(end, _problems(segments))

    def _fingerprint(self, end: int, problems: Sequence[Problem]) -> bytes:
        """A hash of the first and last bytes read, and of gaps that may yet be filled in."""
        starts = [0, max(end - _FINGERPRINT_BYTES, 0)]
        starts += [problem.offset for problem in problems[:MOST_PROBLEMS]]
        digest = hashlib.sha256()
        for start in starts:
            digest.update(self.file.peek(start, min(_FINGERPRINT_BYTES, end - start)))
        return digest.digest()[:16]


def _end(segments: Sequence[Segment]) -> int:
    return segments[-1].catalogue.end if segments else 0


def _problems(segments: Sequence[Segment]) -> list[Problem]:
    return [problem for segment in segments for problem in segment.catalogue.problems]
