"""Reading one series of a run out of the segments of its files."""

from __future__ import annotations

import bisect
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from mindinsight.formats import tensorboard_hparams
from mindinsight.formats.event_scan import Rows
from mindinsight.model.series import Integers, Kind, Points, SeriesKey, SeriesStats, finite_range
from mindinsight.store.chunks import Chunk
from mindinsight.store.event_index import EventIndex
from mindinsight.store.segment import Segment
from mindinsight.store.standing import FilePart, resolve

# How far back to look for values of one tag that share a record.
_MOST_REPEATS = 256
_HPARAMS = SeriesKey(Kind.LINEAGE, tensorboard_hparams.TAG)


@dataclass(frozen=True, eq=False)
class History:
    """All points in the order written, and the positions of those that stand, by rising step."""

    written: Points
    positions: Integers
    restarts: tuple[int, ...]

    @cached_property
    def standing(self) -> Points:
        return self.written.take(self.positions)

    def stats(self) -> SeriesStats:
        points = self.standing
        low, high = finite_range(points.value)
        return SeriesStats(
            count=len(points),
            superseded=len(self.written) - len(points),
            non_finite=int(np.count_nonzero(~np.isfinite(points.value))),
            first_step=int(points.step[0]) if len(points) else None,
            last_step=int(points.step[-1]) if len(points) else None,
            last=float(points.value[-1]) if len(points) else None,
            min=low,
            max=high,
            restarts=self.restarts,
        )


class Bookmark(NamedTuple):
    """How far a series was read. `layout` changes when it gets another file or a restart marker."""

    layout: Hashable
    written: int
    last: bytes


class News(NamedTuple):
    """Standing points: all of them, or those from the step of a bookmark's last point on.

    `resumes` are the steps at which a training was taken up again, and come only with all points.
    """

    points: Points
    is_whole: bool
    resumes: tuple[int, ...]
    bookmark: Bookmark | None


class _Piece(NamedTuple):
    file: EventIndex
    segment: Segment
    chunk: Chunk

    def rows(self) -> Rows:
        return self.segment.rows(self.chunk.start, self.chunk.size)

    def outline(self) -> Rows:
        return self.segment.rows(self.chunk.outline_start, self.chunk.outline_size)


