"""The SQLite file that holds what users type. Unlike the cache, it cannot be rebuilt."""

from __future__ import annotations

import os
import sqlite3
import tempfile
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from mindinsight.core.errors import FormatError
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
    (
        # A folder may hold several trainings, so the marker becomes a part of each run's key.
        "ALTER TABLE runs RENAME TO runs_by_folder",
        """CREATE TABLE runs (
            folder BLOB NOT NULL, marker TEXT NOT NULL, label TEXT NOT NULL,
            color TEXT NOT NULL, note TEXT NOT NULL, tags TEXT NOT NULL, archived INTEGER NOT NULL,
            PRIMARY KEY (folder, marker)
        )""",
        "INSERT INTO runs SELECT * FROM runs_by_folder",
        "DROP TABLE runs_by_folder",
        """CREATE TABLE run_settings (
            folder BLOB NOT NULL, marker TEXT NOT NULL, name TEXT NOT NULL, json TEXT NOT NULL,
            PRIMARY KEY (folder, marker, name)
        )""",
        "INSERT INTO run_settings SELECT * FROM settings WHERE name LIKE 'doctor %'",
        "DELETE FROM settings WHERE name LIKE 'doctor %'",
        # An entry that names no file stays with what its folder holds today.
        "UPDATE runs SET marker = 'before:' || strftime('%s', 'now') || ' ' WHERE marker = ''",
        """UPDATE run_settings SET marker = 'before:' || strftime('%s', 'now') || ' '
            WHERE marker = ''""",
    ),
)
"""Item `n` takes the schema from version `n` to `n + 1`. A released item is never changed."""

FAILURES = (OSError, sqlite3.Error, FormatError)
"""What `reading` and `writing` raise if the file is locked, damaged, missing or out of reach."""

_WRITE_WAIT_SECONDS = 10


def backup_path(path: Path) -> Path:
    """Where the copy is that each write leaves."""
    return path.with_suffix(".backup.sqlite")


def is_unused(path: Path) -> bool:
    """Whether there is neither the file nor its backup. Only then is a new file made."""
    return not os.path.exists(backup_path(path)) and not os.path.exists(path)


def is_missing(path: Path) -> bool:
    """Whether only the backup is left. That is asked first, since a first write makes it last."""
    return os.path.exists(backup_path(path)) and not os.path.exists(path)


@contextmanager
def reading(path: Path, wait_seconds: float) -> Iterator[sqlite3.Connection]:
    """A connection to one state of the file, in the current schema.

    Each use has a connection of its own, so threads and processes can share the file. One of an
    earlier version is migrated in memory, so it can be read even where it cannot be written.
    """
    with closing(_connect(path, wait_seconds)) as database:
        database.execute("BEGIN")
        version = _version(database, path)
        if version == len(MIGRATIONS):
            yield database
            return
        with closing(sqlite3.connect(":memory:", isolation_level=None)) as in_memory:
            database.backup(in_memory)
            _migrate(in_memory, version)
            yield in_memory
    if version:
        with suppress(*FAILURES), writing(path, wait_seconds=0, is_change=False):
            pass


@contextmanager
def writing(
    path: Path, wait_seconds: float = _WRITE_WAIT_SECONDS, is_change: bool = True
) -> Iterator[sqlite3.Connection]:
    """A connection to the current schema, on which all happens or nothing."""
    if is_unused(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        path.touch(0o600)
    with closing(_connect(path, wait_seconds)) as database:
        database.execute("BEGIN IMMEDIATE")
        _migrate(database, _version(database, path))
        yield database
        if is_change:
            database.execute("UPDATE revision SET number = number + 1")
        database.execute("COMMIT")
        with suppress(*FAILURES):  # The write itself has succeeded.
            _back_up(database, path)


def _connect(path: Path, wait_seconds: float) -> sqlite3.Connection:
    if is_missing(path):
        raise FormatError("the file is missing")
    address = f"{path.absolute().as_uri()}?mode=rw"  # Never creates the file.
    return sqlite3.connect(address, wait_seconds, isolation_level=None, uri=True)


def _version(database: sqlite3.Connection, path: Path) -> int:
    version: int = database.execute("PRAGMA user_version").fetchone()[0]
    check_version(version, len(MIGRATIONS))
    if not version and backup_path(path).exists():  # SQLite takes an empty file for a new one.
        raise FormatError("the file is empty")
    return version


def _migrate(database: sqlite3.Connection, version: int) -> None:
    for number in range(version, len(MIGRATIONS)):
        for statement in MIGRATIONS[number]:
            database.execute(statement)
        database.execute(f"PRAGMA user_version = {number + 1}")


def _back_up(database: sqlite3.Connection, path: Path) -> None:
    # The read lock keeps other writers from committing, so no older copy replaces a newer one.
    database.execute("BEGIN")
    _version(database, path)
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".notebook-") as folder:
        new_copy = Path(folder, path.name)
        new_copy.touch(0o600)
        with closing(sqlite3.connect(new_copy)) as copy:
            database.backup(copy)
        new_copy.replace(backup_path(path))
