"""Telling which training a stored note belongs to.

Neither a run's name nor its folder can tell: a folder may hold several trainings, and a name passes
to the latest one. So each entry is stored with a folder and a marker, which names one file. The
entry belongs to the run that holds that file.
"""

from __future__ import annotations

import hashlib
import math
import os
import time
from dataclasses import dataclass, replace
from pathlib import Path
from typing import NamedTuple

from mindinsight.core.files import is_remote, real_path
from mindinsight.core.text import path_text
from mindinsight.formats.event_names import UNINDEXED, Dialect
from mindinsight.store.run import Run

_INODE, _MODIFIED, _BEFORE = "inode:", "modified:", "before:"


class Marker(NamedTuple):
    """A file's name, and a stamp that tells it from other files of that name.

    The stamp is a stored format. It is one of:

    - the wall time of an event file's first value;
    - `inode:N`, or in older notebooks `inf`, for an event file that had no value yet;
    - `modified:NANOSECONDS`, for a model or a document of a run that had no event file;
    - `before:SECONDS`, without a file, for whatever began in the folder before that time.
    """

    stamp: str
    file_name: str

    @classmethod
    def parse(cls, text: str) -> Marker:
        """Raises ValueError if the text is damaged."""
        stamp, _, file_name = text.partition(" ")
        if stamp and not stamp.startswith((_INODE, _MODIFIED)):
            float(stamp.removeprefix(_BEFORE))
        return cls(stamp, file_name)

    def __str__(self) -> str:
        return f"{self.stamp} {self.file_name}"


class Owner(NamedTuple):
    """What an entry of the notebook is stored under: a folder's real path, and a marker."""

    folder: bytes
    marker: Marker


class _File(NamedTuple):
    """A run's file, by its path from the run's folder. An unknown wall time is infinite."""

    path: Path
    created: float
    first_wall_time: float = math.inf
    modified_ns: int = 0

    @property
    def name(self) -> str:
        return path_text(self.path.name)

    @property
    def has_value(self) -> bool:
        return math.isfinite(self.first_wall_time)


