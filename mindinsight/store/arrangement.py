"""How the pieces of a series make up its curve: what is replaced, set aside or counted once."""

from __future__ import annotations

import pickle
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from mindinsight.model.series import VIEWABLE, Kind, SeriesKey
from mindinsight.store.event_index import EventIndex
from mindinsight.store.pieces import Piece, is_duplicate, neighbors
from mindinsight.store.resumes import NO_CUT, PLACEHOLDER, Resume, cuts_of
from mindinsight.store.step_pattern import StepPattern, is_same_value, joined


@dataclass(frozen=True)
class Arrangement:
    """`cuts` has the step from which each piece is replaced. The sets hold places of pieces."""

    cuts: Sequence[int]
    steps: StepPattern
    """Of the curve, with its replaced points, but without the moves back to a resume."""
    results: frozenset[int] = frozenset()
    """Those that stand beside the curve."""
    spacing: int | None = None
    """If the points go in write order, the steps from one to the next on a chart."""
    has_duplicates: bool = False
    duplicate_ends: frozenset[int] = frozenset()
    """Those whose last point is written again as the first of the next."""

    def is_on_curve(self, place: int) -> bool:
        return place not in self.results and self.cuts[place] != PLACEHOLDER


def arranged(
    pieces: Sequence[Piece],
    key: SeriesKey,
    files: Sequence[EventIndex],
    resumes: Mapping[EventIndex, Resume],
) -> Arrangement:
    """May raise StaleIndexError. It reads points only where the patterns leave a question open."""
    if key.kind not in VIEWABLE:
        cuts = [NO_CUT] * len(pieces)
        return Arrangement(cuts, _Chain(pieces, cuts, range(len(pieces))).steps)
    cuts = cuts_of(pieces, key, files, resumes)
    places = [place for place, cut in enumerate(cuts) if cut != PLACEHOLDER] or [0]
    whole = _Chain(pieces, cuts, places)
    if not whole.steps.descents and not whole.steps.repeats:
        return Arrangement(cuts, whole.steps)

    results = frozenset(_results(pieces, cuts, places) if key.kind is Kind.SCALAR else ())
    curve = _Chain(pieces, cuts, [p for p in places if p not in results]) if results else whole
    steps = curve.steps
    if steps.counts_again and curve.descends_within_file:
        spacing = round(steps.total_rise / (steps.rises + steps.repeats or 1))
        return Arrangement(cuts, whole.steps, spacing=max(spacing, 1))
    # Where some step has different values, equal ones are as real: two episodes may score alike.
    has_duplicates = not steps.descents and 0 < steps.duplicates == steps.repeats <= steps.size / 2
    if has_duplicates and key.kind is not Kind.SCALAR:
        has_duplicates = curve.repeats_contents(key)
    if not steps.is_curve and not has_duplicates:
        return Arrangement(cuts, steps, spacing=1)
    duplicate_ends = frozenset(curve.duplicate_starts.values() if has_duplicates else ())
    return Arrangement(cuts, steps, results, None, has_duplicates, duplicate_ends)


