"""Reading one series of a run out of the segments of its files."""

from __future__ import annotations

import bisect
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import accumulate
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mindinsight.formats.event_scan import Rows
from mindinsight.model.series import Integers, Points, SeriesKey, SeriesStats, StepCurve
from mindinsight.store.arrangement import Arrangement
from mindinsight.store.pieces import Piece, Tally, is_duplicate
from mindinsight.store.resumes import NO_CUT, PLACEHOLDER
from mindinsight.store.sketching import Replaced, Sketcher, averaged


@dataclass(frozen=True, eq=False)
class History:
    """All points in write order, and the positions of the current ones in a chart's order.

    `x` has the place of each current point on the step axis.
    """

    written: Points
    positions: Integers
    x: Integers
    is_replaced: NDArray[np.bool_]
    """For each point written, whether a resume has replaced it."""

    @cached_property
    def current(self) -> Points:
        return self.written.take(self.positions)


class ReadCursor(NamedTuple):
    """Where the last step of a curve begins among the points written, and what stood there.

    `layout` changes whenever points before that may have changed their meaning.
    """

    layout: Hashable
    position: int
    point: bytes
    x: int


class SeriesDelta(NamedTuple):
    """A curve: either whole, or from the last step that a cursor has seen.

    `resumes` are the steps at which a training was taken up again, and come only with the whole.
    """

    points: Points
    is_whole: bool
    resumes: tuple[int, ...]
    cursor: ReadCursor | None


