"""Profilers' SQLite databases, read without running any of their SQL."""

from __future__ import annotations

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from mindinsight.core.text import decoded


class Database:
    """Any table, and any column, may be missing."""

    def __init__(self, connection: sqlite3.Connection) -> None:
        self._connection = connection
        # Views and virtual tables, which have no pages of their own, would run the file's SQL.
        listed = connection.execute(
            "SELECT name FROM sqlite_master WHERE type = 'table' AND rootpage > 0"
        )
        self.tables = {name for (name,) in listed}

    def rows(self, table: str, **columns: type) -> Iterator[Any]:
        """Each column as `int`, `float` or `str`, or else None. Our own names go into the SQL."""
        if table not in self.tables:
            return iter(())
        present = {row[1] for row in self._connection.execute(f"PRAGMA table_info({table})")}
        sorts = {int: "INTEGER", float: "REAL", str: "TEXT"}
        chosen = (
            f'CAST("{name}" AS {sorts[sort]})' if name in present else "NULL"
            for name, sort in columns.items()
        )
        return self._connection.execute(f"SELECT {', '.join(chosen)} FROM {table}")

    def strings(self, table: str, column: str = "value") -> Callable[[int | None], str]:
        """Looks up the texts that other tables refer to by number."""
        known = dict(self.rows(table, id=int, **{column: str}))
        return lambda number: "" if known.get(number) in (None, "N/A") else known[number]


@contextmanager
def database(path: Path) -> Iterator[Database]:
    """Opened so that nothing is written beside it, not even a lock."""
    with closing(sqlite3.connect(f"{path.absolute().as_uri()}?immutable=1", uri=True)) as opened:
        opened.text_factory = decoded
        opened.execute("PRAGMA trusted_schema = OFF")
        yield Database(opened)
