"""What page, command line and Python ask of the run table."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatchcase

from mindinsight.core.errors import InvalidValueError
from mindinsight.lineage.columns import is_usual
from mindinsight.lineage.selection import matching, ordered
from mindinsight.lineage.table import Rows, RunTable


@dataclass(frozen=True)
class Query:
    """`runs` limits the table to those named, archived or not. None means all."""

    where: Sequence[str] = ()
    runs: Sequence[str] | None = None
    archived: bool = False
    sort: Sequence[str] = ()

    def rows(self, table: RunTable) -> list[int]:
        rows = matching(table, self.where, self.archived or self.runs is not None)
        if self.runs is not None:
            passing = set(rows)
            rows = [row for row in dict.fromkeys(table.rows_of(self.runs)) if row in passing]
        return ordered(table, rows, self.sort)


def shown_columns(table: RunTable, rows: Rows, names: Sequence[str], differing: bool) -> list[str]:
    """The columns named, where `*` stands for any text.

    No names means the usual columns, without those that none of the rows has.
    """
    columns = [column for name in names for column in _named(table, name)]
    columns = columns or [c for c in table.columns if is_usual(c) and table.is_filled(c, rows)]
    return [c for c in dict.fromkeys(columns) if not differing or table.differs(c, rows)]


def _named(table: RunTable, name: str) -> list[str]:
    if "*" not in name or table.has(name):
        return [table.resolve(name)]
    pattern = "".join(f"[{character}]" if character in "[?" else character for character in name)
    found = [column for column in table.columns if fnmatchcase(column, pattern)]
    if not found:
        raise InvalidValueError(f"No column matches {name!r}.")
    return found
