"""Keeping the tracks of a run's series up to date."""

from __future__ import annotations

from typing import NamedTuple

from mindinsight.doctor.track import Track
from mindinsight.model.series import Kind, SeriesKey
from mindinsight.store.run import Run
from mindinsight.store.series_reader import ReadCursor


class _Followed(NamedTuple):
    """`settled` lacks the last step, to which a writer may yet add values."""

    cursor: ReadCursor | None
    settled: Track


class Tracks:
    """Each call reads only what a series has gained since the last."""

    def __init__(self) -> None:
        self._followed: dict[tuple[str, str], _Followed] = {}

    def of(self, run: Run, tag: str) -> Track:
        cursor, known = self._followed.get((run.name, tag)) or _Followed(None, Track(tag))
        delta = run.read(SeriesKey(Kind.SCALAR, tag), lambda series: series.since(cursor))
        known = Track.begun(tag, delta.resumes) if delta.is_whole else known
        settled = known.extended(delta.points.take(slice(-1)))
        self._followed[run.name, tag] = _Followed(delta.cursor, settled)
        return settled.extended(delta.points.take(slice(-1, None)))
