"""Finding the profiles among the files that a search of the base folder came across."""

from __future__ import annotations

import os
import threading
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple

from mindinsight.core.files import Status
from mindinsight.core.files import status as status_of
from mindinsight.core.text import name_of_path
from mindinsight.formats.profiles.sources import Member, Source, grouped, recognised

# A file that is no profile and has been left alone this long is not looked at again until its
# folder changes. Data sets have JSON files by the hundred thousand.
_SETTLED_SECONDS = 60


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


class ProfileFinder:
    """`found` is None until the first `update`."""

    def __init__(self, base: Path) -> None:
        self.found: dict[str, FoundProfile] | None = None
        self.revision = time.time_ns() // 1000
        self._base = str(base)
        self._folders: dict[str, tuple[Sequence[str], dict[str, _Look]]] = {}
        self._lock = threading.Lock()

    def update(
        self, candidates: Mapping[str, Sequence[str]], statuses: Mapping[str, Status] | None = None
    ) -> dict[str, FoundProfile]:
        """From the names in each folder. An unchanged folder must give the same list again."""
        with self._lock:
            self._folders = {
                folder: (names, self._looks(folder, names, statuses))
                for folder, names in candidates.items()
            }
            looks = {path: one for _, own in self._folders.values() for path, one in own.items()}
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

    def _looks(
        self, folder: str, names: Sequence[str], statuses: Mapping[str, Status] | None
    ) -> dict[str, _Look]:
        known_names, known = self._folders.get(folder, ((), {}))
        paths = known if known_names is names else (f"{folder}{os.sep}{name}" for name in names)
        looks, settled = {}, time.time() - _SETTLED_SECONDS
        for path in paths:
            try:
                status = status_of(path) if statuses is None else statuses[path]
            except OSError:
                continue
            if status is None:
                continue
            state = status.size, status.modified_ns if statuses is None else status.changed_ns
            look = known.get(path)
            if not look or look.state != state:
                look = _Look(state, recognised(path))
            if look.members or statuses is not None or status.modified_ns > settled * 1e9:
                looks[path] = look
        return looks
