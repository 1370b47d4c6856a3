"""What a run holds, in figures."""

from __future__ import annotations

from mindinsight.model.series import Kind, SeriesKey, SeriesStats
from mindinsight.store.run import Run


def scalar_stats(run: Run) -> dict[str, SeriesStats]:
    return {tag: run.stats(SeriesKey(Kind.SCALAR, tag)) for tag in run.tags(Kind.SCALAR)}


def without_view(run: Run) -> dict[str, int]:
    """How many values of each sort the run holds that no view shows."""
    return {tag: run.stats(SeriesKey(Kind.OTHER, tag)).count for tag in run.tags(Kind.OTHER)}
