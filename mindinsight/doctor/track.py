"""What rules see of a series: a summary of bounded size to which every point has contributed.

Extending it costs what the new points cost, and gives the same as summarising all at once.
"""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np

from mindinsight.doctor.jumps import CONTEXT, GROUP, Jump, jumps_in
from mindinsight.model.series import Floats, Integers, Points

MOST_BLOCKS, RECENT = 2048, 8192
BEFORE_RESUME, AFTER_RESUME = 60, 20
_FIRST, _MOST_JUMPS, _MOST_PAUSES = 64, 256, 8
_MOST_AT_ONCE = MOST_BLOCKS * RECENT // 4
"""So that no block outgrows the recent points, from which it is completed."""
_LARGEST = 1e150
"""Sums and squares of this are still finite."""

_NONE = Points.from_rows([])


class Blocks(NamedTuple):
    """Stretches of equally many points. `step` and `time` are those of each one's first point."""

    step: Integers
    time: Floats
    mean: Floats
    high: Floats
    high_step: Integers

    @staticmethod
    def of(points: Points, size: int) -> Blocks:
        """The points are a whole number of blocks."""
        if size == 1:
            return Blocks(points.step, points.wall_time, points.value, points.value, points.step)
        rows = points.value.reshape(-1, size)
        highest = np.arange(0, len(points), size) + rows.argmax(axis=1)
        firsts = points.step[::size].copy(), points.wall_time[::size].copy()
        return Blocks(*firsts, rows.mean(axis=1), points.value[highest], points.step[highest])

    def part(self, where: Any) -> Blocks:
        return Blocks(*(column[where] for column in self))

    def followed_by(self, later: Blocks) -> Blocks:
        return Blocks._make(map(np.concatenate, zip(self, later)))

    def paired(self) -> Blocks:
        """Half as many. An odd one at the end is dropped."""
        a, b = (self.part(slice(start, len(self.step) // 2 * 2, 2)) for start in (0, 1))
        high_step = np.where(b.high > a.high, b.high_step, a.high_step)
        return Blocks(a.step, a.time, (a.mean + b.mean) / 2, np.maximum(a.high, b.high), high_step)


class NonFinite(NamedTuple):
    """The first such value, how many there are, and whether the last point is one."""

    step: int
    value: float
    total: int
    is_lasting: bool


class Resume(NamedTuple):
    step: int
    before: Floats
    after: Floats


class Pause(NamedTuple):
    """The time that passed after a step."""

    seconds: float
    step: int


@dataclass(frozen=True, eq=False)
class Track:
    """Only `non_finite`, `last_step` and `last_time` are about values that are not finite."""

    tag: str
    resumes: tuple[Resume, ...] = ()
    count: int = 0
    first: Floats = field(default_factory=lambda: _NONE.value)
    recent: Points = _NONE
    least: float = np.inf
    constant_since: int = 0
    """The step from which all values equal the last."""
    non_finite: NonFinite | None = None
    last_step: int = 0
    last_time: float = 0
    jumps: tuple[Jump, ...] = ()
    """The highest, by rising step."""
    pauses: tuple[Pause, ...] = ()
    """The longest first. Those before a resume are not among them."""
    block_size: int = 1
    _whole: Blocks = field(default_factory=lambda: Blocks.of(_NONE, 1))

    @staticmethod
    def begun(tag: str, resumes: tuple[int, ...] = ()) -> Track:
        return Track(tag, tuple(Resume(step, _NONE.value, _NONE.value) for step in resumes))

    @property
    def blocks(self) -> Blocks:
        """Of all points. The last may be shorter than the others."""
        if rest := self.count % self.block_size:
            return self._whole.followed_by(Blocks.of(self.recent.take(slice(-rest, None)), rest))
        return self._whole

    @property
    def first_step(self) -> int:
        return int(self._whole.step[0])

    @property
    def span(self) -> int:
        """From the first finite value's step to the last one's."""
        return int(self.recent.step[-1]) - self.first_step

    @property
    def last(self) -> float:
        return float(self.recent.value[-1])

    def extended(self, points: Points) -> Track:
        """With points of later steps."""
        if not len(points):
            return self
        if len(points) > (most := max(self.count, _MOST_AT_ONCE)):
            half = self.extended(points.take(slice(most)))
            return half.extended(points.take(slice(most, None)))
        last_step, last_time = int(points.step[-1]), float(points.wall_time[-1])
        is_finite = np.isfinite(points.value)
        non_finite = self._non_finite(points, is_finite)
        noted = replace(self, non_finite=non_finite, last_step=last_step, last_time=last_time)
        finite = points if is_finite.all() else points.take(is_finite)
        with np.errstate(all="ignore"):
            return noted._grown(finite) if len(finite) else noted

    def _non_finite(self, points: Points, is_finite: Any) -> NonFinite | None:
        known, count = self.non_finite, len(points) - int(np.count_nonzero(is_finite))
        if not known and count:
            place = is_finite.argmin()
            known = NonFinite(int(points.step[place]), float(points.value[place]), 0, True)
        return known and known._replace(total=known.total + count, is_lasting=not is_finite[-1])

    def _grown(self, new: Points) -> Track:
        if (least := float(new.value.min())) < -_LARGEST or new.value.max() > _LARGEST:
            new = replace(new, value=np.clip(new.value, -_LARGEST, _LARGEST))
        known, count = len(self.recent), self.count + len(new)
        both = Points(*map(np.concatenate, zip(self.recent.columns, new.columns))) if known else new
        offset = self.count - known

        size, whole = self.block_size, self._whole
        while count // size > MOST_BLOCKS:
            size, whole = 2 * size, whole.paired()
        added = both.take(slice(len(whole.step) * size - offset, count // size * size - offset))

        changes = np.flatnonzero(both.value[max(known - 1, 0) :] != both.value[-1])
        constant_from = changes[-1] + max(known, 1) if len(changes) else None
        kept = max(RECENT, 4 * size)
        return replace(
            self,
            resumes=tuple(_filled(resume, both) for resume in self.resumes),
            count=count,
            first=np.append(self.first, new.value[: _FIRST - len(self.first)]),
            recent=Points(*(column[-kept:].copy() for column in both.columns)),
            least=min(self.least, least),
            constant_since=(
                self.constant_since
                if constant_from is None and known
                else int(both.step[constant_from or 0])
            ),
            jumps=self._jumps(both, offset),
            pauses=self._pauses(both.take(slice(max(known - 1, 0), None))),
            block_size=size,
            _whole=whole.followed_by(Blocks.of(added, size)),
        )

    def _jumps(self, both: Points, offset: int) -> tuple[Jump, ...]:
        """The last group may have been incomplete, so it is looked at again."""
        again = self.count // GROUP * GROUP
        start = max(again - CONTEXT, 0)
        found = jumps_in(both.take(slice(start - offset, None)), again - start, _MOST_JUMPS)
        earlier = [one for one in self.jumps if one.peak_step < both.step[again - offset]]
        highest = sorted([*earlier, *found], key=lambda one: -one.rise)[:_MOST_JUMPS]
        return tuple(sorted(highest))

    def _pauses(self, points: Points) -> tuple[Pause, ...]:
        gaps = np.diff(points.wall_time)
        resumed = np.searchsorted(points.step, [resume.step for resume in self.resumes]) - 1
        gaps[resumed[(resumed >= 0) & (resumed < len(gaps))]] = 0
        long = np.flatnonzero((gaps >= 1) & (gaps < np.inf))
        longest = long[np.argsort(gaps[long])[-_MOST_PAUSES:]]
        found = map(Pause, gaps[longest].tolist(), points.step[longest].tolist())
        return tuple(sorted([*self.pauses, *found], reverse=True)[:_MOST_PAUSES])


def _filled(resume: Resume, points: Points) -> Resume:
    if len(resume.after) == AFTER_RESUME:
        return resume
    place = int(np.searchsorted(points.step, resume.step))
    before = points.value[max(place - BEFORE_RESUME, 0) : place].copy()
    return Resume(resume.step, before, points.value[place : place + AFTER_RESUME].copy())
