"""Reading a piece: one chunk of a series, in its segment and its file."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from mindinsight.formats.event_scan import Rows
from mindinsight.model.series import SeriesKey
from mindinsight.store.chunks import Chunk
from mindinsight.store.event_index import EventIndex
from mindinsight.store.outlines import BLOCK
from mindinsight.store.segment import Segment
from mindinsight.store.step_pattern import is_same_value

# How far back to look for values of one tag that share a record.
_MAX_VALUES_IN_RECORD = 256


class Tally(NamedTuple):
    """Statistics of at least one point. Without a finite value, `min` is above `max`."""

    size: int
    duplicates: int
    non_finite: int
    first_step: int
    last_step: int
    last_value: float
    lowest: int
    highest: int
    value_at_highest: float
    min: float
    max: float


class Mark(NamedTuple):
    """When a point was written."""

    step: int
    time: float


class Piece(NamedTuple):
    """Any method that reads may raise StaleIndexError."""

    file: EventIndex
    segment: Segment
    chunk: Chunk
    markers_before: int
    """How many of the file's restart markers precede it."""

    def rows(self, start: int = 0, stop: int | None = None) -> Rows:
        stop = self.chunk.steps.size if stop is None else stop
        return self.segment.rows(self.chunk.start + start, stop - start)

    def outline(self) -> Rows:
        return self.segment.rows(self.chunk.outline_start, self.chunk.outline_size)

    def sketch(self, steps_per_pixel: float) -> tuple[Rows, bool]:
        """Enough rows to draw the piece by step, and whether their `offset` is a weight."""
        chunk = self.chunk
        if not chunk.block_span <= steps_per_pixel < math.inf:
            return self.rows(), False
        if chunk.by_step_size:
            return self.segment.rows(chunk.by_step_start, chunk.by_step_size), True
        return self.outline(), False

    def below(self, step: int, rows: Rows) -> Any:
        """An index that selects those of its rows, or of its sketch, that are below a step."""
        steps = self.chunk.steps
        if step > steps.highest:
            return slice(None)
        return rows["step"] < step if steps.descents else slice(rows["step"].searchsorted(step))

    def tally(self, below: int) -> Tally | None:
        """Of the points below a step. None if there are none."""
        chunk, steps = self.chunk, self.chunk.steps
        if below <= steps.lowest:
            return None
        if below > steps.highest:
            return Tally(
                size=steps.size,
                duplicates=steps.duplicates,
                non_finite=chunk.non_finite,
                first_step=steps.first,
                last_step=steps.last,
                last_value=steps.last_value,
                lowest=steps.lowest,
                highest=steps.highest,
                value_at_highest=chunk.value_at_highest,
                min=chunk.min,
                max=chunk.max,
            )
        memo, key = self.segment.memo, (Tally, chunk.start, below)
        if key not in memo:
            memo[key] = self._partial_tally(below)
        tally: Tally = memo[key]
        return tally

    def neighbors(self, step: int) -> tuple[Mark | None, Mark | None]:
        """The nearest point below a step, and the nearest at or above it."""
        memo, key = self.segment.memo, (Mark, self.chunk.start, step)
        if key not in memo:
            steps = self.chunk.steps
            rows = self._rows_around(min(max(step, steps.lowest), steps.highest))[0]
            rows = rows[np.argsort(rows["step"], kind="stable")]
            place = int(np.count_nonzero(rows["step"] < step))
            memo[key] = tuple(
                Mark(*rows.item(at)[:2]) if 0 <= at < len(rows) else None
                for at in (place - 1, place)
            )
        neighbors: tuple[Mark | None, Mark | None] = memo[key]
        return neighbors

    def content(self, key: SeriesKey, position: int) -> Any:
        """Decode the value at a position in the piece."""
        row = self.chunk.start + position
        first = max(row - _MAX_VALUES_IN_RECORD, self.segment.chunks(key)[0].start)
        rows = self.segment.rows(first, row + 1 - first)
        offset, step = int(rows["offset"][-1]), int(rows["step"][-1])
        skip = int(np.count_nonzero(rows["offset"] == offset)) - 1
        return self.file.content(key, self.segment.catalogue.start + offset, step, skip)

    def _rows_around(self, step: int) -> tuple[Rows, int, Rows]:
        """The rows on both sides of a step, their position, and the outline of those before."""
        if self.chunk.steps.descents or not self.chunk.outline_size:
            rows = self.rows()
            return rows, 0, rows[:0]
        outline = self.outline()
        place = int(np.searchsorted(outline["step"], step))
        start = int(outline["offset"][max(place - 1, 0)]) // BLOCK * BLOCK
        earlier = outline[: np.searchsorted(outline["offset"], start)]
        return self.rows(start, int(outline["offset"][place]) + 1), start, earlier

    def _partial_tally(self, below: int) -> Tally:
        """A long piece with sorted steps is read only around the step, and in its outline."""
        chunk, steps = self.chunk, self.chunk.steps
        rows, start, earlier = self._rows_around(below)
        rows = rows[rows["step"] < below]
        size, duplicates, non_finite = start + len(rows), steps.duplicates, chunk.non_finite
        if duplicates or non_finite:
            rest = self.rows(0 if steps.descents else size)
            is_above = rest["step"] >= below
            duplicates -= int(
                np.count_nonzero(is_duplicate(rest["step"], rest["value"]) & is_above)
            )
            non_finite -= int(np.count_nonzero(~np.isfinite(rest["value"]) & is_above))
        values = np.concatenate([earlier["value"], rows["value"]])
        finite = values[np.isfinite(values)]
        last_step, _, last_value, _ = rows.item(-1)
        top = -1 - int(rows["step"][::-1].argmax()) if steps.descents else -1
        highest, _, value_at_highest, _ = rows.item(top)
        return Tally(
            size=size,
            duplicates=duplicates,
            non_finite=non_finite,
            first_step=rows.item(0)[0] if steps.descents else steps.first,
            last_step=last_step,
            last_value=last_value,
            lowest=steps.lowest,
            highest=highest,
            value_at_highest=value_at_highest,
            min=float(finite.min(initial=np.inf)),
            max=float(finite.max(initial=-np.inf)),
        )


def pieces_of(files: Iterable[EventIndex], key: SeriesKey) -> list[Piece]:
    """In write order."""
    pieces = []
    for file in files:
        markers = 0
        for segment in file.segments:
            for chunk in segment.chunks(key):
                pieces.append(Piece(file, segment, chunk, markers + chunk.markers_before))
            markers += len(segment.catalogue.restarts)
    return pieces


def neighbors(pieces: Sequence[Piece], step: int) -> tuple[Mark | None, Mark | None]:
    """The nearest point below a step, and the nearest at or above it, of several pieces."""
    below = [piece for piece in pieces if piece.chunk.steps.highest < step]
    above = [piece for piece in pieces if piece.chunk.steps.lowest > step]
    nearest = [p for p in pieces if p.chunk.steps.lowest <= step <= p.chunk.steps.highest]
    nearest += sorted(below, key=lambda piece: piece.chunk.steps.highest)[-1:]
    nearest += sorted(above, key=lambda piece: piece.chunk.steps.lowest)[:1]
    pairs = [piece.neighbors(step) for piece in nearest]
    return (
        max((before for before, _ in pairs if before), default=None),
        min((after for _, after in pairs if after), default=None),
    )


def is_duplicate(step: Any, value: Any) -> Any:
    """Marks each point that has the step and the value of the one before."""
    marks = np.zeros(len(step), bool)
    marks[1:] = (step[1:] == step[:-1]) & is_same_value(value[1:], value[:-1])
    return marks
