"""Finding the folders with event files, models, profiles, dumps or gradients, and what changed."""

from __future__ import annotations

import os
import re
import time
from collections import deque
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from mindinsight.core import symlinks
from mindinsight.core.diagnostics import Diagnostic
from mindinsight.core.errors import reason
from mindinsight.core.files import Status
from mindinsight.core.files import status as status_of
from mindinsight.core.text import name_of_path, path_text
from mindinsight.formats.dumps.places import Root, root_of
from mindinsight.formats.event_names import Dialect, EventName, parse_name
from mindinsight.formats.gradient_tables import is_table
from mindinsight.formats.profiles.sources import is_candidate
from mindinsight.store.linked_files import link_refusal

PATTERNS = ("*summary.<time>*", "*tfevents*")
"""The file names that are looked for, as shown to users."""

# A folder's time stamp may be too coarse to reveal a change made soon after it was listed.
_SETTLED_NS = 2_000_000_000
_TIME_STAMP = re.compile(r"\d{10}\.\d{1,7}")
_PACKAGES = re.compile(r"(site|dist)-packages|node_modules")


class EventFile(NamedTuple):
    """An event file as the file system describes it. Any write makes it unequal."""

    name: EventName
    size: int
    modified_ns: int
    changed_ns: int

    @property
    def modified(self) -> float:
        return self.modified_ns / 1e9


class FoundDump(NamedTuple):
    """`state` changes when any of its folders does."""

    name: str
    root: Root
    state: int


@dataclass
class Found:
    """The result of a search. `runs` maps a run's name to its folder and its files.

    `candidates` has each folder's files that may belong to a profile. A bucket's listing has
    told their `statuses` already. `tables` has each folder's tables of gradients.
    """

    runs: dict[str, tuple[str, dict[str, EventFile]]] = field(default_factory=dict)
    candidates: dict[str, list[str]] = field(default_factory=dict)
    statuses: dict[str, Status] | None = None
    dumps: dict[Root, int] = field(default_factory=dict)
    tables: dict[str, dict[str, Status]] = field(default_factory=dict)
    diagnostics: list[Diagnostic] = field(default_factory=list)
    folders: int = 0


class _Contents(NamedTuple):
    stamp: tuple[int, int] | None
    files: list[tuple[str, EventName]]
    folders: list[str]
    links: list[str]
    candidates: list[str]
    tables: list[str]
    refusals: list[Diagnostic]


class Discovery:
    """Searches a base folder again and again. Folders that did not change are not listed anew."""

    def __init__(self, base: Path, excluded: Path) -> None:
        self._base = str(base)
        self._excluded = str(excluded)
        self._contents: dict[str, _Contents] = {}
        symlinks.confine(base)

    def search(self) -> Found:
        """Visit each folder once. One that is reachable without a link is named by that path."""
        found, contents = Found(), {}
        visited: set[tuple[int, int]] = set()
        folders, links = [self._base], deque[str]()
        while folders or links:
            path = folders.pop() if folders else links.popleft()
            try:
                status = symlinks.stat(path)
                if (identity := (status.st_dev, status.st_ino)) in visited:
                    continue
                visited.add(identity)
                listed = contents[path] = self._list(path, status)
            except OSError as error:
                if path == self._base or not isinstance(error, FileNotFoundError):
                    message = f"The folder cannot be read: {reason(error)}."
                    found.diagnostics.append(Diagnostic(path_text(path), None, message))
                continue
            folders += listed.folders
            links += [link for link in listed.links if self._leads_to_new_folder(link)]
            self._note(found, path, listed, status)
        self._contents, found.folders = contents, len(contents)
        _join_hparams(found)
        return found

    def _note(self, found: Found, path: str, listed: _Contents, status: os.stat_result) -> None:
        found.diagnostics += listed.refusals
        if listed.candidates:
            found.candidates[path] = listed.candidates
        if root := root_of(path, listed.candidates):
            symlinks.confined(root.path)  # A dump may begin above the base.
            found.dumps[root] = found.dumps.get(root, 0) + status.st_ctime_ns
        if listed.files and (files := describe_files(path, listed.files, found.diagnostics)):
            run = name_of_path(path[len(self._base) :].lstrip(os.sep))
            found.runs[run or "."] = (path, files)
        for name in listed.tables:
            with suppress(OSError):
                if table := status_of(f"{path}{os.sep}{name}"):
                    found.tables.setdefault(path, {})[name] = table

    def _list(self, path: str, status: os.stat_result) -> _Contents:
        stamp = (status.st_ino, status.st_ctime_ns)
        known = self._contents.get(path)
        if known and known.stamp == stamp:
            return known
        is_settled = time.time_ns() - status.st_ctime_ns > _SETTLED_NS
        contents = _Contents(stamp if is_settled else None, [], [], [], [], [], [])
        # The models that come with a package are not the user's.
        is_installed = _PACKAGES.search(path, len(self._base))
        with os.scandir(path) as entries:
            for entry in sorted(entries, key=lambda entry: entry.name):
                if entry.is_dir(follow_symlinks=False):
                    if entry.path != self._excluded:
                        contents.folders.append(entry.path)
                    continue
                name = parse_name(entry.name)
                if entry.is_symlink() and (refusal := link_refusal(entry, self._base)):
                    contents.refusals.append(refusal)
                elif name and (name.dialect is not Dialect.MODEL or not is_installed):
                    contents.files.append((entry.name, name))
                elif not is_installed and is_candidate(entry.name):
                    contents.candidates.append(entry.name)
                elif not is_installed and is_table(entry.name):
                    contents.tables.append(entry.name)
                if entry.is_symlink():
                    contents.links.append(entry.path)
        return contents

    def _leads_to_new_folder(self, link: str) -> bool:
        """A link to a folder above the base would bring in everything beside the base."""
        return os.path.isdir(link) and not Path(self._base).is_relative_to(os.path.realpath(link))


