"""A segment's table, which describes each of its chunks.

A chunk is the rows of one series within one segment. It also ends at a restart marker, and
before a last row whose step does not rise, since that row may be a result beside the curve.
"""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mindinsight.formats.event_scan import Batch, Rows
from mindinsight.model.series import Integers
from mindinsight.store import outlines, step_pattern
from mindinsight.store.step_pattern import StepPattern


class Chunk(NamedTuple):
    """One line of a segment's table. Positions count rows of the segment."""

    series: int
    """Its place among the segment's tags."""
    markers_before: int
    """How many of the segment's restart markers precede it."""
    start: int
    outline_start: int
    outline_size: int
    by_step_start: int
    by_step_size: int
    """Of the outline by step. It is 0 where the outline in write order serves for both."""
    non_finite: int
    block_span: float
    """The most steps that a block spans: a chart with wider pixels may draw an outline."""
    value_at_highest: float
    """The last value that was written at the highest step."""
    min: float
    max: float
    steps: StepPattern

    @staticmethod
    def of(line: tuple[Any, ...]) -> Chunk:
        pattern = StepPattern._make(line[_OWN_COLUMNS:])
        return Chunk._make((*line[:_OWN_COLUMNS], pattern))


_OWN_COLUMNS = len(Chunk._fields) - 1
TABLE = np.dtype([*zip(Chunk._fields, ["<u4"] * 8 + ["<f8"] * 4), *step_pattern.COLUMNS])


def describe(batch: Batch) -> tuple[NDArray[Any], Rows]:
    """The table of a batch's chunks, and the rows of their outlines, to be stored after its own."""
    rows = batch.rows
    if not len(rows):
        return np.zeros(0, TABLE), rows
    step, value = np.ascontiguousarray(rows["step"]), np.ascontiguousarray(rows["value"])
    table = _lines(batch, step)
    first = table["start"].astype(np.int64)
    step_pattern.fill_in(table, step, value, rows["wall_time"], first)

    for_min = for_max = value
    if not (finite := np.isfinite(value)).all():
        for_min, for_max = np.where(finite, value, np.inf), np.where(finite, value, -np.inf)
        table["non_finite"] = np.add.reduceat(~finite, first, dtype=np.int64)
    table["min"] = np.minimum.reduceat(for_min, first)
    table["max"] = np.maximum.reduceat(for_max, first)
    table["value_at_highest"] = table["last_value"]
    if table["descents"].any():
        at_highest = np.flatnonzero(step == np.repeat(table["highest"], table["size"]))
        last_at_highest = at_highest[np.searchsorted(at_highest, first + table["size"]) - 1]
        with np.errstate(invalid="ignore"):
            table["value_at_highest"] = value[last_at_highest]
    return table, _add_outlines(table, rows, step, value)


def _lines(batch: Batch, step: Integers) -> NDArray[Any]:
    """A table that says only where each chunk starts, and what it belongs to."""
    ends = np.cumsum(batch.counts)
    firsts = starts = ends - batch.counts
    last = ends[batch.counts > 1] - 1
    cuts = last[step[last] <= step[last - 1]]
    markers = np.array([marker.offset - batch.start for marker in batch.restarts], np.int64)
    if len(markers):
        markers_before = np.searchsorted(markers, batch.rows["offset"].astype(np.int64))
        cuts = np.append(cuts, np.flatnonzero(markers_before[1:] != markers_before[:-1]) + 1)
    if len(cuts):
        starts = np.union1d(firsts, cuts)
    table = np.zeros(len(starts), TABLE)
    table["start"] = starts
    table["series"] = np.searchsorted(firsts, starts, "right") - 1
    if len(markers):
        table["markers_before"] = markers_before[starts]
    return table


def _add_outlines(table: NDArray[Any], rows: Rows, step: Integers, value: NDArray[Any]) -> Rows:
    table["block_span"] = np.inf
    parts, position = [rows[:0]], len(rows)
    for index in np.flatnonzero(table["size"] >= outlines.MIN_OUTLINED):
        line = table[index]
        steps = Chunk.of(line.item()).steps
        part = slice(line["start"], line["start"] + steps.size)
        parts.append(outlines.outline(rows[part], value[part]))
        line["outline_start"], line["outline_size"] = position, len(parts[-1])
        position += len(parts[-1])
        if not steps.descents and steps.repeats == steps.duplicates:
            line["block_span"] = outlines.block_span(step[part])
        elif not steps.counts_again:  # That is drawn in write order, and sorting it takes long.
            by_step, line["block_span"] = outlines.outline_by_step(
                rows[part], step[part], value[part]
            )
            line["by_step_start"], line["by_step_size"] = position, len(by_step)
            parts.append(by_step)
            position += len(by_step)
    return np.concatenate(parts)