class SeriesReader:
    """One series at one moment. Any method that reads may raise StaleIndexError.

    In most series the steps only rise. Those are answered from the segments' tables and
    outlines; the others are read whole and judged point by point.
    """

    def __init__(self, files: Sequence[EventIndex], key: SeriesKey) -> None:
        self._files = files
        self._key = key
        self._pieces = [
            _Piece(file, segment, chunk)
            for file in files
            for segment in file.segments
            if (chunk := segment.chunk(key))
        ]

    def __bool__(self) -> bool:
        return bool(self._pieces)

    @cached_property
    def _only_rises(self) -> bool:
        chunks = [piece.chunk for piece in self._pieces]
        return (
            all(chunk.is_rising for chunk in chunks)
            and all(a.last_step < b.first_step for a, b in zip(chunks, chunks[1:]))
            and not any(s.catalogue.restarts for file in self._files for s in file.segments)
            and not self._asides
        )

    @cached_property
    def _asides(self) -> set[EventIndex]:
        """Files with a lone result under a curve's tag, whose step 0 only means that it has none.

        `add_hparams` writes such, and so does an evaluation after the training.
        """
        if not any((p.chunk.size, p.chunk.first_step) == (1, 0) for p in self._pieces):
            return set()
        sizes = Counter[EventIndex]()
        for piece in self._pieces:
            sizes[piece.file] += piece.chunk.size
        lone = [p.file for p in self._pieces if (sizes[p.file], p.chunk.first_step) == (1, 0)]
        first = self._pieces[0].file
        asides = {f for f in lone if f.has(_HPARAMS) or (f.is_closed and f is not first)}
        return asides if sum(sizes.values()) - len(asides) > 1 else set()

    def stats(self) -> SeriesStats:
        if not self._only_rises:
            return self.history().stats()
        chunks = [piece.chunk for piece in self._pieces]
        count, non_finite = sum(c.size for c in chunks), sum(c.non_finite for c in chunks)
        return SeriesStats(
            count=count,
            superseded=0,
            non_finite=non_finite,
            first_step=chunks[0].first_step,
            last_step=chunks[-1].last_step,
            last=chunks[-1].last,
            min=min(c.min for c in chunks) if non_finite < count else None,
            max=max(c.max for c in chunks) if non_finite < count else None,
        )

    def points(self) -> Points:
        """The standing points."""
        if not self._only_rises:
            return self.history().standing
        return Points.from_rows([piece.rows() for piece in self._pieces])

    def sketch(self, low: float, high: float, steps_per_pixel: float) -> Points:
        """Enough standing points to draw a range of steps, and its neighbours on both sides.

        A point is left out only if a more extreme one lies within a pixel of it.
        """
        if not self._only_rises:
            return self.history().standing
        first = bisect.bisect_right([p.chunk.first_step for p in self._pieces], low) - 1
        last = bisect.bisect_left([p.chunk.last_step for p in self._pieces], high)
        parts = []
        for piece in self._pieces[max(first, 0) : last + 1]:
            rows = piece.outline() if piece.chunk.block_steps <= steps_per_pixel else piece.rows()
            if piece.chunk.first_step < low or piece.chunk.last_step > high:
                start, stop = np.searchsorted(rows["step"], [low, high])
                rows = rows[max(start - 1, 0) : stop + 2]
            parts.append(rows)
        return Points.from_rows(parts)

    def history(self) -> History:
        rows = [piece.rows() for piece in self._pieces]
        points = Points.from_rows(rows)
        if self._only_rises:
            return History(points, np.arange(len(points)), ())
        rows_of = {piece.segment: part for piece, part in zip(self._pieces, rows)}
        parts, position = [], 0
        for file in self._files:
            start, markers = position, []
            for segment in file.segments:
                offsets = rows_of[segment]["offset"] if segment in rows_of else np.empty(0)
                for offset, step in segment.catalogue.restarts:
                    before = np.searchsorted(offsets, offset - segment.catalogue.start)
                    markers.append((step, position + int(before)))
                position += len(offsets)
            if file not in self._asides:
                parts.append(FilePart(start, position, markers))
        return History(points, *resolve(points, parts))

    def since(self, bookmark: Bookmark | None) -> News:
        """While the series only grows, the cost of this follows what is new."""
        markers = sum(len(s.catalogue.restarts) for file in self._files for s in file.segments)
        state = tuple(dict.fromkeys(piece.file.path for piece in self._pieces)), markers
        count = sum(piece.chunk.size for piece in self._pieces)
        if bookmark and bookmark.layout == state and bookmark.written <= count:
            new = self._written_from(bookmark.written - 1)
            if _fingerprint(new, 0) == bookmark.last and (new.step[1:] >= new.step[:-1]).all():
                stands = np.append(new.step[1:] > new.step[:-1], True)
                return News(new.take(stands), False, (), Bookmark(state, count, _fingerprint(new)))
        history = None if self._only_rises else self.history()
        points = history.standing if history else self.points()
        firsts = {piece.file: piece.chunk.first_step for piece in reversed(self._pieces)}
        resumes = {*sorted(firsts.values())[1:], *(history.restarts if history else ())}
        ends_standing = not history or history.positions[-1:].tolist() == [count - 1]
        following = Bookmark(state, count, _fingerprint(points)) if ends_standing else None
        return News(points, True, tuple(sorted(resumes)), following)

    def _written_from(self, position: int) -> Points:
        parts = []
        for _, segment, chunk in self._pieces:
            if (skipped := max(position, 0)) < chunk.size:
                parts.append(segment.rows(chunk.start + skipped, chunk.size - skipped))
            position -= chunk.size
        return Points.from_rows(parts)

    def content(self, position: int) -> Any:
        """Decode the value at a position in the order written. IndexError if there is none."""
        for file, segment, chunk in self._pieces:
            if 0 <= position < chunk.size:
                first = max(position - _MOST_REPEATS, 0)
                rows = segment.rows(chunk.start + first, position + 1 - first)
                offset, step = int(rows["offset"][-1]), int(rows["step"][-1])
                skip = int(np.count_nonzero(rows["offset"] == offset)) - 1
                return file.content(self._key, segment.catalogue.start + offset, step, skip)
            position -= chunk.size
        raise IndexError(position)


def _fingerprint(points: Points, place: int = -1) -> bytes:
    return b"".join(column[place].tobytes() for column in points.columns)
