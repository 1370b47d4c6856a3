"""Figures and outlines of chunks. A chunk is the rows of one series within one segment.

An outline is the few rows of a chunk that draw the same line when zoomed out: from each block
of rows the lowest, the highest, and the first NaN, infinity and negative infinity.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mindinsight.formats.event_scan import Rows
from mindinsight.model.series import Integers

# With 32 rows to a block, a chart of a million points reads about as much from the outlines
# when zoomed out as it reads from the rows when zoomed in.
BLOCK = 32
_LEAST_OUTLINED = 1024


class Chunk(NamedTuple):
    """One line of a segment's table. Positions count rows of the segment."""

    start: int
    size: int
    outline_start: int
    outline_size: int
    non_finite: int
    is_rising: bool
    """Each step is greater than the one before, so nothing within the chunk is superseded."""
    first_step: int
    last_step: int
    block_steps: float
    """The most steps that a block spans: a chart with wider pixels may draw the outline."""
    last: float
    min: float
    max: float


TABLE = np.dtype(list(zip(Chunk._fields, ["<u4"] * 5 + ["?"] + ["<i8"] * 2 + ["<f8"] * 4)))


def describe(rows: Rows, counts: Integers) -> tuple[NDArray[np.void], Rows]:
    """The table of a batch's chunks, and the rows of their outlines, to be stored after `rows`."""
    table = np.zeros(len(counts), TABLE)
    if not len(counts):
        return table, rows
    step, value = np.ascontiguousarray(rows["step"]), np.ascontiguousarray(rows["value"])
    last = np.cumsum(counts) - 1
    first = last - counts + 1
    table["start"], table["size"] = first, counts
    table["first_step"], table["last_step"] = step[first], step[last]

    rises = np.append(step[1:] > step[:-1], True)
    rises[last] = True
    table["is_rising"] = is_rising = np.logical_and.reduceat(rises, first)

    for_min = for_max = value
    if not (finite := np.isfinite(value)).all():
        for_min, for_max = np.where(finite, value, np.inf), np.where(finite, value, -np.inf)
        table["non_finite"] = np.add.reduceat(~finite, first, dtype=np.int64)
    table["min"] = np.minimum.reduceat(for_min, first)
    table["max"] = np.maximum.reduceat(for_max, first)
    with np.errstate(invalid="ignore"):
        table["last"] = value[last]

    table["block_steps"] = np.inf
    outlines, place = [np.empty(0, np.int64)], len(rows)
    for index in np.flatnonzero((counts >= _LEAST_OUTLINED) & is_rising):
        part, line = slice(first[index], last[index] + 1), table[index]
        kept = _outline(for_min[part], for_max[part], value[part] if line["non_finite"] else None)
        line["outline_start"], line["outline_size"] = place, len(kept)
        line["block_steps"] = np.diff(step[part][::BLOCK].astype(np.float64)).max()
        outlines.append(kept + part.start)
        place += len(kept)
    return table, rows.take(np.concatenate(outlines))


def _outline(for_min: NDArray[Any], for_max: NDArray[Any], raw: NDArray[Any] | None) -> Integers:
    # The last rows are kept whole, so each reduced block is followed by a row that bounds its span.
    whole = (len(for_min) - 1) // BLOCK * BLOCK
    starts = np.arange(0, whole, BLOCK)
    keep = np.zeros(len(for_min), bool)
    keep[0] = keep[whole:] = True
    keep[starts + for_min[:whole].reshape(-1, BLOCK).argmin(axis=1)] = True
    keep[starts + for_max[:whole].reshape(-1, BLOCK).argmax(axis=1)] = True
    if raw is not None:
        for found in (np.isnan(raw), raw == np.inf, raw == -np.inf):
            keep[starts + found[:whole].reshape(-1, BLOCK).argmax(axis=1)] = True
    return np.flatnonzero(keep)
