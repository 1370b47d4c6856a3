"""The SQLite file that holds what users type. Unlike the cache, it cannot be rebuilt."""

from __future__ import annotations

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from mindinsight.formats.versions import check_version

MIGRATIONS: tuple[tuple[str, ...], ...] = (
    (
        "CREATE TABLE revision (number INTEGER NOT NULL)",
        # A random start tells a file that was made anew from the one before.
        "INSERT INTO revision VALUES (abs(random() % 1000000000000))",
        """CREATE TABLE runs (
            folder BLOB PRIMARY KEY, marker TEXT NOT NULL, label TEXT NOT NULL,
            color TEXT NOT NULL, note TEXT NOT NULL, tags TEXT NOT NULL, archived INTEGER NOT NULL
        )""",
        """CREATE TABLE views (
            folder BLOB NOT NULL, marker TEXT NOT NULL, name TEXT NOT NULL, address TEXT NOT NULL,
            PRIMARY KEY (folder, name)
        )""",
    ),
    (
        """CREATE TABLE settings (
            folder BLOB NOT NULL, marker TEXT NOT NULL, name TEXT NOT NULL, json TEXT NOT NULL,
            PRIMARY KEY (folder, name)
        )""",
    ),
)
"""Item `n` takes the schema from version `n` to `n + 1`. A released item is never changed."""

_BUSY_SECONDS = 10


@contextmanager
def transaction(path: Path, writes: bool) -> Iterator[sqlite3.Connection]:
    """A connection to the current schema, on which all happens or nothing.

    Each use has a connection of its own, so threads and processes can share the file. Raises
    OSError, sqlite3.Error or FormatError.
    """
    if writes and not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(0o600)
    with closing(sqlite3.connect(path, _BUSY_SECONDS, isolation_level=None)) as database:
        is_outdated = _version(database) < len(MIGRATIONS)
        database.execute("BEGIN IMMEDIATE" if writes or is_outdated else "BEGIN")
        for number in range(_version(database), len(MIGRATIONS)):
            for statement in MIGRATIONS[number]:
                database.execute(statement)
            database.execute(f"PRAGMA user_version = {number + 1}")
        yield database
        if writes:
            database.execute("UPDATE revision SET number = number + 1")
        database.execute("COMMIT")


def _version(database: sqlite3.Connection) -> int:
    version: int = database.execute("PRAGMA user_version").fetchone()[0]
    check_version(version, len(MIGRATIONS))
    return version
