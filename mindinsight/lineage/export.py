"""The run table as CSV."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any

from mindinsight.core.text import csv_field
from mindinsight.lineage.cells import cell_text
from mindinsight.lineage.table import Rows, RunTable


def table_csv(table: RunTable, rows: Rows, columns: Sequence[str]) -> Iterator[bytes]:
    """A value that a run lacks is an empty field. Empty text is a pair of quotes."""
    readers = [table.reader(column) for column in ("run:name", *columns)]
    yield _line(["run", *columns])
    for row in rows:
        yield _line([read(row) for read in readers])


def _line(cells: Sequence[Any]) -> bytes:
    fields = (
        csv_field(cell_text(value)) or '""' if isinstance(value, (str, tuple)) else cell_text(value)
        for value in cells
    )
    return ",".join(fields).encode() + b"\n"
