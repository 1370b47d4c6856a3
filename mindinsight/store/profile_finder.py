"""Finding the profiles among the files that a search of the base folder came across."""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from mindinsight.core.diagnostics import Diagnostic
from mindinsight.core.files import Status
from mindinsight.core.files import status as status_of
from mindinsight.core.patience import PatientReader
from mindinsight.core.text import name_of_path
from mindinsight.formats.profiles.sources import Member, Source, grouped, recognised

# A file that is no profile and has been left alone this long is not looked at again until its
# folder changes, and not opened again until it changes itself. Data sets have JSON files by the
# hundred thousand.
_SETTLED_SECONDS = 60
_UNREAD = (-1, -1)


class FoundProfile(NamedTuple):
    """`state` has the size and the time of change of each of its files."""

    name: str
    source: Source
    state: tuple[tuple[int, int], ...]

    @property
    def size(self) -> int:
        return sum(size for size, _ in self.state)


class _Look(NamedTuple):
    state: tuple[int, int]
    members: list[Member]


class _Folder(NamedTuple):
    """`looks` lacks the files that are settled and no profiles. All changed before `settled_ns`."""

    names: Sequence[str] = ()
    looks: Mapping[str, _Look] = {}
    settled_ns: int = 0


class ProfileFinder:
    """`found` is None until the first `update`."""

    def __init__(self, base: Path) -> None:
        self.found: dict[str, FoundProfile] | None = None
        self.revision = time.time_ns() // 1000
        self._base = str(base)
        self._folders: dict[str, _Folder] = {}
        self._reader = PatientReader(recognised)
        self._lock = threading.Lock()

    @property
    def diagnostics(self) -> list[Diagnostic]:
        return self._reader.diagnostics

    def update(
        self, candidates: Mapping[str, Sequence[str]], statuses: Mapping[str, Status] | None = None
    ) -> dict[str, FoundProfile]:
        """From the names in each folder. An unchanged folder must give the same list again."""
        with self._lock:
            looks = self._look(candidates, statuses)
            found = {}
            for source in grouped(member for look in looks.values() for member in look.members):
                name = name_of_path(os.path.relpath(f"/{source.root}", f"/{self._base}"))
                name = os.path.basename(self._base) if name.strip(".") in ("", "/") else name
                name += "" if source.rank is None else f"#{source.rank}"
                state = tuple(looks[member.path].state for member in source.members)
                found[name] = FoundProfile(name, source, state)
            if self.found is None or found != self.found:
                self.found, self.revision = found, self.revision + 1
            return self.found

    def _look(
        self, candidates: Mapping[str, Sequence[str]], statuses: Mapping[str, Status] | None
    ) -> dict[str, _Look]:
        settled_ns = 0 if statuses is not None else time.time_ns() - _SETTLED_SECONDS * 10**9
        known = {path: look for f in self._folders.values() for path, look in f.looks.items()}
        current = {f: dict(self._statuses(f, names, statuses)) for f, names in candidates.items()}
        states = {
            path: (status.size, status.modified_ns if statuses is None else status.changed_ns)
            for of_folder in current.values()
            for path, status in of_folder.items()
        }
        changed = [
            path for path in states if path not in known or known[path].state != states[path]
        ]
        if statuses is None:
            members = self._reader.read_all(changed)
        else:  # Object storage has time limits of its own.
            members = {path: recognised(path) for path in changed}
        # A file that hangs gets a state that it cannot have, so that it is tried again.
        known.update((path, _Look(_UNREAD, [])) for path in changed)
        known.update((path, _Look(states[path], found)) for path, found in members.items())
        folders = {}
        for folder, names in candidates.items():
            looks = {
                path: known[path]
                for path, status in current[folder].items()
                if known[path].members
                or known[path].state == _UNREAD
                or status.changed_ns >= settled_ns
            }
            folders[folder] = _Folder(names, looks, settled_ns)
        self._folders = folders
        return {path: look for f in folders.values() for path, look in f.looks.items()}

    def _statuses(
        self, folder: str, names: Sequence[str], statuses: Mapping[str, Status] | None
    ) -> Iterator[tuple[str, Status]]:
        """Of the files that are, or may have become, profiles."""
        known = self._folders.get(folder, _Folder())
        is_relisted = known.names is not names
        earlier = set(known.names) if is_relisted else set()
        paths = (f"{folder}{os.sep}{name}" for name in names) if is_relisted else known.looks
        for path in paths:
            try:
                status = status_of(path) if statuses is None else statuses[path]
            except OSError:
                continue
            if status is None:
                continue
            is_settled = path not in known.looks and path[len(folder) + 1 :] in earlier
            if not is_settled or status.changed_ns >= known.settled_ns:
                yield path, status
