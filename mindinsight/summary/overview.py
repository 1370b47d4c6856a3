"""What a run holds, in figures."""

from __future__ import annotations

from mindinsight.model.series import Kind, SeriesKey, SeriesStats
from mindinsight.store.run import Run

VIEWABLE = (Kind.SCALAR, Kind.HISTOGRAM, Kind.IMAGE, Kind.TENSOR, Kind.TEXT)


def scalar_stats(run: Run) -> dict[str, SeriesStats]:
    return {tag: run.stats(SeriesKey(Kind.SCALAR, tag)) for tag in run.tags(Kind.SCALAR)}


def without_view(run: Run) -> dict[str, int]:
    """How many values of each sort the run holds that no view shows."""
    stats = {tag: run.stats(SeriesKey(Kind.OTHER, tag)) for tag in run.tags(Kind.OTHER)}
    return {tag: one.count + one.superseded for tag, one in stats.items()}