@dataclass(frozen=True)
class Training:
    """A run as the owner of notes. The first of `event_files` is the one that new markers name."""

    folder: bytes
    event_files: tuple[_File, ...] = ()
    other_files: tuple[_File, ...] = ()
    is_loaded: bool = True

    @classmethod
    def of(cls, run: Run) -> Training:
        return run.remembered(_loaded, lambda: _loaded(run)) if run.is_loaded else _unloaded(run)

    @property
    def for_writing(self) -> Training:
        """Until a run is loaded, only its newest event file is sure to be its own."""
        return self if self.is_loaded else replace(self, event_files=self.event_files[:1])

    @property
    def owner(self) -> Owner:
        """What a new entry is stored under."""
        if self.event_files:
            file = self.event_files[0]
            stamp = repr(file.first_wall_time) if file.has_value else self._inode_stamp(file)
        elif self.other_files:
            file = self.other_files[0]
            stamp = f"{_MODIFIED}{file.modified_ns}"
        else:
            return Owner(self.folder, Marker(f"{_BEFORE}{int(time.time())}", ""))
        return Owner(self.folder, Marker(stamp, file.name))

    @property
    def id(self) -> str:
        """A short text by which a client can name this training, whatever its run is called."""
        if not self.event_files:
            return self._digest()
        file = self.event_files[0]
        return self._digest(file.name, file.first_wall_time)

    @property
    def ids(self) -> set[str]:
        """Its `id`, and those that it may have had before it was loaded or resumed."""
        return {self.id} | {
            self._digest(file.name, wall_time)
            for file in self.event_files
            for wall_time in (file.first_wall_time, math.inf)
        }

    @property
    def file_names(self) -> list[str]:
        """The names that its markers can have. A marker without a file has the empty name."""
        names = [file.name for file in (*self.event_files, *self.other_files)]
        return [*dict.fromkeys(names), ""]

    def is_stored_as(self, owner: Owner) -> bool:
        """Whether an entry was written for this training, in the folder where it is now."""
        if owner.folder != self.folder:
            return False
        stamp = owner.marker.stamp
        if stamp.startswith(_BEFORE):
            began = min((file.created for file in self.event_files), default=-math.inf)
            return began < float(stamp.removeprefix(_BEFORE))
        for file in self._named_by(owner.marker):
            if stamp.startswith(_MODIFIED):
                # Exporting a model again makes no new run. A training that replaces it does.
                is_same = not self.event_files or stamp == f"{_MODIFIED}{file.modified_ns}"
            elif stamp.startswith(_INODE) or not file.has_value:
                is_same = True
            else:
                # A clock that is set back lowers a file's first wall time. A new file's is later.
                is_same = file.first_wall_time <= float(stamp)
            if is_same:
                return True
        return False

    def has_moved_from(self, owner: Owner) -> bool:
        """Whether an entry was written for this training in another folder. A copy is no move."""
        if owner.folder == self.folder or is_remote(os.fsdecode(owner.folder)):
            return False
        for file in self._named_by(owner.marker):
            if self._has_stamp(file, owner.marker.stamp):
                return not os.path.exists(Path(os.fsdecode(owner.folder), file.path))
        return False

    def holds(self, marker: Marker) -> bool:
        """Whether it has the very file that a marker names, wherever that was then."""
        return any(self._has_stamp(file, marker.stamp) for file in self._named_by(marker))

    def _named_by(self, marker: Marker) -> list[_File]:
        files = self.other_files if marker.stamp.startswith(_MODIFIED) else self.event_files
        return [file for file in files if file.name == marker.file_name]

    def _has_stamp(self, file: _File, stamp: str) -> bool:
        if stamp.startswith(_MODIFIED):
            return stamp == f"{_MODIFIED}{file.modified_ns}"
        if stamp.startswith(_INODE):
            return stamp == self._inode_stamp(file)
        return self.is_loaded and stamp == repr(file.first_wall_time)

    def _inode_stamp(self, file: _File) -> str:
        """A name alone would not do: the runs of a sweep often begin in the same second."""
        try:
            return f"{_INODE}{os.stat(self._path_of(file)).st_ino}"
        except OSError:  # It is in a bucket, or gone.
            return f"{_INODE}unknown"

    def _path_of(self, file: _File) -> Path:
        return Path(os.fsdecode(self.folder), file.path)

    def _digest(self, *parts: object) -> str:
        return hashlib.sha256(ascii((self.folder, *parts)).encode()).hexdigest()[:16]


def _loaded(run: Run) -> Training:
    # A marker is surest if it names a file with curves, since the curves tell trainings apart.
    indexes = sorted(
        run.snapshot.files,
        key=lambda index: (
            math.isinf(index.first_wall_time),
            index.name.dialect is Dialect.LINEAGE,
        ),
    )
    event_files = [
        _File(index.path.relative_to(run.path), index.name.created, index.first_wall_time)
        for index in indexes
    ]
    return Training(_folder(run), tuple(event_files), _other_files(run))


def _unloaded(run: Run) -> Training:
    event_files = [
        _File(Path(path), file.name.created)
        for path, file in run.listing.items()
        if file.name.dialect not in UNINDEXED
    ]
    event_files.sort(key=lambda file: (file.created, file.path), reverse=True)
    return Training(_folder(run), tuple(event_files), _other_files(run), is_loaded=False)


def _other_files(run: Run) -> tuple[_File, ...]:
    return tuple(
        _File(Path(path), file.name.created, modified_ns=file.modified_ns)
        for path, file in sorted(run.listing.items())
        if file.name.dialect in UNINDEXED
    )


def _folder(run: Run) -> bytes:
    return run.remembered(_folder, lambda: os.fsencode(real_path(run.path)))
