"""Profilers' SQLite databases, read without running any of their SQL."""

from __future__ import annotations

import os
import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from mindinsight.core import files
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
    uri = f"{path.absolute().as_uri()}?immutable=1"
    with files.opened(path) as file, closing(sqlite3.connect(uri, uri=True)) as opened:
        # SQLite takes only a path, which must still lead to the file that the link policy allowed.
        if not os.path.samestat(os.fstat(file.fileno()), path.stat()):
            raise sqlite3.OperationalError("it was replaced while it was opened")
        opened.text_factory = decoded
        opened.execute("PRAGMA trusted_schema = OFF")
        yield Database(opened)
