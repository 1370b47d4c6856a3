"""The rows of the notebook's file, and which run or base folder each of them belongs to."""

from __future__ import annotations

import json
import os
import sqlite3
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Generic, NamedTuple, TypeVar

from mindinsight.core.errors import FormatError
from mindinsight.core.files import is_remote
from mindinsight.model.annotation import Annotation
from mindinsight.store.run import Run
from mindinsight.store.training_identity import Marker, Owner, Training

Value = TypeVar("Value")


class RunEntries(Generic[Value]):
    """Values that belong to trainings."""

    def __init__(self) -> None:
        self._by_file_name: dict[str, dict[Owner, Value]] = {}

    def __bool__(self) -> bool:
        return bool(self._by_file_name)

    def add(self, owner: Owner, value: Value) -> None:
        self._by_file_name.setdefault(owner.marker.file_name, {})[owner] = value

    def of(self, training: Training) -> dict[Owner, Value]:
        """A training's values. It has several if runs have turned out to be one training."""
        values = {}
        for file_name in training.file_names:
            candidates = self._by_file_name.get(file_name, {})
            owners = list(filter(training.is_stored_as, candidates))
            if not owners:
                owners = list(filter(training.has_moved_from, candidates))[:1]
            values.update({owner: candidates[owner] for owner in owners})
        return values


class FolderEntry(NamedTuple):
    """A base folder's view with its address, or its setting with JSON. The marker is of a run."""

    owner: Owner
    name: str
    text: str


@dataclass
class Contents:
    """One state of the notebook. `damaged_rows` counts those that were left out."""

    revision: int = 0
    annotations: RunEntries[Annotation] = field(default_factory=RunEntries)
    run_settings: dict[str, RunEntries[str]] = field(default_factory=dict)
    folder_tables: dict[str, list[FolderEntry]] = field(default_factory=dict)
    damaged_rows: int = 0

    def in_folder(self, table: str, base_dir: Path, runs: Collection[Run]) -> list[FolderEntry]:
        """Those of a base folder come last, after those of a folder that moved there."""
        entries = self.folder_tables.get(table, [])
        markers = {entry.owner.marker for entry in entries if _is_gone(entry.owner.folder)}
        trainings = [Training.of(run) for run in runs] if markers else []
        held = {
            marker for marker in markers if any(training.holds(marker) for training in trainings)
        }
        moved = [
            entry
            for entry in entries
            if entry.owner.marker in held and _is_gone(entry.owner.folder)
        ]
        return moved + [entry for entry in entries if entry.owner.folder == os.fsencode(base_dir)]

    def texts(self, table: str, base_dir: Path, runs: Collection[Run]) -> dict[str, str]:
        """A base folder's views or settings, by name."""
        return {entry.name: entry.text for entry in self.in_folder(table, base_dir, runs)}


def read_contents(database: sqlite3.Connection, known: Contents | None = None) -> Contents:
    """Everything in the file, or what is `known` if the file has not changed since."""
    (revision,) = database.execute("SELECT max(number) FROM revision").fetchone()
    if not isinstance(revision, int):
        raise FormatError("it has no revision number")
    if known and revision == known.revision:
        return known
    contents = Contents(revision)

    def rows(table: str, order: str, decode: Callable[..., Value]) -> Iterator[tuple[Owner, Value]]:
        for folder, marker, *cells in database.execute(f"SELECT * FROM {table} ORDER BY {order}"):
            try:
                yield Owner(bytes(folder), Marker.parse(str(marker))), decode(*cells)
            except (ValueError, TypeError):
                contents.damaged_rows += 1

    for owner, annotation in rows("runs", "marker", _annotation):
        contents.annotations.add(owner, annotation)
    for owner, (name, text) in rows("run_settings", "marker", _setting):
        contents.run_settings.setdefault(name, RunEntries()).add(owner, text)
    for table, decode in (("views", _view), ("settings", _setting)):
        entries = [FolderEntry(owner, *cells) for owner, cells in rows(table, "name", decode)]
        contents.folder_tables[table] = entries
    return contents


def _annotation(label: Any, color: Any, note: Any, tags: Any, archived: Any) -> Annotation:
    return Annotation(label, color, note, tuple(json.loads(tags)), bool(archived))


def _view(name: Any, address: Any) -> tuple[str, str]:
    return str(name), str(address)


def _setting(name: Any, text: Any) -> tuple[str, str]:
    json.loads(text)
    return str(name), str(text)


def _is_gone(folder: bytes) -> bool:
    """Nobody moves a bucket's folder, and asking would cost a request."""
    return not is_remote(os.fsdecode(folder)) and not os.path.exists(folder)
