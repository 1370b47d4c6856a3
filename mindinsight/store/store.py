"""The store: all runs below one base folder."""

from __future__ import annotations

import os
import threading
import time
from collections import OrderedDict
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor, wait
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
from mindinsight.store.gradient_folders import FoundTables, GradientFolders
from mindinsight.store.notebook import Notebook
from mindinsight.store.profile_finder import FoundProfile, ProfileFinder
from mindinsight.store.remote_indexing import index_elsewhere
from mindinsight.store.run import Run

# The scanner, NumPy and file access all release the interpreter lock, so threads use the cores.
# More than four would only wait for the disk, and each holds a batch in memory.
_THREADS = min(os.cpu_count() or 1, 4)
_PROGRESS_SECONDS = 0.1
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
        self._pending: OrderedDict[str, Run] = OrderedDict()
        self._was_trimmed = False
        self._lock = threading.Lock()

    @property
    def diagnostics(self) -> list[Diagnostic]:
        """Problems that belong to no run."""
        failures = (self.cache.failure, self.notebook.failure, self._cluster_failure)
        return self._search_diagnostics + [failure for failure in failures if failure]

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
        return self.diagnostics + [
            d for run in self.sorted_runs() for d in run.snapshot.diagnostics
        ]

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
        with self._lock:
            runs = [self.runs[name] for name in names if name in self.runs]
            for run in reversed(runs):
                if run.name in self._pending:
                    self._pending.move_to_end(run.name, last=False)
        return runs

    def progress(self) -> Progress | None:
        """None once every run has been loaded."""
        runs = self.runs.values()
        waiting = [run for run in runs if not run.is_loaded]
        if not waiting:
            return None
        total = sum(run.size for run in runs)
        left = sum(run.size - sum(file.end for file in run.snapshot.files) for run in waiting)
        return Progress(len(runs) - len(waiting), len(runs), total - max(left, 0), total)

    def search(self) -> None:
        """Look through the whole base folder for what is new, changed or gone."""
        found = self._discovery.search()
        runs, changed = {}, []
        for name, (folder, listing) in found.runs.items():
            run = self.runs.get(name) or Run(name, Path(folder), self.cache, self._note_change)
            runs[name], run.listing = run, listing
            if run.is_outdated:
                changed.append(run)
        changed.sort(key=lambda run: -run.modified)
        with self._lock:
            added = [run for run in changed if run.name not in self.runs]
            were_removed = len(runs) - len(added) < len(self.runs)
            if added or were_removed or found.diagnostics != self._search_diagnostics:
                self.revision += 1
            for run in added:
                run.revision = self.revision
            if were_removed:
                self.removal_revision = self.revision
            self.runs, self._search_diagnostics = runs, found.diagnostics
            self.folders_searched, self._found = found.folders, found
            self._pending = OrderedDict((run.name, run) for run in changed)
        self._note_tables(found)
        self.was_searched.set()

    def find_profiles(self) -> dict[str, FoundProfile]:
        """Look into the files that the last search found. This is apart since it opens them."""
        return self.profiles.update(self._found.candidates, self._found.statuses)

    def restrict(self, names: Iterable[str]) -> None:
        """Forget all other runs until the next search, so that `load` skips them."""
        with self._lock:
            self.runs = {name: self.run(name) for name in names}
            self._pending = OrderedDict(self.runs)

    def check_recent(self) -> None:
        """Look only at the known files of runs that were written lately. Much cheaper."""
        since = time.time() - _RECENT_SECONDS
        for run in self.runs.values():
            if run.modified > since:
                names = [(name, file.name) for name, file in run.listing.items()]
                run.listing = describe_files(str(run.path), names, [])
                if run.is_outdated:
                    with self._lock:
                        self._pending[run.name] = run

    def load(self, report: Callable[[Progress], None] | None = None) -> None:
        """Index what `search` or `check_recent` found, newest first."""
        if not self._pending:
            return
        if self.scheduler:
            self._index_elsewhere(self.scheduler)
        with ThreadPoolExecutor(_THREADS, "mindinsight-index") as pool:
            workers = [pool.submit(self._work) for _ in range(min(_THREADS, len(self._pending)))]
            try:
                while wait(workers, _PROGRESS_SECONDS if report else None).not_done and report:
                    if progress := self.progress():
                        report(progress)
            finally:
                with self._lock:
                    self._pending.clear()  # On Ctrl-C, finish only the runs in hand.
        for worker in workers:
            worker.result()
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
            index_elsewhere(list(self._pending.values()), self.cache, scheduler)
        except WorkerError as error:
            message = f"{error} The event files were indexed on this machine."
            self._cluster_failure = Diagnostic(scheduler, None, message)

    def _work(self) -> None:
        while True:
            with self._lock:
                if not self._pending:
                    return
                _, run = self._pending.popitem(last=False)
            run.update()

    def _note_change(self, run: Run) -> None:
        with self._lock:
            self.revision += 1
            run.revision = self.revision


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
    run = Run(".", path.parent, Cache(workspace, DEFAULT_CACHE_SIZE_MB << 20), lambda _: None)
    run.listing = describe_files(str(path.parent), [(path.name, name)], [])
    run.update()
    return run
