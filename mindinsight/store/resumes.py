"""From which step a restart marker or a resume replaces the earlier points of a series."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from mindinsight.model.series import Kind, SeriesKey
from mindinsight.store.event_index import EventIndex
from mindinsight.store.launches import HPARAMS, Stretch, were_written_together
from mindinsight.store.pieces import Piece, neighbors, pieces_of

_OUR_HPARAMS = SeriesKey(Kind.CONFIG, HPARAMS.tag)

NO_CUT = 2**63
"""Above every step."""
PLACEHOLDER = -(2**63)
"""The cut of a value that only declares a tag. It is below or at every step."""


class Resume(NamedTuple):
    """A launch goes on with the curve `lead` at `step`, after the file `previous`.

    If that is the training's main curve, the resume also tells which points of other series were
    abandoned.
    """

    lead: SeriesKey
    step: int
    previous: EventIndex
    is_main_curve: bool


def cuts_of(
    pieces: Sequence[Piece],
    key: SeriesKey,
    files: Sequence[EventIndex],
    resumes: Mapping[EventIndex, Resume],
) -> list[int]:
    """For each piece of a series, the step from which its points are replaced."""
    cuts, cut, remaining = [NO_CUT] * len(pieces), NO_CUT, len(pieces)
    for file in reversed(files):
        markers, stop, marked = file.markers, remaining, NO_CUT
        applied = len(markers)
        while remaining and pieces[remaining - 1].file is file:
            remaining -= 1
            before = pieces[remaining].markers_before
            marked, applied = min([marked, *markers[before:applied]]), before
            cuts[remaining] = min(cut, marked)
        if stop - remaining == 1 and _is_placeholder(pieces[remaining], key, pieces):
            cuts[remaining] = PLACEHOLDER
        if not remaining:
            break
        is_marked = bool(markers) and not _is_second_writer(pieces[remaining - 1].file, file)
        if file in resumes:
            resumption = _Resumption(resumes[file], file, key, pieces, remaining)
            cut = min(cut, resumption.cut())
            is_marked = is_marked and not resumption.counts_faster()
        if is_marked:
            cut = min(cut, *markers)
    return cuts


def _is_placeholder(piece: Piece, key: SeriesKey, pieces: Sequence[Piece]) -> bool:
    """`add_hparams` needs a value for each metric, also before the curve exists, such as 0."""
    steps = piece.chunk.steps
    if (steps.size, steps.first, key.kind) != (1, 0, Kind.SCALAR):
        return False
    is_measured = math.isfinite(steps.first_value) and not steps.first_value.is_integer()
    if is_measured or not (piece.file.has(HPARAMS) or piece.file.has(_OUR_HPARAMS)):
        return False
    return any(
        later.chunk.steps.last_time > steps.last_time and later.file.steps(key).is_curve
        for later in pieces
    )


def _is_second_writer(earlier: EventIndex, file: EventIndex) -> bool:
    """Whether a file was created a moment before another by the same job, for other series."""
    began_later = earlier.first_wall_time >= file.name.created + 1
    is_beside = were_written_together(earlier, file) or (began_later and not file.sizes)
    return is_beside and earlier.sizes.keys().isdisjoint(file.sizes)


class _Resumption:
    """One resume, as it bears on one series. That has `count` pieces before the resumed file."""

    def __init__(
        self, resume: Resume, file: EventIndex, key: SeriesKey, pieces: Sequence[Piece], count: int
    ) -> None:
        self._resume, self._file, self._key = resume, file, key
        self._pieces, self._count = pieces, count
        self._holder = pieces[count - 1].file
        """The last earlier file that has the series."""

    def cut(self) -> int:
        resume = self._resume
        if self._key == resume.lead:
            return resume.step
        rewritten = self._rewritten_from()
        if not self._covers_holder():
            return rewritten
        if not self._shares_axis():
            return min(rewritten, self._abandoned_by_time())
        return rewritten if rewritten <= resume.step else min(rewritten, self._abandoned_by_step())

    def counts_faster(self) -> bool:
        """Whether the series counts tokens or samples, to which a marker's step does not apply."""
        lead = self._resume.previous.steps(self._resume.lead)
        is_beyond = self._holder.steps(self._key).highest > 2 * (lead.highest + lead.max_rise)
        return is_beyond and self._covers_holder()

    def _rewritten_from(self) -> int:
        """Where the resumed launch takes up the series itself."""
        if not self._file.has(self._key):
            return NO_CUT
        steps, earlier = self._file.steps(self._key), self._stretch(self._pieces[0].file)
        stretch = Stretch.of(steps)
        if self._shares_axis():
            lead_interval = self._resume.previous.steps(self._resume.lead).max_rise
            if stretch.start >= self._resume.step - lead_interval and stretch.start > 0:
                return stretch.start
            if not steps.is_curve:
                return NO_CUT  # A result of an earlier checkpoint, such as the best.
        if not steps.is_curve:
            stretch = stretch._replace(interval=self._stretch(self._holder).interval)
        return NO_CUT if stretch.starts_over(earlier) else stretch.start

    def _covers_holder(self) -> bool:
        """Whether the series was written by a launch that the resume has abandoned in part."""
        resume, holder = self._resume, self._holder
        if not resume.is_main_curve or resume.step > resume.previous.steps(resume.lead).highest:
            return False
        return holder.has(resume.lead) or holder.last_wall_time < self._file.name.created

    def _shares_axis(self) -> bool:
        """Whether the series counts the lead's steps, and not epochs or tokens."""
        lead = self._resume.previous.steps(self._resume.lead)
        highest = self._holder.steps(self._key).highest
        return self._resume.step / 2 <= highest <= lead.highest + lead.max_rise

    def _abandoned_by_step(self) -> int:
        """A point at the resume's own step stays if it was written before the checkpoint."""
        step = self._resume.step
        _, point = neighbors(self._holder_pieces(), step)
        if point is None or point.step > step:
            return step
        moment = self._moment()
        return step + 1 if moment is not None and point.time < moment else step

    def _abandoned_by_time(self) -> int:
        steps, first = self._holder.steps(self._key), self._pieces[0].file
        counts_again = first is not self._holder and steps.first <= first.steps(self._key).first
        if not steps.is_curve or steps.descents or counts_again:
            return NO_CUT
        if (moment := self._moment()) is None:
            return NO_CUT
        cut = NO_CUT
        for place in reversed(range(self._count)):
            piece = self._pieces[place]
            if not piece.chunk.steps.last_time >= moment:
                break
            rows = piece.rows()
            cut = min(cut, int(rows["step"][np.argmax(rows["wall_time"] >= moment)]))
        return cut

    def _moment(self) -> float | None:
        """The time from which points were abandoned. None if the times cannot tell."""
        resume = self._resume
        lead, steps = resume.previous.steps(resume.lead), self._holder.steps(self._key)
        if not (steps.first_time < lead.last_time and lead.first_time < steps.last_time):
            return None  # The two series were not written side by side.
        kept, abandoned = neighbors(pieces_of([resume.previous], resume.lead), resume.step)
        if abandoned is None:
            return None
        is_coarse = kept is not None and kept.time == abandoned.time
        return float(np.nextafter(abandoned.time, np.inf)) if is_coarse else abandoned.time

    def _holder_pieces(self) -> list[Piece]:
        return pieces_of([self._holder], self._key)

    def _stretch(self, file: EventIndex) -> Stretch:
        return Stretch.of(file.steps(self._key))
