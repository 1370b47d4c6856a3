"""Putting a series' pieces together as a line, from their outlines where a chart allows it."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np

from mindinsight.formats.event_scan import Rows
from mindinsight.model.series import Integers, Points, StepCurve
from mindinsight.store.arrangement import Arrangement
from mindinsight.store.outlines import BLOCK
from mindinsight.store.pieces import Piece
from mindinsight.store.resumes import PLACEHOLDER
from mindinsight.store.step_means import Weights, step_means
from mindinsight.store.step_pattern import StepPattern

# Places in write order stay within this, so that no step of a file can make them overflow.
_MAX_PLACE = 2**61
_NO_POINTS = Points.from_rows([])
_NO_PLACES = _NO_POINTS.step


class Replaced(NamedTuple):
    """Points that a resume has replaced, in write order, and where each stretch of them begins."""

    points: Points = _NO_POINTS
    starts: Integers = _NO_PLACES


def averaged(
    points: Points, weight: Weights | None = None, results: Points = _NO_POINTS
) -> StepCurve:
    """The curve of points that are sorted by step."""
    is_first, mean, low, high = step_means(points.step, points.value, weight)
    means = Points(points.step[is_first], points.wall_time[is_first], mean)
    return StepCurve(means.step, means, results, low, high)


class _View(NamedTuple):
    low: float = -math.inf
    high: float = math.inf
    steps_per_pixel: float = -1
    """Negative for all points."""


class Sketcher:
    """Any method that reads may raise StaleIndexError."""

    def __init__(self, pieces: Sequence[Piece], arrangement: Arrangement) -> None:
        self._pieces, self._arrangement = pieces, arrangement
        self._on_curve = [p for p in range(len(pieces)) if arrangement.is_on_curve(p)]

    def places(self, steps: Integers) -> Integers:
        """Where all current points lie on the step axis."""
        return self._in_write_order(np.arange(len(steps))) if self._arrangement.spacing else steps

    def whole(self, with_replaced: bool) -> tuple[StepCurve, Replaced]:
        replaced = self._with_replaced_points() if with_replaced else []
        parts = self._parts(sorted({*self._with_current_points(), *replaced}), _View())
        stretches = parts.stretches() if with_replaced else Replaced()
        if not self._arrangement.spacing:
            return self._by_step(parts), stretches
        points = Points.from_rows(parts.current)
        return StepCurve(self.places(points.step), points, _NO_POINTS), stretches

    def sketch(self, low: float, high: float, pixels: int) -> tuple[StepCurve, Replaced]:
        """The range, and its neighbours on both sides. An infinite bound is the end of the data.

        A point is left out only if a more extreme one lies within a pixel of it.
        """
        replaced = self._with_replaced_points()
        if self._arrangement.spacing and replaced:
            return self.whole(with_replaced=True)
        if self._arrangement.spacing:
            return self._sketch_in_write_order(low, high, pixels), Replaced()
        steps = self._arrangement.steps
        span = (steps.highest if high == math.inf else high) - (
            steps.lowest if low == -math.inf else low
        )
        view = _View(low, high, span / pixels)
        places = set(self._near(view))
        for place in replaced:
            steps = self._pieces[place].chunk.steps
            if steps.lowest <= high and low <= steps.highest:
                places.add(place)
        parts = self._parts(sorted(places), view)
        return self._by_step(parts), parts.stretches()

    def _with_current_points(self) -> list[int]:
        cuts, pieces = self._arrangement.cuts, self._pieces
        return [place for place in self._on_curve if pieces[place].chunk.steps.lowest < cuts[place]]

    def _with_replaced_points(self) -> list[int]:
        cuts = enumerate(zip(self._pieces, self._arrangement.cuts))
        return [
            place for place, (piece, cut) in cuts if PLACEHOLDER < cut <= piece.chunk.steps.highest
        ]

    def _near(self, view: _View) -> Iterable[int]:
        """The pieces with current points in view, and the nearest on either side."""
        before, after = [], []
        for place in self._with_current_points():
            steps = self._pieces[place].chunk.steps
            if (end := min(steps.highest, self._arrangement.cuts[place] - 1)) < view.low:
                before.append((end, place))
            elif steps.lowest > view.high:
                after.append((steps.lowest, place))
            else:
                yield place
        yield from (place for _, place in [*sorted(before)[-1:], *sorted(after)[:1]])

    def _parts(self, places: Iterable[int], view: _View) -> _Parts:
        parts = _Parts()
        for place in places:
            piece, cut = self._pieces[place], self._arrangement.cuts[place]
            steps = piece.chunk.steps
            rows, is_weighted = piece.sketch(view.steps_per_pixel)
            is_cropped = steps.lowest < view.low or view.high < steps.highest
            if cut <= steps.highest:
                below = piece.below(cut, rows)
                above = rows[below.stop :] if isinstance(below, slice) else rows[~below]
                parts.add_replaced(_cropped(above, view, steps) if is_cropped else above, piece)
                rows = rows[below]
            if place not in self._arrangement.results:
                parts.add_current(_cropped(rows, view, steps) if is_cropped else rows, is_weighted)
        return parts

    def _by_step(self, parts: _Parts) -> StepCurve:
        arrangement = self._arrangement
        results = self._results()
        points, weight = Points.from_rows(parts.current), parts.weights()
        parts.current.clear()
        if arrangement.steps.descents:
            order = np.argsort(points.step, kind="stable")
            points, weight = points.take(order), None if weight is None else weight[order]
        elif not arrangement.steps.repeats:
            return StepCurve(points.step, points, results)
        return averaged(points, weight, results)

    def _results(self) -> Points:
        cuts, pieces = self._arrangement.cuts, self._pieces
        places = sorted(self._arrangement.results, key=lambda p: (pieces[p].chunk.steps.first, p))
        current = (pieces[p] for p in places if pieces[p].chunk.steps.first < cuts[p])
        return Points.from_rows([piece.rows() for piece in current])

    def _in_write_order(self, positions: Integers) -> Integers:
        first, spacing = self._origin_and_spacing()
        return first + spacing * positions

    def _origin_and_spacing(self) -> tuple[int, int]:
        steps = self._arrangement.steps
        first = min(max(steps.first, -_MAX_PLACE), _MAX_PLACE)
        return first, min(self._arrangement.spacing or 1, _MAX_PLACE // steps.size)

    def _sketch_in_write_order(self, low: float, high: float, pixels: int) -> StepCurve:
        (first, spacing), size = self._origin_and_spacing(), self._arrangement.steps.size
        bounds = np.clip([(low - first) / spacing - 1, (high - first) / spacing + 2], 0, size)
        start, stop = min(int(bounds[0]), size - 1), max(math.ceil(bounds[1]), 1)
        is_zoomed_out = stop - start >= BLOCK * pixels
        parts, positions, offset = [], [], 0
        for piece in (self._pieces[place] for place in self._on_curve):
            begin, end = max(start - offset, 0), min(stop - offset, piece.chunk.steps.size)
            if begin < end and is_zoomed_out and piece.chunk.outline_size:
                parts.append(piece.outline())
                positions.append(offset + parts[-1]["offset"].astype(np.int64))
            elif begin < end:
                parts.append(piece.rows(begin, end))
                positions.append(offset + np.arange(begin, end))
            offset += piece.chunk.steps.size
        x = self._in_write_order(np.concatenate([_NO_PLACES, *positions]))
        return StepCurve(x, Points.from_rows(parts), _NO_POINTS)


class _Parts:
    """The rows that were read, piece by piece."""

    def __init__(self) -> None:
        self.current: list[Rows] = []
        self._are_weighted: list[bool] = []
        self._replaced: list[Rows] = []
        self._starts: list[int] = []
        self._size = 0
        self._section: object = None

    def add_current(self, rows: Rows, is_weighted: bool) -> None:
        self.current.append(rows)
        self._are_weighted.append(is_weighted)

    def add_replaced(self, rows: Rows, piece: Piece) -> None:
        if not len(rows):
            return
        if (section := (piece.file, piece.markers_before)) != self._section:
            self._section = section
            self._starts.append(self._size)
        self._replaced.append(rows)
        self._size += len(rows)

    def weights(self) -> Weights | None:
        if not any(self._are_weighted):
            return None
        weights, start = np.ones(sum(map(len, self.current)), np.uint32), 0
        for rows, is_weighted in zip(self.current, self._are_weighted):
            if is_weighted:
                weights[start : start + len(rows)] = rows["offset"]
            start += len(rows)
        return weights

    def stretches(self) -> Replaced:
        return Replaced(Points.from_rows(self._replaced), np.array(self._starts, np.int64))


def _cropped(rows: Rows, view: _View, steps: StepPattern) -> Rows:
    """The rows that are in view, and those of the nearest step on either side."""
    step = np.ascontiguousarray(rows["step"])
    if steps.descents:
        first = step.max(initial=steps.lowest, where=step < view.low)
        last = step.min(initial=steps.highest, where=step > view.high)
        in_view: Rows = rows[(first <= step) & (step <= last)]
        return in_view
    if not len(rows):
        return rows
    start, stop = np.searchsorted(step, view.low), np.searchsorted(step, view.high, "right")
    first, last = step[max(start - 1, 0)], step[min(stop, len(step) - 1)]
    return rows[np.searchsorted(step, first) : np.searchsorted(step, last, "right")]
