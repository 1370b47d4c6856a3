"""Annotations of runs, saved views and settings. They are in the workspace, never with the logs.

Each belongs to a folder by its real path. It also bears a marker, which names a run by its
first event file. That finds it again once its folder has moved.
"""

from __future__ import annotations

import json
import os
import sqlite3
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from mindinsight.core.diagnostics import Diagnostic
from mindinsight.core.errors import (
    FormatError,
    InvalidValueError,
    NotFoundError,
    WriteError,
    reason,
)
from mindinsight.core.files import is_remote, real_path
from mindinsight.core.text import path_text
from mindinsight.model.annotation import MOST_NAME, Annotation, check_text
from mindinsight.store.run import Run
from mindinsight.store.user_database import transaction

_MOST_ADDRESS = 1_000_000
_FAILURES = (OSError, ValueError, sqlite3.Error, FormatError)


class _Named(NamedTuple):
    """A base folder's view with its address, or its setting with JSON."""

    folder: bytes
    marker: str
    name: str
    text: str


@dataclass
class _Contents:
    revision: int = 0
    annotations: dict[bytes, Annotation] = field(default_factory=dict)
    folders: dict[str, list[bytes]] = field(default_factory=dict)
    """The annotated folders by marker."""
    named: dict[str, list[_Named]] = field(default_factory=dict)
    """By table."""

    def folder_of(self, run: Run) -> bytes | None:
        """Where a run's annotation is filed: under its folder, or under one that is gone."""
        if (own := _folder(run)) in self.annotations:
            return own
        earlier = self.folders.get(_marker(run), []) if run.snapshot.files else []
        return next((folder for folder in earlier if _is_gone(folder)), None)

    def named_in(self, table: str, base_dir: Path, runs: Collection[Run]) -> list[_Named]:
        """Those of a base folder come last, after those of a folder that moved there."""
        own, rows = os.fsencode(base_dir), self.named.get(table, [])
        gone = [row for row in rows if row.marker and _is_gone(row.folder)]
        markers = set(map(_marker, runs)) if gone else set()
        moved = [row for row in gone if row.marker in markers]
        return moved + [row for row in rows if row.folder == own]