class _Chain:
    """Some of the pieces, one after the other."""

    def __init__(self, pieces: Sequence[Piece], cuts: Sequence[int], places: Sequence[int]) -> None:
        self._pieces, self._places = pieces, places
        self.steps = pieces[places[0]].chunk.steps
        self.duplicate_starts: dict[int, int] = {}
        """For a piece that begins with a duplicate, the piece before it."""
        for before, place in zip(places, places[1:]):
            earlier, later = pieces[before], pieces[place]
            is_connected = cuts[before] > later.chunk.steps.first or (
                earlier.file is later.file and earlier.markers_before == later.markers_before
            )
            if is_connected and _repeats_point(earlier, later):
                self.duplicate_starts[place] = before
            self.steps = self.steps.followed_by(later.chunk.steps, is_connected)

    @property
    def descends_within_file(self) -> bool:
        """A later file that starts over, such as a second evaluation, is no further epoch."""
        by_file = groupby(self._places, lambda place: self._pieces[place].file)
        return any(
            joined(self._pieces[place].chunk.steps for place in places).descents
            for _, places in by_file
        )

    def repeats_contents(self, key: SeriesKey) -> bool:
        """A row holds only one number for an image or a histogram, so their contents must tell."""
        for place in self._places:
            piece, before = self._pieces[place], self.duplicate_starts.get(place)
            if before is not None:
                earlier = self._pieces[before]
                last = earlier.chunk.steps.size - 1
                if _digest(earlier, key, last) != _digest(piece, key, 0):
                    return False
            if piece.chunk.steps.duplicates:
                rows = piece.rows()
                for position in np.flatnonzero(is_duplicate(rows["step"], rows["value"])).tolist():
                    if _digest(piece, key, position - 1) != _digest(piece, key, position):
                        return False
        return True


def _digest(piece: Piece, key: SeriesKey, position: int) -> int:
    memo, slot = piece.segment.memo, (_digest, piece.chunk.start + position)
    if slot not in memo:
        content = piece.content(key, position)
        memo[slot] = hash(content if isinstance(content, str) else pickle.dumps(content))
    digest: int = memo[slot]
    return digest


def _repeats_point(earlier: Piece, later: Piece) -> bool:
    before, after = earlier.chunk.steps, later.chunk.steps
    return before.last == after.first and bool(is_same_value(before.last_value, after.first_value))


def _results(pieces: Sequence[Piece], cuts: Sequence[int], places: Sequence[int]) -> Iterator[int]:
    """The pieces with a lone value that neither extends the curve nor fills a gap in it."""
    lone = _lone_values(pieces, places)
    on_curve = [place for place in places if place not in lone]
    steps = _Chain(pieces, cuts, on_curve).steps if on_curve else None
    if steps is None or not steps.rises:
        return
    curve = [pieces[place] for place in on_curve]
    end = max(min(pieces[place].chunk.steps.highest, cuts[place] - 1) for place in on_curve)
    for before, place in zip([None, *places], places):
        if place not in lone or (step := pieces[place].chunk.steps.first) > end:
            continue
        if (
            before is not None
            and before not in lone
            and _repeats_point(pieces[before], pieces[place])
        ):
            continue
        if not _fills_gap(curve, steps, step):
            yield place


def _lone_values(pieces: Sequence[Piece], places: Sequence[int]) -> set[int]:
    """The pieces of a file that has only one step, and a file's last point if it does not rise."""
    lone: set[int] = set()
    for _, group in groupby(places, lambda place: pieces[place].file):
        in_file = list(group)
        patterns = [pieces[place].chunk.steps for place in in_file]
        if all(steps.lowest == steps.highest == patterns[0].first for steps in patterns):
            lone.update(in_file)
        elif len(in_file) > 1 and patterns[-1].size == 1:
            *_, before, last = (pieces[place] for place in in_file)
            if before.markers_before == last.markers_before and _is_after_curve(patterns):
                lone.add(in_file[-1])
    return lone


def _is_after_curve(patterns: Sequence[StepPattern]) -> bool:
    """Whether the last point goes back, or is the only one with a second value for its step."""
    *curve, last = patterns
    if last.first != curve[-1].last:
        return last.first < curve[-1].last
    inner = sum(steps.repeats for steps in curve)
    return not inner and all(a.last != b.first for a, b in zip(curve, curve[1:]))


def _fills_gap(curve: Sequence[Piece], steps: StepPattern, step: int) -> bool:
    """Whether a step is as far from the curve's own as a late point of that curve would be."""
    if abs(step) < steps.min_rise / 2:  # Step 0 often means that there is no step.
        return False
    if steps.max_rise == 1 and steps.lowest <= step:
        return False
    distances = (abs(point.step - step) for point in neighbors(curve, step) if point)
    return min(distances) >= steps.min_rise / 2
