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
# An outline by step keeps up to six times as many rows of a block, and a chart must merge them.
_STEPS_IN_BLOCK = 256
# The means take a dozen temporary arrays. At this size, the allocator reuses their memory.
_POINTS_IN_SLICE = 1 << 16


def outline(rows: Rows, value: NDArray[Any]) -> Rows:
    """The outline in write order. Each row's `offset` is its position in the chunk."""
    positions = np.flatnonzero(_extremes(value, value, BLOCK))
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
    cuts = np.unique(np.searchsorted(step, step[::_POINTS_IN_SLICE])).tolist()
    parts, span = [], 0.0
    for start, stop in zip(cuts, [*cuts[1:], len(step)]):
        positions = np.arange(start, stop) if order is None else order[start:stop]
        part, part_span = _outline_of_sorted(rows, positions, step[start:stop], value[start:stop])
        parts.append(part)
        span = max(span, part_span)
    return np.concatenate(parts), span


def _outline_of_sorted(
    rows: Rows, positions: Integers, step: Integers, value: NDArray[Any]
) -> tuple[Rows, float]:
    """Of the rows at those positions, which hold every value of their steps."""
    is_first, mean, low, high = step_means(step, value)
    starts = np.flatnonzero(is_first)
    if len(starts) < max(MIN_OUTLINED, 2 * _STEPS_IN_BLOCK):
        kept, span = np.arange(len(starts)), 0.0
    else:
        is_kept = _extremes(mean, mean, _STEPS_IN_BLOCK)
        if len(starts) < len(step):
            is_kept |= _extremes(low, high, _STEPS_IN_BLOCK)
        kept, span = np.flatnonzero(is_kept), block_span(step[starts], _STEPS_IN_BLOCK)
    triples = np.repeat(rows.take(positions[starts[kept]]), 3)
    with np.errstate(invalid="ignore", over="ignore"):
        triples["value"] = np.stack([mean[kept], low[kept], high[kept]], axis=1).ravel()
    triples["offset"] = 0
    triples["offset"][::3] = np.append(starts, len(step))[kept + 1] - starts[kept]
    has_range = np.isfinite(low[kept]) & ((low[kept] != high[kept]) | ~np.isfinite(mean[kept]))
    is_needed = np.repeat(has_range, 3)
    is_needed[::3] = True
    return triples[is_needed], span


def block_span(step: Integers, block: int = BLOCK) -> float:
    """The most steps that a block of sorted steps spans."""
    return float(np.diff(step[::block].astype(np.float64)).max())


def _extremes(low: NDArray[Any], high: NDArray[Any], block: int) -> NDArray[np.bool_]:
    """Marks each block's lowest `low`, its highest `high`, and its first non-finite values."""
    # The last rows are kept whole, so each reduced block is followed by a row that bounds its span.
    whole = (len(low) - 1) // block * block
    starts = np.arange(0, whole, block)
    keep = np.zeros(len(low), bool)
    keep[0] = keep[whole:] = True
    lows, highs = low[:whole].reshape(-1, block), high[:whole].reshape(-1, block)
    if not (is_finite := np.isfinite(lows)).all():
        for is_kind in (np.isnan(lows), lows == np.inf, lows == -np.inf):
            keep[starts + is_kind.argmax(axis=1)] = True
        lows, highs = np.where(is_finite, lows, np.inf), np.where(is_finite, highs, -np.inf)
    keep[starts + lows.argmin(axis=1)] = keep[starts + highs.argmax(axis=1)] = True
    return keep
