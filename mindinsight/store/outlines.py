"""Outlines: the few rows of a chunk that draw the same line when zoomed out.

From each block they keep the lowest, the highest, and the first NaN, infinity and negative
infinity. Their rows point to no record, so the field `offset` is put to another use.
"""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mindinsight.formats.event_scan import Rows
from mindinsight.model.series import Integers
from mindinsight.store.step_means import step_means

# With 32 rows to a block, a chart of a million points reads about as much from the outlines
# when zoomed out as it reads from the rows when zoomed in.
BLOCK = 32
MIN_OUTLINED = 1024


def outline(rows: Rows, value: NDArray[Any]) -> Rows:
    """The outline in write order. Each row's `offset` is its position in the chunk."""
    positions = np.flatnonzero(_extremes(value))
    kept = rows.take(positions)
    kept["offset"] = positions
    return kept


def outline_by_step(rows: Rows, step: Integers, value: NDArray[Any]) -> tuple[Rows, float]:
    """The outline of the mean and range at each step, and the most steps that a block spans.

    A step has a row for its mean, whose `offset` is the number of its values. If they differ,
    rows for the lowest and the highest follow, with an `offset` of 0. So `offset` is a weight.
    """
    order = np.argsort(step, kind="stable") if (step[1:] < step[:-1]).any() else None
    if order is not None:
        step, value = step[order], value[order]
    is_first, mean, low, high = step_means(step, value)
    starts = np.flatnonzero(is_first)
    if len(starts) < MIN_OUTLINED:
        kept, span = np.arange(len(starts)), 0.0
    else:
        kept = np.flatnonzero(
            _extremes(mean) | _extremes(low, np.argmin) | _extremes(high, np.argmax)
        )
        span = block_span(step[starts])
    triples = np.repeat(rows.take(starts[kept] if order is None else order[starts[kept]]), 3)
    with np.errstate(invalid="ignore", over="ignore"):
        triples["value"] = np.stack([mean[kept], low[kept], high[kept]], axis=1).ravel()
    triples["offset"] = 0
    triples["offset"][::3] = np.append(starts, len(step))[kept + 1] - starts[kept]
    has_range = np.isfinite(low[kept]) & ((low[kept] != high[kept]) | ~np.isfinite(mean[kept]))
    is_needed = np.repeat(has_range, 3)
    is_needed[::3] = True
    return triples[is_needed], span


def block_span(step: Integers) -> float:
    """The most steps that a block of sorted steps spans."""
    return float(np.diff(step[::BLOCK].astype(np.float64)).max())


def _extremes(value: NDArray[Any], only: Any = None) -> NDArray[np.bool_]:
    """Marks the values to keep. `only` restricts them to `np.argmin` or `np.argmax`."""
    # The last rows are kept whole, so each reduced block is followed by a row that bounds its span.
    whole = (len(value) - 1) // BLOCK * BLOCK
    starts, blocks = np.arange(0, whole, BLOCK), value[:whole].reshape(-1, BLOCK)
    keep = np.zeros(len(value), bool)
    keep[0] = keep[whole:] = True
    is_finite = np.isfinite(blocks)
    are_all_finite = is_finite.all()
    for extreme, stand_in in ((np.argmin, np.inf), (np.argmax, -np.inf)):
        if only in (None, extreme):
            finite = blocks if are_all_finite else np.where(is_finite, blocks, stand_in)
            keep[starts + extreme(finite, axis=1)] = True
    if not are_all_finite:
        for is_kind in (np.isnan(blocks), blocks == np.inf, blocks == -np.inf):
            keep[starts + is_kind.argmax(axis=1)] = True
    return keep
