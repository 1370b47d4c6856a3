"""Annotations of runs, saved views and settings. They are in the workspace, never with the logs.

Annotations and run settings belong to a training (see `training_identity`). Views and other
settings belong to a base folder by its real path, and a marker finds them again after it has moved.
"""

from __future__ import annotations

import hashlib
import json
import os
import sqlite3
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

from mindinsight.core.diagnostics import Diagnostic
from mindinsight.core.errors import (
    ConflictError,
    InvalidValueError,
    NotFoundError,
    WriteError,
    reason,
)
from mindinsight.core.text import counted, path_text
from mindinsight.model.annotation import MOST_NAME, Annotation, check_growth, check_text, merged
from mindinsight.store.notebook_contents import Contents, RunEntries, read_contents
from mindinsight.store.run import Run
from mindinsight.store.training_identity import Owner, Training
from mindinsight.store.user_database import (
    FAILURES,
    backup_path,
    is_missing,
    is_unused,
    reading,
    writing,
)

_MAX_ADDRESS = 1_000_000
_READ_WAIT_SECONDS = 0.1
"""Long enough for another process's commit. A lock that is known to last is not waited for."""


class _State(NamedTuple):
    contents: Contents
    failure: Diagnostic | None = None


class Notebook:
    """What users keep in the workspace. What other processes write shows at once.

    Reading never raises, and creates no notebook. While the file is locked, damaged or missing
    beside its backup, reads give the last state that was saved, and `failure` says so.
    """

    def __init__(self, workspace: Path) -> None:
        self.path = workspace / "notebook.sqlite"
        self._state: _State | None = None

    @property
    def failure(self) -> Diagnostic | None:
        """What was wrong at the last read. If there has been none, it reads now."""
        return (self._state or self._read()).failure

    @property
    def revision(self) -> int:
        """Changes with each write. It is 0 if there is no notebook, or none that can be read."""
        return self._read().contents.revision

    def annotations(self, runs: Collection[Run]) -> dict[str, Annotation]:
        """By name, for those of the runs that have one."""
        entries = self._read().contents.annotations
        stored = {run.name: entries.of(Training.of(run)) for run in runs} if entries else {}
        return {name: merged(list(parts.values())) for name, parts in stored.items() if parts}

    def annotate(self, runs: Collection[Run], change: Callable[[Annotation], Annotation]) -> None:
        """Change the annotations of all the runs, or of none."""
        with self._writing() as (database, contents):
            for training in [Training.of(run).for_writing for run in runs]:
                stored = contents.annotations.of(training)
                old = merged(list(stored.values()))
                new = change(old)
                check_growth(old, new)
                query = "DELETE FROM runs WHERE folder = ? AND marker = ?"
                database.executemany(query, map(_key, stored))
                if new != Annotation():
                    texts = (new.label, new.color, new.note, json.dumps(new.tags))
                    row = (*_key(training.owner), *texts, new.archived)
                    database.execute("REPLACE INTO runs VALUES (?, ?, ?, ?, ?, ?, ?)", row)

    def run_settings(self, name: str, trainings: Iterable[Training]) -> list[list[str]]:
        """For each training its JSON texts of one name: several, if it was once several runs."""
        entries = self._read().contents.run_settings.get(name, RunEntries())
        return [list(entries.of(training).values()) for training in trainings]

    def change_run_setting(
        self, name: str, training: Training, change: Callable[[list[str]], str | None]
    ) -> None:
        """Replace a training's texts of one name by what `change` makes of them. None deletes."""
        training = training.for_writing
        with self._writing() as (database, contents):
            stored = contents.run_settings.get(name, RunEntries()).of(training)
            query = "DELETE FROM run_settings WHERE folder = ? AND marker = ? AND name = ?"
            database.executemany(query, [(*_key(owner), name) for owner in stored])
            if (text := change(list(stored.values()))) is not None:
                row = (*_key(training.owner), name, text)
                database.execute("REPLACE INTO run_settings VALUES (?, ?, ?, ?)", row)

    def views(self, base_dir: Path, runs: Collection[Run]) -> dict[str, str]:
        """The page's addresses, from the `#` on, by the names that they were saved under."""
        return self._read().contents.texts("views", base_dir, runs)

    def save_view(
        self,
        base_dir: Path,
        runs: Collection[Run],
        name: str,
        address: str | None,
        expected: str | None = None,
    ) -> None:
        """Save a view in place of any of that name. No address deletes it.

        Raises ConflictError if the stored address is not the `expected` one, where empty text
        expects that there is none.
        """
        check_text("A view's name", name, MOST_NAME)
        check_text("A view's address", address or "", _MAX_ADDRESS)
        if not name.strip():
            raise InvalidValueError("A view needs a name.")

        def check(stored: str | None) -> None:
            if address is None and stored is None:
                raise NotFoundError(f"There is no saved view {name!r}.")
            if expected not in (None, stored or "") and stored != address:
                raise ConflictError(f"The view {name!r} was changed elsewhere.")

        self._replace("views", base_dir, runs, name, address, check)

    def setting(self, base_dir: Path, runs: Collection[Run], name: str) -> str | None:
        """As JSON."""
        return self.settings(name, {base_dir: runs}).get(base_dir)

    def settings(self, name: str, folders: Mapping[Path, Collection[Run]]) -> dict[Path, str]:
        """One setting of those that have it, among many folders with their runs."""
        contents = self._read().contents
        texts = {
            folder: contents.texts("settings", folder, runs).get(name)
            for folder, runs in folders.items()
        }
        return {folder: text for folder, text in texts.items() if text}

    def save_setting(
        self,
        base_dir: Path,
        runs: Collection[Run],
        name: str,
        text: str | None,
        expected_version: str | None = None,
    ) -> None:
        """No text deletes it. Raises ConflictError if the stored one is of another version."""

        def check(stored: str | None) -> None:
            if expected_version not in (None, version_of(stored)):
                raise ConflictError(f"The setting {name!r} was changed elsewhere. Read it again.")

        self._replace("settings", base_dir, runs, name, text, check)

    def _replace(
        self,
        table: str,
        base_dir: Path,
        runs: Collection[Run],
        name: str,
        text: str | None,
        check: Callable[[str | None], None],
    ) -> None:
        with self._writing() as (database, contents):
            check(contents.texts(table, base_dir, runs).get(name))
            folders = {entry.owner.folder for entry in contents.in_folder(table, base_dir, runs)}
            for folder in folders | {os.fsencode(base_dir)}:
                query = f"DELETE FROM {table} WHERE folder = ? AND name = ?"
                database.execute(query, (folder, name))
            if text is not None:
                # A wall time sorts before the other stamps, and is the surest of them.
                marker = min((str(Training.of(run).owner.marker) for run in runs), default="")
                row = (os.fsencode(base_dir), marker, name, text)
                database.execute(f"INSERT INTO {table} VALUES (?, ?, ?, ?)", row)

    def _read(self) -> _State:
        known = self._state or _State(Contents())
        try:
            state = self._read_file(known)
        except FAILURES as error:
            state = self._last_saved(known.contents, reason(error))
        self._state = state
        return state

    def _read_file(self, known: _State) -> _State:
        if is_unused(self.path):
            return _State(Contents())
        with reading(self.path, 0 if known.failure else _READ_WAIT_SECONDS) as database:
            contents = read_contents(database, known.contents)
        if not contents.damaged_rows:
            return _State(contents)
        message = (
            f"Left out {counted(contents.damaged_rows, 'damaged row')}, so a note, view or setting "
            "is missing, and a run that was archived may be shown."
        )
        return _State(contents, Diagnostic(path_text(self.path), None, message))

    def _last_saved(self, contents: Contents, cause: str) -> _State:
        backup = backup_path(self.path)
        message = f"Notes and saved views cannot be read: {cause}."
        advice = ""
        with suppress(*FAILURES), reading(backup, 0) as database:
            copy = read_contents(database, contents)
            contents = copy if copy.revision > contents.revision else contents
            advice = f" If the file is damaged, replace it with {path_text(backup)}."
        if contents.revision:
            message += " Their last saved state is used, and cannot be changed."
        else:
            message += " Archived runs are therefore shown, and saved settings do not apply."
        message += self._advice_if_missing() or advice
        return _State(contents, Diagnostic(path_text(self.path), None, message))

    def _advice_if_missing(self) -> str:
        if not is_missing(self.path):
            return ""
        return (
            f" To restore the file, copy {path_text(backup_path(self.path))} to {self.path.name} "
            "in the same folder. To start afresh without your notes and views, delete that backup."
        )

    @contextmanager
    def _writing(self) -> Iterator[tuple[sqlite3.Connection, Contents]]:
        try:
            with writing(self.path) as database:
                # Reading all of it again finds damage before that can reach the backup.
                yield database, read_contents(database)
        except FAILURES as error:
            message = f"{path_text(self.path)} cannot be written: {reason(error)}."
            raise WriteError(message + self._advice_if_missing()) from None


def version_of(setting: str | None) -> str:
    """A short text that changes with a setting's JSON, for `Notebook.save_setting` to expect."""
    return hashlib.sha256((setting or "").encode()).hexdigest()[:16]


def changed(
    annotation: Annotation,
    add_tags: Collection[str] = (),
    remove_tags: Collection[str] = (),
    expected: Mapping[str, str] | None = None,
    **fields: Any,
) -> Annotation:
    """An annotation with other tags and other fields. None leaves a field as it is.

    Raises ConflictError if a field has neither its `expected` text nor its new one.
    """
    stored = {name: getattr(annotation, name) for name in expected or ()}
    for name, text in (expected or {}).items():
        if stored[name] not in (text, fields.get(name)):
            raise ConflictError(f"The {name} was changed elsewhere.", stored)
    tags = dict.fromkeys((*annotation.tags, *(tag.strip() for tag in add_tags)))
    given = {name: value for name, value in fields.items() if value is not None}
    return replace(annotation, tags=tuple(t for t in tags if t not in remove_tags), **given)


def _key(owner: Owner) -> tuple[bytes, str]:
    return owner.folder, str(owner.marker)
