"""Which runs went NaN or infinite, for rankings that must not reward that."""

from __future__ import annotations

import math

from mindinsight.lineage import figures
from mindinsight.lineage.columns import tag_of
from mindinsight.lineage.table import RunTable
from mindinsight.model.losses import ends_dead
from mindinsight.model.metric_names import is_loss
from mindinsight.model.series import Kind, SeriesKey
from mindinsight.store.run import Run

_TRANSFORMERS_LOSS = "train/loss"
"""The Trainer of Transformers logs 0 here in place of a NaN."""


def has_diverged(table: RunTable, column: str, row: int) -> bool:
    """Whether a run's cell, the end of the column's scalar, or the end of its loss is not finite.

    The cell alone hides that: `best:` skips NaN, and an accuracy stays finite when the loss is not.
    """
    run, tag = table.runs[row], tag_of(column)
    if _is_non_finite(table.values(column)[row]):
        return True
    if tag is not None and _is_non_finite(figures.last(run, tag)):
        return True
    return run.remembered(_has_broken_loss, lambda: _has_broken_loss(run))


def _is_non_finite(cell: object) -> bool:
    return isinstance(cell, float) and not math.isfinite(cell)


def _has_broken_loss(run: Run) -> bool:
    """An auxiliary loss that was never finite is unused, so it counts only if all losses are."""
    losses = [tag for tag in run.tags(Kind.SCALAR) if is_loss(tag)]
    broken = [tag for tag in losses if _is_non_finite(figures.last(run, tag))]
    if broken and broken == losses:
        return True
    if any(run.stats(SeriesKey(Kind.SCALAR, tag)).min is not None for tag in broken):
        return True
    if figures.last(run, _TRANSFORMERS_LOSS) == 0:
        values = run.points(SeriesKey(Kind.SCALAR, _TRANSFORMERS_LOSS)).value
        return ends_dead(values, values[0])
    return False
