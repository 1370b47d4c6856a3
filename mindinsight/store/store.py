"""The store: all runs below one base folder."""

from __future__ import annotations

import math
import os
import threading
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import NamedTuple

from mindinsight.core.diagnostics import Diagnostic
from mindinsight.core.errors import NotFoundError, RunNotFoundError
from mindinsight.core.files import is_remote, real_path
from mindinsight.core.settings import DEFAULT_CACHE_SIZE_MB, folder_path, workspace_path
from mindinsight.core.text import name_of_path, natural_order, path_text, suggestion
from mindinsight.core.workers import WorkerError
from mindinsight.formats.event_names import EventName
from mindinsight.store.cache import Cache
from mindinsight.store.discovery import BucketDiscovery, Discovery, Found, FoundDump, describe_files
from mindinsight.store.folder import Folder
from mindinsight.store.gradient_folders import FoundTables, GradientFolders
from mindinsight.store.indexer import Indexer
from mindinsight.store.notebook import Notebook
from mindinsight.store.profile_finder import FoundProfile, ProfileFinder
from mindinsight.store.remote_indexing import index_elsewhere
from mindinsight.store.run import Run

_RECENT_SECONDS = 600


class Progress(NamedTuple):
    """How far the first reading of the runs has come."""

    runs_done: int
    runs: int
    bytes_done: int
    bytes: int