class Notebook:
    """Reading never raises, and creates no file. What other processes write shows at once."""

    def __init__(self, workspace: Path) -> None:
        self.path = workspace / "notebook.sqlite"
        self.failure: Diagnostic | None = None
        self._known = _Contents()

    @property
    def revision(self) -> int:
        """Changes with each write."""
        return self._contents().revision

    def annotations(self, runs: Collection[Run]) -> dict[str, Annotation]:
        """By name, for those of the runs that have one."""
        contents = self._contents()
        filed = ((run.name, contents.folder_of(run)) for run in runs if contents.annotations)
        return {name: contents.annotations[folder] for name, folder in filed if folder}

    def annotate(self, runs: Collection[Run], change: Callable[[Annotation], Annotation]) -> None:
        """Change the annotations of all the runs, or of none."""
        with self._writing() as (database, contents):
            for run in runs:
                filed = contents.folder_of(run)
                new = change(contents.annotations[filed] if filed else Annotation())
                database.execute("DELETE FROM runs WHERE folder = ?", (filed,))
                if new != Annotation():
                    texts = (new.label, new.color, new.note, json.dumps(new.tags))
                    row = (_folder(run), _marker(run), *texts, new.archived)
                    database.execute("REPLACE INTO runs VALUES (?, ?, ?, ?, ?, ?, ?)", row)

    def views(self, base_dir: Path, runs: Collection[Run]) -> dict[str, str]:
        """The page's addresses, from the `#` on, by the names that they were saved under."""
        return {one.name: one.text for one in self._contents().named_in("views", base_dir, runs)}

    def save_view(
        self, base_dir: Path, runs: Collection[Run], name: str, address: str | None
    ) -> None:
        """Save a view in place of any of that name. No address deletes it."""
        check_text("A view's name", name, MOST_NAME)
        check_text("A view's address", address or "", _MOST_ADDRESS)
        if not name.strip():
            raise InvalidValueError("A view needs a name.")
        if address is None and name not in self.views(base_dir, runs):
            raise NotFoundError(f"There is no saved view {name!r}.")
        self._replace("views", base_dir, runs, name, address)

    def setting(self, base_dir: Path, runs: Collection[Run], name: str) -> str | None:
        """As JSON."""
        return self.settings(name, {base_dir: runs}).get(base_dir)

    def settings(self, name: str, folders: Mapping[Path, Collection[Run]]) -> dict[Path, str]:
        """One setting of those that have it, among many folders with their runs."""
        rows = [row for row in self._contents().named.get("settings", []) if row.name == name]
        own = {row.folder: row.text for row in rows}
        moved = {row.marker: row.text for row in rows if row.marker and _is_gone(row.folder)}
        found = {}
        for folder, runs in folders.items() if rows else ():
            earlier = (moved.get(_marker(run)) for run in runs if moved)
            if text := own.get(os.fsencode(folder)) or next(filter(None, earlier), None):
                found[folder] = text
        return found

    def save_setting(
        self, base_dir: Path, runs: Collection[Run], name: str, text: str | None
    ) -> None:
        """No text deletes it."""
        self._replace("settings", base_dir, runs, name, text)

    def _replace(
        self, table: str, base_dir: Path, runs: Collection[Run], name: str, text: str | None
    ) -> None:
        with self._writing() as (database, contents):
            for old in contents.named_in(table, base_dir, runs):
                query = f"DELETE FROM {table} WHERE folder = ? AND name = ?"
                database.execute(query, (old.folder, name))
            if text is not None:
                marker = min(filter(None, map(_marker, runs)), default="")
                row = _Named(os.fsencode(base_dir), marker, name, text)
                database.execute(f"INSERT INTO {table} VALUES (?, ?, ?, ?)", row)

    def _contents(self) -> _Contents:
        try:
            if not os.path.exists(self.path):
                self._known = _Contents()
            else:
                with transaction(self.path, writes=False) as database:
                    self._known = _read(database, self._known)
            self.failure = None
        except _FAILURES as error:
            message = f"Notes and saved views cannot be read: {reason(error)}."
            self.failure = Diagnostic(path_text(self.path), None, message)
        return self._known

    @contextmanager
    def _writing(self) -> Iterator[tuple[sqlite3.Connection, _Contents]]:
        try:
            with transaction(self.path, writes=True) as database:
                yield database, _read(database, self._known)
        except InvalidValueError:
            raise
        except _FAILURES as error:
            message = f"{path_text(self.path)} cannot be written: {reason(error)}."
            raise WriteError(message) from None


def changed(
    annotation: Annotation,
    add_tags: Collection[str] = (),
    remove_tags: Collection[str] = (),
    **fields: Any,
) -> Annotation:
    """An annotation with other tags and other fields. None leaves a field as it is."""
    tags = dict.fromkeys((*annotation.tags, *(tag.strip() for tag in add_tags)))
    given = {name: value for name, value in fields.items() if value is not None}
    return replace(annotation, tags=tuple(t for t in tags if t not in remove_tags), **given)


def _read(database: sqlite3.Connection, known: _Contents) -> _Contents:
    (revision,) = database.execute("SELECT max(number) FROM revision").fetchone()
    if revision == known.revision:
        return known
    contents = _Contents(revision)
    for table in ("views", "settings"):
        rows = database.execute(f"SELECT * FROM {table} ORDER BY name")
        contents.named[table] = list(map(_Named._make, rows))
    for folder, marker, *texts, tags, archived in database.execute("SELECT * FROM runs"):
        label, color, note = texts
        annotation = Annotation(label, color, note, tuple(json.loads(tags)), bool(archived))
        contents.annotations[folder] = annotation
        contents.folders.setdefault(marker, []).append(folder)
    return contents


def _is_gone(folder: bytes) -> bool:
    """Nobody moves a bucket's folder, and asking would cost a request."""
    return not is_remote(os.fsdecode(folder)) and not os.path.exists(folder)


def _folder(run: Run) -> bytes:
    return run.remembered(_folder, lambda: os.fsencode(real_path(run.path)))


def _marker(run: Run) -> str:
    files = run.snapshot.files
    return f"{files[0].first_wall_time!r} {path_text(files[0].path.name)}" if files else ""
