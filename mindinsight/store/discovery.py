"""Finding the folders with event files, models, profiles, dumps or gradients, and what changed."""

from __future__ import annotations

import heapq
import os
import re
import time
from collections import deque
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

from mindinsight.core import symlinks
from mindinsight.core.diagnostics import Diagnostic
from mindinsight.core.errors import reason
from mindinsight.core.files import Status
from mindinsight.core.files import status as status_of
from mindinsight.core.patience import PatientReader
from mindinsight.core.text import name_of_path, path_text
from mindinsight.formats.dumps.places import Root, root_of
from mindinsight.formats.event_names import Dialect, EventName, parse_name
from mindinsight.formats.gradient_tables import is_table
from mindinsight.formats.profiles.sources import is_candidate
from mindinsight.store.hparams_folders import join_hparams_folders
from mindinsight.store.linked_files import link_refusal

PATTERNS = ("*summary.<time>*", "*tfevents*")
"""The file names that are looked for, as shown to users."""

# A folder's time stamp may be too coarse to reveal a change made soon after it was listed.
_SETTLED_NS = 2_000_000_000
_RECENT_NS = 600_000_000_000
_PACKAGES = re.compile(r"(site|dist)-packages|node_modules")
# Of the folders above runs, of those nearest the base, and of those that changed last.
_MAX_LIKELY_FOLDERS = 200

Stamp = tuple[int, int]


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
    listing_seconds: float = 0
    likely_folders: dict[str, Stamp | None] = field(default_factory=dict)
    """Those in which a new run is most likely to appear, with their stamps."""

    def has_new_entries(self) -> bool:
        try:
            stamps = self.likely_folders.items()
            return any(_stamp(symlinks.stat(path)) != stamp for path, stamp in stamps)
        except OSError:
            return True


class _Contents(NamedTuple):
    stamp: Stamp | None
    changed_ns: int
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
        self._roots: dict[str, Root | None] = {}
        self._root_reader = PatientReader(self._root_of)
        symlinks.confine(base)

    def search(self) -> Found:
        """Visit each folder once. One that is reachable without a link is named by that path."""
        found, known = Found(), self._contents
        contents: dict[str, _Contents] = {}
        visited: set[tuple[int, int]] = set()
        folders, links = [self._base], deque[str]()
        while folders or links:
            path = folders.pop() if folders else links.popleft()
            try:
                status = symlinks.stat(path)
                if (identity := (status.st_dev, status.st_ino)) in visited:
                    continue
                visited.add(identity)
                if not (listed := known.get(path)) or listed.stamp != _stamp(status):
                    began = time.thread_time()
                    listed = self._list(path, status)
                    found.listing_seconds += time.thread_time() - began
                contents[path] = listed
            except OSError as error:
                if path == self._base or not isinstance(error, FileNotFoundError):
                    message = f"The folder cannot be read: {reason(error)}."
                    found.diagnostics.append(Diagnostic(path_text(path), None, message))
                continue
            folders += listed.folders
            links += [link for link in listed.links if self._leads_to_new_folder(link)]
            self._note(found, path, listed)
        self._contents, found.folders = contents, len(contents)
        self._note_dumps(found, known)
        found.likely_folders = {path: contents[path].stamp for path in self._likely_folders(found)}
        join_hparams_folders(found.runs)
        return found

    def _note(self, found: Found, path: str, listed: _Contents) -> None:
        found.diagnostics += listed.refusals
        if listed.candidates:
            found.candidates[path] = listed.candidates
        if listed.files and (files := describe_files(path, listed.files, found.diagnostics)):
            run = name_of_path(path[len(self._base) :].lstrip(os.sep))
            found.runs[run or "."] = (path, files)
        for name in listed.tables:
            if table := _plain_status(f"{path}{os.sep}{name}", found.diagnostics):
                found.tables.setdefault(path, {})[name] = table

    def _note_dumps(self, found: Found, earlier: dict[str, _Contents]) -> None:
        """Telling a dump may take opening a file, which must not hold up the search."""
        roots = {
            path: self._roots[path]
            for path, listed in self._contents.items()
            if listed is earlier.get(path) and path in self._roots and not _is_recent(listed)
        }
        unknown = [path for path in self._contents if path not in roots]
        self._roots = {**roots, **self._root_reader.read_all(unknown)}
        found.diagnostics += self._root_reader.diagnostics
        for path, root in self._roots.items():
            if root:
                symlinks.confined(root.path)  # A dump may begin above the base.
                found.dumps[root] = found.dumps.get(root, 0) + self._contents[path].changed_ns

    def _root_of(self, path: str) -> Root | None:
        return root_of(path, self._contents[path].candidates)

    def _likely_folders(self, found: Found) -> set[str]:
        contents = self._contents
        if len(contents) <= _MAX_LIKELY_FOLDERS:
            return set(contents)
        above_runs = {path.rpartition(os.sep)[0] for path, _ in found.runs.values()}
        return {
            *heapq.nsmallest(_MAX_LIKELY_FOLDERS, above_runs & contents.keys(), key=len),
            *heapq.nsmallest(_MAX_LIKELY_FOLDERS, contents, key=lambda path: path.count(os.sep)),
            *heapq.nlargest(_MAX_LIKELY_FOLDERS, contents, key=lambda p: contents[p].changed_ns),
        }

    def _list(self, path: str, status: os.stat_result) -> _Contents:
        is_settled = time.time_ns() - status.st_ctime_ns > _SETTLED_NS
        stamp = _stamp(status) if is_settled else None
        contents = _Contents(stamp, status.st_ctime_ns, [], [], [], [], [], [])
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
        join_hparams_folders(found.runs)
        self._last = replace(found, statuses=statuses, folders=len(folders))
        return self._last


def _stamp(status: os.stat_result) -> Stamp:
    return status.st_ino, status.st_ctime_ns


def _is_recent(listed: _Contents) -> bool:
    """The files of such a folder may still have been empty when they were looked into."""
    return bool(listed.candidates) and time.time_ns() - listed.changed_ns < _RECENT_NS


def describe_files(
    folder: str, names: Iterable[tuple[str, EventName]], diagnostics: list[Diagnostic]
) -> dict[str, EventFile]:
    """Look at event files. What is gone, or is no plain file, is left out."""
    files = {}
    for file_name, name in names:
        if status := _plain_status(f"{folder}{os.sep}{file_name}", diagnostics):
            files[file_name] = EventFile(name, *status)
    return files


def _plain_status(path: str, diagnostics: list[Diagnostic]) -> Status | None:
    """None for what is no plain file. Unless it is gone or is a folder, a diagnostic says why."""
    try:
        status = status_of(path)
    except OSError as error:
        if isinstance(error, FileNotFoundError) and not os.path.islink(path):
            return None
        cause = reason(error)
    else:
        if status or os.path.isdir(path):
            return status
        cause = "it is a pipe, a socket or a device"
    diagnostics.append(Diagnostic(path_text(path), None, f"The file cannot be read: {cause}."))
    return None