class Store:
    """One thread calls `search` and `load`. Any thread may read.

    `revision` grows with every change, and each run carries the revision of its last one.
    """

    def __init__(self, base_dir: Path, cache: Cache, scheduler: str | None = None) -> None:
        self.base_dir, self.scheduler = real_path(base_dir), scheduler
        self.is_remote = is_remote(base_dir)
        self.is_watched = threading.Event()
        """Set by each request. A bucket is looked at again only after one."""
        self.runs: dict[str, Run] = {}
        self.notebook = Notebook(cache.workspace)
        self.profiles = ProfileFinder(self.base_dir)
        self.gradient_folders = GradientFolders()
        self.gradient_tables: dict[str, FoundTables] = {}
        """msprobe's, by their folder's name."""
        self.gradient_revision = 0
        self.folders_searched = 0
        self.was_searched = threading.Event()
        # Starting from the clock makes revisions of an earlier server look outdated.
        self.revision = self.removal_revision = time.time_ns() // 1000
        self.cache = cache
        self._found = Found()
        self._discovery = (
            BucketDiscovery(self.base_dir)
            if self.is_remote
            else Discovery(self.base_dir, real_path(cache.root))
        )
        self._cluster_failure: Diagnostic | None = None
        self._search_diagnostics: list[Diagnostic] = []
        self._folders: dict[str, Folder] = {}
        self._listed: dict[Folder, dict[str, Run]] = {}
        """Each folder's part of `runs`."""
        self._indexer = Indexer()
        self._was_trimmed = False
        self._lock = threading.Lock()

    @property
    def diagnostics(self) -> list[Diagnostic]:
        """Problems that belong to no run."""
        failures = (self.cache.failure, self.notebook.failure, self._cluster_failure)
        blocked = [*self._indexer.blocked.values(), *self.profiles.diagnostics]
        return [*self._search_diagnostics, *filter(None, failures), *blocked]

    @property
    def dumps(self) -> dict[str, FoundDump]:
        """By name. One at or above the base folder goes by its own folder's name."""
        found = {}
        for root, state in self._found.dumps.items():
            is_below = root.path.startswith(f"{self.base_dir}{os.sep}")
            name = os.path.relpath(root.path, self.base_dir) if is_below else Path(root.path).name
            found[name_of_path(name)] = FoundDump(name_of_path(name), root, state)
        return {name: found[name] for name in sorted(found, key=natural_order)}

    def all_diagnostics(self) -> list[Diagnostic]:
        """A note that several runs of a folder share is listed once."""
        of_runs = (note for run in self.sorted_runs() for note in run.snapshot.diagnostics)
        return [*self.diagnostics, *dict.fromkeys(of_runs)]

    def sorted_runs(self) -> list[Run]:
        return sorted(self.runs.values(), key=lambda run: natural_order(run.name))

    def run(self, name: str) -> Run:
        """A run, loaded or not."""
        if (run := self.runs.get(name)) is None:
            hint = suggestion(name, self.runs)
            raise RunNotFoundError(f"There is no run {name!r} in {path_text(self.base_dir)}.{hint}")
        return run

    def prefer(self, names: Iterable[str]) -> list[Run]:
        """Those of the named runs that exist. Any that wait to be loaded move to the front."""
        names, runs = list(names), self.runs
        self._indexer.prefer(filter(None, map(self._folder_of, reversed(names))))
        return [runs[name] for name in names if name in runs]

    def progress(self) -> Progress | None:
        """None once every run has been loaded, but for those whose files do not open."""
        runs = self.runs.values()
        blocked = {folder.name for folder in self._indexer.blocked}
        waiting = [run for run in runs if not run.is_loaded and run.folder_name not in blocked]
        if not waiting:
            return None
        total = sum(run.size for run in runs)
        left = sum(run.size - sum(file.end for file in run.snapshot.files) for run in waiting)
        return Progress(len(runs) - len(waiting), len(runs), total - max(left, 0), total)

    def search(self) -> None:
        """Look through the whole base folder for what is new, changed or gone."""
        found = self._discovery.search()
        folders = {}
        for name, (path, listing) in found.runs.items():
            known = self._folders.get(name)
            folders[name] = known or Folder(
                name, Path(path), listing, self.cache, self._note_change
            )
            folders[name].listing = listing
        with self._lock:
            if found.diagnostics != self._search_diagnostics:
                self.revision += 1
            self._set_folders(folders)
            self._search_diagnostics = found.diagnostics
            self.folders_searched, self._found = found.folders, found
        outdated = (folder for folder in folders.values() if folder.is_outdated)
        self._indexer.enqueue(sorted(outdated, key=lambda folder: -folder.modified))
        self._note_tables(found)
        self.was_searched.set()

    @property
    def listing_seconds(self) -> float:
        """The processor time that the last search spent on folders that had changed."""
        return self._found.listing_seconds

    def has_new_entries(self) -> bool:
        """Whether a folder has changed in which a new run is likely. Much cheaper than a search."""
        return self._found.has_new_entries()

    def find_profiles(self) -> dict[str, FoundProfile]:
        """Look into the files that the last search found. This is apart since it opens them."""
        return self.profiles.update(self._found.candidates, self._found.statuses)

    def restrict(self, names: Iterable[str]) -> None:
        """Forget all folders but those of some runs until the next search, so `load` skips them.

        A folder's earlier trainings are known only once it is loaded. So their names are not
        checked here, and a folder keeps all its runs.
        """
        folders = [self._folder_of(name) or self._folders[self.run(name).name] for name in names]
        with self._lock:
            self._set_folders({folder.name: folder for folder in folders})
        self._indexer.enqueue(folders)

    def check_recent(self) -> None:
        """Look only at the known files of runs that were written lately. Much cheaper."""
        since = time.time() - _RECENT_SECONDS
        recent = [folder for folder in self._folders.values() if folder.modified > since]
        for folder in recent:
            names = [(name, file.name) for name, file in folder.listing.items()]
            folder.listing = describe_files(str(folder.path), names, [])
        self._indexer.enqueue(folder for folder in recent if folder.is_outdated)

    def load(
        self, report: Callable[[Progress], None] | None = None, patience: float = math.inf
    ) -> None:
        """Index what `search` or `check_recent` found, newest first.

        Once every folder is begun, it waits at most `patience` seconds, and leaves the rest to go
        on in the background.
        """

        def report_progress() -> None:
            if report and (progress := self.progress()):
                report(progress)

        if self.scheduler and self._indexer.queued:
            self._index_elsewhere(self.scheduler)
        self._indexer.work_off(report_progress, patience)
        if self.cache.needs_trimming(first_time=not self._was_trimmed):
            self._was_trimmed = True
            self.trim_cache()

    def trim_cache(self) -> None:
        files = (file for run in self.runs.values() for file in run.snapshot.files)
        self.cache.trim({self.cache.path_for(file.path) for file in files})

    def changes_since(self, revision: int) -> tuple[int, Iterable[Run], bool]:
        """The present revision, the runs changed after another, and whether those are all."""
        with self._lock:
            is_all = not self.removal_revision <= revision <= self.revision
            runs = [run for run in self.runs.values() if is_all or run.revision > revision]
            return self.revision, runs, is_all

    def _note_tables(self, found: Found) -> None:
        tables = {
            name_of_path(os.path.relpath(folder, self.base_dir)): FoundTables(Path(folder), files)
            for folder, files in found.tables.items()
        }
        if tables != self.gradient_tables:
            self.gradient_tables, self.gradient_revision = tables, time.time_ns() // 1000

    def _index_elsewhere(self, scheduler: str) -> None:
        try:
            index_elsewhere(self._indexer.queued, self.cache, scheduler)
        except WorkerError as error:
            message = f"{error} The event files were indexed on this machine."
            self._cluster_failure = Diagnostic(scheduler, None, message)

    def _folder_of(self, name: str) -> Folder | None:
        return self._folders.get(name) or self._folders.get(name.rpartition("@")[0])

    def _set_folders(self, folders: dict[str, Folder]) -> None:
        """The caller holds the lock."""
        gone = [folder for name, folder in self._folders.items() if name not in folders]
        added = [folder for name, folder in folders.items() if name not in self._folders]
        self._folders = folders
        if gone or added:
            self._relist(gone, added)

    def _relist(self, old: Iterable[Folder], new: Iterable[Folder]) -> None:
        """Replace the runs of some folders with those of others. The caller holds the lock."""
        self.revision += 1
        runs = dict(self.runs)  # Other threads may be going through the old one.
        removed = [name for folder in old for name in self._listed.pop(folder)]
        for name in removed:
            runs.pop(name, None)
        for folder in new:
            self._listed[folder] = {run.name: run for run in folder.runs}
            runs.update(self._listed[folder])
            for run in folder.runs:
                run.revision = self.revision
        if any(name not in runs for name in removed):
            self.removal_revision = self.revision
        self.runs = runs

    def _note_change(self, folder: Folder, changed: Sequence[Run]) -> None:
        with self._lock:
            self.revision += 1
            for run in changed:
                run.revision = self.revision
            runs = {run.name: run for run in folder.runs}
            if self._listed.get(folder, runs) != runs:
                self._relist([folder], [folder])


def unloaded_store(
    folder: str | os.PathLike[str],
    workspace: str | os.PathLike[str] | None = None,
    cache_size_mb: int = DEFAULT_CACHE_SIZE_MB,
    scheduler: str | None = None,
) -> Store:
    """A store for a folder that must exist, searched but not yet indexed."""
    base_dir = folder_path(folder)
    if not is_remote(base_dir) and not os.path.isdir(base_dir):
        what = (
            "is a file; give the folder that holds it"
            if os.path.exists(base_dir)
            else "does not exist"
        )
        raise NotFoundError(f"{path_text(base_dir)} {what}.")
    store = Store(base_dir, Cache(workspace_path(workspace), cache_size_mb << 20), scheduler)
    store.search()
    if store.is_remote and store.diagnostics and not store.folders_searched:
        raise NotFoundError(str(store.diagnostics[0]))
    return store


def lone_file(path: Path, name: EventName, workspace: Path) -> Run:
    """One event file as a run of its own, indexed."""
    listing = describe_files(str(path.parent), [(path.name, name)], [])
    folder = Folder(".", path.parent, listing, Cache(workspace, DEFAULT_CACHE_SIZE_MB << 20))
    folder.update()
    return folder.runs[0]