class BucketDiscovery:
    """Lists all objects below a folder at once. If that fails, what was found before stays."""

    def __init__(self, base: Path) -> None:
        self._base = str(base)
        self._last = Found(statuses={})

    def search(self) -> Found:
        from mindinsight.core.buckets import listing

        try:
            statuses = listing(self._base)
        except OSError as error:
            message = f"The folder cannot be read: {reason(error)}."
            return replace(
                self._last, diagnostics=[Diagnostic(path_text(self._base), None, message)]
            )
        found, folders = Found(statuses={}), {self._base}
        for path in sorted(statuses):
            folder, _, file_name = path.rpartition("/")
            folders.add(folder)
            if name := parse_name(file_name):
                run = found.runs.setdefault(folder[len(self._base) + 1 :] or ".", (folder, {}))
                run[1][file_name] = EventFile(name, *statuses[path])
            elif is_candidate(file_name):
                found.candidates.setdefault(folder, []).append(file_name)
        _join_hparams(found)
        self._last = replace(found, statuses=statuses, folders=len(folders))
        return self._last


def _join_hparams(found: Found) -> None:
    """PyTorch's `add_hparams` writes into a folder below the curves, which it names by the time.

    If there is only one, it tells of the same training, so its files become that run's.
    """
    below: dict[str, list[str]] = {}
    for name in found.runs:
        parent, _, own = name.rpartition("/")
        if _TIME_STAMP.fullmatch(own):
            below.setdefault(parent or ".", []).append(name)
    for parent, (name, *others) in below.items():
        if not others and parent in found.runs and name not in below:
            (_, files), own = found.runs[name], name.rpartition("/")[2]
            if all(file.name.dialect is Dialect.TENSORBOARD for file in files.values()):
                found.runs[parent][1].update({f"{own}/{n}": file for n, file in files.items()})
                del found.runs[name]


def describe_files(
    folder: str, names: Iterable[tuple[str, EventName]], diagnostics: list[Diagnostic]
) -> dict[str, EventFile]:
    """Look at event files. What is gone, or is no plain file, is left out."""
    files = {}
    for file_name, name in names:
        path = f"{folder}{os.sep}{file_name}"
        try:
            status = status_of(path)
        except OSError as error:
            if os.path.islink(path) or not isinstance(error, FileNotFoundError):
                message = f"The file cannot be read: {reason(error)}."
                diagnostics.append(Diagnostic(path_text(path), None, message))
            continue
        if status:
            files[file_name] = EventFile(name, *status)
    return files