class SeriesReader:
    """One series at one moment. Any method that reads may raise StaleIndexError."""

    def __init__(self, key: SeriesKey, pieces: Sequence[Piece], arrangement: Arrangement) -> None:
        self._key, self._pieces, self._arrangement = key, pieces, arrangement
        self._sketcher = Sketcher(pieces, arrangement)

    def stats(self) -> SeriesStats:
        """From the segments' tables. Only a piece that a resume has cut is read, around the cut."""
        arrangement, tallies, restarts = self._arrangement, list[Tally](), set()
        written = non_finite = duplicates = 0
        for place, (piece, cut) in enumerate(zip(self._pieces, arrangement.cuts)):
            written += piece.chunk.steps.size
            non_finite += piece.chunk.non_finite
            if PLACEHOLDER < cut <= piece.chunk.steps.highest:
                restarts.add(cut)
            if tally := piece.tally(cut):
                tallies.append(tally)
                if arrangement.has_duplicates and place not in arrangement.results:
                    duplicates += tally.duplicates
                    is_kept = piece.chunk.steps.last < cut
                    duplicates += is_kept and place in arrangement.duplicate_ends
        kept = sum(tally.size for tally in tallies)
        kept_non_finite = sum(tally.non_finite for tally in tallies)
        first_step, last_step, last = self._ends(tallies) if tallies else (None, None, None)
        return SeriesStats(
            count=kept - duplicates,
            superseded=written - kept + duplicates,
            non_finite=non_finite,
            first_step=first_step,
            last_step=last_step,
            last=last,
            min=min(tally.min for tally in tallies) if kept_non_finite < kept else None,
            max=max(tally.max for tally in tallies) if kept_non_finite < kept else None,
            restarts=tuple(sorted(restarts)),
            superseded_non_finite=non_finite - kept_non_finite,
            duplicates=duplicates,
            in_write_order=arrangement.spacing is not None,
        )

    def points(self) -> Points:
        """The current points by rising step, or in write order if they are drawn so."""
        parts = []
        for place, piece in enumerate(self._pieces):
            if self._arrangement.cuts[place] > piece.chunk.steps.lowest:
                rows = piece.rows()
                parts.append(rows[self._current(place, rows)])
        points = Points.from_rows(parts)
        del parts
        return points if self._is_in_order else points.take(np.argsort(points.step, kind="stable"))

    def written(self) -> Points:
        """All points in write order."""
        return Points.from_rows([piece.rows() for piece in self._pieces])

    def history(self) -> History:
        rows = [piece.rows() for piece in self._pieces]
        written = Points.from_rows(rows)
        is_current, is_replaced = np.zeros(len(written), bool), np.ones(len(written), bool)
        for place, (piece, part) in enumerate(zip(self._pieces, rows)):
            within = slice(*self._starts[place : place + 2])
            is_current[within][self._current(place, part)] = True
            is_replaced[within][piece.below(self._arrangement.cuts[place], part)] = False
        positions = np.flatnonzero(is_current)
        if not self._is_in_order:
            positions = positions[np.argsort(written.step[positions], kind="stable")]
        x = self._sketcher.places(written.step[positions])
        return History(written, positions, x, is_replaced)

    def curve(self) -> StepCurve:
        """The whole line, with a point for each step."""
        return self._sketcher.whole(with_replaced=False)[0]

    def whole(self) -> tuple[StepCurve, Replaced]:
        """The whole line, and all stretches that a resume has replaced."""
        return self._sketcher.whole(with_replaced=True)

    def sketch(self, low: float, high: float, pixels: int) -> tuple[StepCurve, Replaced]:
        """Enough of the line and of its replaced stretches to draw a range of the step axis."""
        return self._sketcher.sketch(low, high, pixels)

    def since(self, cursor: ReadCursor | None) -> SeriesDelta:
        """While the series only grows, the cost of this follows what is new."""
        if cursor and cursor.layout == self._layout and cursor.position < self._size:
            new = self._written_from(cursor.position)
            if _fingerprint(new, 0) == cursor.point:
                return self._growth(cursor, new)
        curve = self.curve()
        return SeriesDelta(curve.placed, True, self._resumes(), self._cursor(curve))

    def content(self, position: int) -> Any:
        """Decode the value at a position in write order. IndexError if there is none."""
        if not 0 <= position < self._size:
            raise IndexError(position)
        place = bisect.bisect_right(self._starts, position) - 1
        return self._pieces[place].content(self._key, position - self._starts[place])

    @cached_property
    def _starts(self) -> list[int]:
        """The position of each piece in write order, and at last the number of points."""
        return [0, *accumulate(piece.chunk.steps.size for piece in self._pieces)]

    @property
    def _size(self) -> int:
        return self._starts[-1]

    @property
    def _is_in_order(self) -> bool:
        arrangement = self._arrangement
        is_sorted = not arrangement.steps.descents and not arrangement.results
        return is_sorted or arrangement.spacing is not None

    def _ends(self, tallies: Sequence[Tally]) -> tuple[int, int, float]:
        """The first step, the last step and the last value, as `points` has them."""
        if self._arrangement.spacing is not None:
            return tallies[0].first_step, tallies[-1].last_step, tallies[-1].last_value
        last = max(reversed(tallies), key=lambda tally: tally.highest)
        return min(tally.lowest for tally in tallies), last.highest, last.value_at_highest

    def _current(self, place: int, rows: Rows) -> Any:
        """An index that selects the current ones of a piece's rows: of duplicates, the last."""
        arrangement, piece = self._arrangement, self._pieces[place]
        selected = piece.below(arrangement.cuts[place], rows)
        if not arrangement.has_duplicates or place in arrangement.results:
            return selected
        if not piece.chunk.steps.duplicates and place not in arrangement.duplicate_ends:
            return selected
        is_current = np.zeros(len(rows), bool)
        is_current[selected] = True
        is_current[:-1] &= ~is_duplicate(rows["step"], rows["value"])[1:]
        is_current[-1] &= place not in arrangement.duplicate_ends
        return is_current

    def _resumes(self) -> tuple[int, ...]:
        """The steps at which the curve passes on to another launch."""
        arrangement, starts = self._arrangement, dict[Hashable, int]()
        for place, piece in enumerate(self._pieces):
            steps = piece.chunk.steps
            if arrangement.is_on_curve(place) and steps.first < arrangement.cuts[place]:
                starts.setdefault((piece.file, piece.markers_before), steps.first)
        return () if arrangement.spacing else tuple(sorted(set(starts.values()))[1:])

    @cached_property
    def _layout(self) -> Hashable:
        arrangement = self._arrangement
        sections = (
            (piece.file.path, piece.markers_before, cut, place in arrangement.results)
            for place, (piece, cut) in enumerate(zip(self._pieces, arrangement.cuts))
        )
        descents = 0 if arrangement.spacing else arrangement.steps.descents
        return tuple(dict.fromkeys(sections)), arrangement.spacing, descents

    def _cursor(self, curve: StepCurve) -> ReadCursor | None:
        """None unless the curve ends with the points that were written last."""
        arrangement, last = self._arrangement, len(self._pieces) - 1
        if (
            not len(curve.x)
            or not arrangement.is_on_curve(last)
            or arrangement.cuts[last] != NO_CUT
        ):
            return None
        position, end = self._size - 1, int(curve.points.step[-1])
        if not arrangement.spacing:
            at_end = [
                start + np.flatnonzero(piece.rows()["step"] == end)
                for place, (start, piece) in enumerate(zip(self._starts, self._pieces))
                if end <= min(piece.chunk.steps.highest, arrangement.cuts[place] - 1)
                and arrangement.is_on_curve(place)
            ]
            positions = np.concatenate(at_end)
            if (position := int(positions[0])) + len(positions) != self._size:
                return None
        point = _fingerprint(self._written_from(position), 0)
        return ReadCursor(self._layout, position, point, int(curve.x[-1]))

    def _growth(self, cursor: ReadCursor, new: Points) -> SeriesDelta:
        if spacing := self._arrangement.spacing:
            x = cursor.x + spacing * np.arange(len(new))
            points, last = Points(x, new.wall_time, new.value), len(new) - 1
        else:
            points, last = averaged(new).placed, int(np.searchsorted(new.step, new.step[-1]))
        position, point = cursor.position + last, _fingerprint(new, last)
        following = ReadCursor(cursor.layout, position, point, int(points.step[-1]))
        return SeriesDelta(points, False, (), following)

    def _written_from(self, position: int) -> Points:
        first = bisect.bisect_right(self._starts, position) - 1
        rest = [piece.rows() for piece in self._pieces[first + 1 :]]
        return Points.from_rows([self._pieces[first].rows(position - self._starts[first]), *rest])


def _fingerprint(points: Points, place: int) -> bytes:
    return b"".join(column[place].tobytes() for column in points.columns)
