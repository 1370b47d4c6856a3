"""Zoom levels, so that a viewport costs what its pixels do.

At each level, the short entries that start within one width of a line are merged into one. It
keeps their extent, count and sum, their least and greatest value, and which one had the greatest.
A slice's value is its duration.
"""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

from mindinsight.formats.profiles.spill import Spill, records
from mindinsight.model.series import Array
from mindinsight.store.trace_file import BLOCK_ROWS, Table, TraceFile, TraceWriter

Entries = dict[str, Array]

PART_ROWS = 128 * BLOCK_ROWS
"""How many rows are worked on at a time."""

_ORDER = ("row", "start")
_FACTOR = 4
_FIRST_FACTOR = 16
_FEWEST_PIXELS = 200


def row_ranges(length: int) -> Iterator[slice]:
    """At least one."""
    return (slice(first, first + PART_ROWS) for first in range(0, max(length, 1), PART_ROWS))


def _entries(rows: Array, first: int) -> Entries:
    """Rows of any level. The finest have either a label or a value."""
    columns = {name: rows[name] for name in rows.dtype.names or ()}
    if "count" in columns:
        return columns
    value = columns.pop("value") if "value" in columns else (rows["end"] - rows["start"]) * 1.0
    number = np.arange(first, first + len(rows), dtype=np.int32)
    figures = dict.fromkeys(("total", "least", "most"), value)
    return {**columns, **figures, "id": number, "count": np.ones_like(number)}


def merged(entries: Entries, width: int) -> Entries:
    row, start, end, most = (entries[name] for name in ("row", "start", "end", "most"))
    if not len(row):
        return entries
    is_long, bucket = end - start >= width, start // width
    differs = (row[1:] != row[:-1]) | (bucket[1:] != bucket[:-1]) | is_long[1:] | is_long[:-1]
    firsts = np.flatnonzero(np.append(True, differs))
    greatest = np.maximum.reduceat(most, firsts)
    best = np.flatnonzero(most == np.repeat(greatest, np.diff(firsts, append=len(row))))
    chosen = best[np.searchsorted(best, firsts)]
    ways: dict[str, Callable[[Array], Array]] = {
        "start": lambda column: column[firsts],
        "end": lambda column: np.maximum.reduceat(column, firsts),
        "least": lambda column: np.minimum.reduceat(column, firsts),
        "count": lambda column: np.add.reduceat(column, firsts, dtype=np.int32),
        "total": lambda column: np.add.reduceat(column, firsts),
    }
    return {
        name: ways[name](column) if name in ways else column[chosen]
        for name, column in entries.items()
    }


def write_levels(
    writer: TraceWriter, name: str, rows: Spill, columns: tuple[str, ...], span: int, scratch: Path
) -> list[int]:
    """Write a table that is sorted by line and start, and its levels. Returns their widths."""
    widths = _widths(rows, span)
    levels: dict[int, Spill] = {}

    def parts() -> Iterator[Array]:
        for own in row_ranges(len(rows)):
            yield (part := rows.records(own, columns))
            entries = _entries(part, own.start)
            for width in widths:
                entries = merged(entries, width)
                dtypes = {column: values.dtype for column, values in entries.items()}
                level = levels.setdefault(width, Spill(scratch / f"{name}-{width}", **dtypes))
                level.extend(**entries)

    writer.put_table(name, parts(), _ORDER)
    for width, level in levels.items():
        writer.put_table(f"{name}-{width}", map(level.records, row_ranges(len(level))), _ORDER)
    return widths


def _widths(rows: Spill, span: int) -> list[int]:
    """The finest level is worth having once it merges several typical neighbours."""
    samples = [slice(first, first + 100) for first in range(0, len(rows), len(rows) // 50 + 1)]
    steps = np.concatenate([[1], *(np.diff(rows.part("start", own)) for own in samples)])
    width, widths = int(np.median(steps[steps > 0])) * _FIRST_FACTOR, []
    while width * _FEWEST_PIXELS <= span and len(rows) > BLOCK_ROWS:
        widths.append(width)
        width *= _FACTOR
    return widths


def window(table: Table, row: int, start: int, end: int) -> Iterator[Entries]:
    """The entries of one line that touch a stretch of time, some at a time."""
    for first, part in table.around((row, start), (row, end)):
        low, high = np.searchsorted(part["row"], [row, row + 1])
        own = part[low:high]
        inside = np.flatnonzero((own["end"] >= start) & (own["start"] <= end))
        if len(inside):
            entries = _entries(own[inside[0] : inside[-1] + 1], first + low + inside[0])
            yield {name: column[inside - inside[0]] for name, column in entries.items()}


def visible(
    file: TraceFile, name: str, widths: list[int], row: int, start: int, end: int, pixel: int
) -> Array | None:
    """A line's entries, merged to the width of a pixel."""
    level = bisect_right(widths, pixel)
    table = file.tables[f"{name}-{widths[level - 1]}" if level else name]
    parts = [records(**merged(entries, pixel)) for entries in window(table, row, start, end)]
    return np.concatenate(parts) if parts else None
