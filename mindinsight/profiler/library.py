"""Finding profiles, importing them once, and keeping the last few open."""

from __future__ import annotations

import os
import tempfile
import threading
from collections import OrderedDict
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path

from mindinsight.core.diagnostics import Diagnostic
from mindinsight.core.errors import FormatError, InvalidValueError, NotFoundError, reason
from mindinsight.core.jobs import Job
from mindinsight.core.settings import DEFAULT_CACHE_SIZE_MB, folder_path, workspace_path
from mindinsight.core.text import natural_order, path_text, suggestion
from mindinsight.formats.profiles.sources import Source
from mindinsight.profiler.profile import Excerpt, Imported
from mindinsight.store.cache import Cache
from mindinsight.store.profile_finder import FoundProfile, ProfileFinder
from mindinsight.store.store import Store, unloaded_store
from mindinsight.store.trace_file import DamagedCacheError, TraceFile

_SOUGHT = (
    "Chrome and PyTorch traces (*.json, *.gz), PyTorch memory snapshots, Nsight Systems exports, "
    "and the folders of MindSpore's and Ascend's profilers"
)

_KEPT = 6
_IMPORTS_AT_ONCE = 2
_ATTEMPTS = 3


def _build(source: Source, target: Path, report: Callable[[float], None]) -> None:
    from mindinsight.profiler.indexing.building import build  # Only an import needs the readers.

    build(source, target, report)


def _cached(found: FoundProfile, path: Path) -> Imported | None:
    try:
        profile = Imported(found.name, TraceFile(path))
    except DamagedCacheError:
        return None
    with suppress(OSError):
        os.utime(path)  # Marks it as recently used.
    return profile


def _refusal(found: FoundProfile, cause: str) -> FormatError:
    return FormatError(f"{path_text(found.source.root)} cannot be shown: {cause}.")


def _is_writable(folder: Path) -> bool:
    with suppress(OSError):
        folder.mkdir(parents=True, exist_ok=True)
    return os.access(folder, os.W_OK | os.X_OK) and folder.is_dir()


def find(
    path: str | os.PathLike[str], workspace: str | os.PathLike[str] | None
) -> list[FoundProfile]:
    """Those in a file, or at any depth below a folder. There is at least one."""
    real = folder_path(path)
    if os.path.isfile(real):
        found = ProfileFinder(real.parent).update({str(real.parent): [real.name]})
    else:
        found = unloaded_store(real, workspace).find_profiles()
    if not found:
        raise NotFoundError(f"There is no profile in {path_text(real)}. Looked for {_SOUGHT}.")
    return list(found.values())


def _load(
    found: FoundProfile, workspace: str | os.PathLike[str] | None, report: Callable[[float], None]
) -> Imported:
    """From the cache, or else imported in this process."""
    cache = Cache(workspace_path(workspace), DEFAULT_CACHE_SIZE_MB << 20)
    path = cache.profile_path((found.source, found.state))
    if profile := _cached(found, path):
        return profile
    with tempfile.TemporaryDirectory() as spare:
        path = path if _is_writable(path.parent) else Path(spare, path.name)
        try:
            _build(found.source, path, report)
        except (FormatError, OSError) as error:
            raise _refusal(found, reason(error)) from None
        profile = Imported(found.name, TraceFile(path))
    cache.trim({path})
    return profile


def load_all(
    found: Sequence[FoundProfile],
    workspace: str | os.PathLike[str] | None,
    report: Callable[[float], None] = lambda _: None,
) -> tuple[list[Imported], list[Diagnostic]]:
    """Those that can be read, and why the others cannot. Raises if none can."""
    profiles, failures = [], []
    done, total = 0, sum(one.size for one in found) or 1

    def report_part(size: int, share: float) -> None:
        report((done + size * share) / total)

    for one in found:
        try:
            profiles.append(_load(one, workspace, partial(report_part, one.size)))
        except FormatError as error:
            failures.append(Diagnostic(path_text(one.source.root), None, str(error)))
        done += one.size
    if not profiles:
        raise FormatError(" ".join(failure.message for failure in failures[:3]))
    return profiles, failures


def of_rank(profiles: list[Imported], rank: int | None) -> list[Imported]:
    """There is at least one."""
    if chosen := [profile for profile in profiles if rank in (None, profile.rank)]:
        return chosen
    ranks = ", ".join(map(str, sorted({profile.rank for profile in profiles})[:20]))
    raise NotFoundError(f"There is no profile of rank {rank}. The ranks are: {ranks}.")


def only(profiles: list[Imported], rank: int | None, path: str | os.PathLike[str]) -> Imported:
    """The one of a rank, among those that a path holds."""
    if len(chosen := of_rank(profiles, rank)) > 1:
        names = ", ".join(f"{one.name} (rank {one.rank})" for one in chosen[:5])
        raise InvalidValueError(
            f"{path_text(path)} holds {len(chosen)} profiles: {names}. Give the path of one."
        )
    return chosen[0]


def excerpts(
    profiles: list[Imported], first: int | None = None, last: int | None = None
) -> list[Excerpt]:
    """Of those that have any of these steps. There is at least one."""
    found = []
    for profile in profiles:
        with suppress(NotFoundError):
            found.append(profile.excerpt(first, last))
    return found or [profiles[0].excerpt(first, last)]


class Profiles:
    """A server's. Each is imported by a job when it is first asked for."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._kept: OrderedDict[Path, Imported] = OrderedDict()
        self._jobs: dict[str, tuple[Path, Job]] = {}
        self._slots = threading.Semaphore(_IMPORTS_AT_ONCE)
        self._lock = threading.Lock()
        self._spare: tempfile.TemporaryDirectory[str] | None = None

    @property
    def found(self) -> Mapping[str, FoundProfile]:
        known = self._store.profiles.found
        return self._store.find_profiles() if known is None else known

    def last_in(self, folder: Path) -> str | None:
        """The name of the last profile below a folder."""
        inside = (
            name for name, one in self.found.items() if Path(one.source.root).is_relative_to(folder)
        )
        return max(inside, key=natural_order, default=None)

    def prepare(self, name: str, again: bool = False) -> Imported | Job:
        """The profile if it is ready. `again` restarts an import that was cancelled or failed."""
        if (found := self.found.get(name)) is None:
            raise NotFoundError(f"There is no profile {name!r}.{suggestion(name, self.found)}")
        with self._lock:
            path = self._path(found)
            if (profile := self._kept.get(path)) and not profile.file.is_damaged:
                self._kept.move_to_end(path)
                return profile
            state, job = self._jobs.get(name, (None, None))
            if job and state == path and job.state != "done":
                if not (again and job.finished.is_set()):
                    return job
            elif job:
                job.cancel()  # Its files have changed since, unless it is done.
            if profile := _cached(found, path):
                return self._keep(path, profile)
            job = Job(self._slots, _build, found.source, path)
            self._jobs[name] = path, job
            return job

    def open(self, name: str) -> Imported:
        """Waits for the import."""
        # Files that change cancel their import, and the next one takes its place.
        attempts = 0
        while not isinstance(job := self.prepare(name), Imported):
            if (attempts := attempts + 1) > _ATTEMPTS:
                raise self.failure(name, job)
            job.finished.wait()
        return job

    def failure(self, name: str, job: Job) -> FormatError:
        cause = "its import was cancelled" if job.state == "cancelled" else "it keeps changing"
        return _refusal(self.found[name], job.error or cause)

    def cancel(self, name: str) -> None:
        if known := self._jobs.get(name):
            known[1].cancel()

    def _path(self, found: FoundProfile) -> Path:
        path = self._store.cache.profile_path((found.source, found.state))
        if _is_writable(path.parent):
            return path
        self._spare = self._spare or tempfile.TemporaryDirectory()
        return Path(self._spare.name, path.name)

    def _keep(self, path: Path, profile: Imported) -> Imported:
        self._kept[path] = profile
        while len(self._kept) > _KEPT:
            self._kept.popitem(last=False)
        if self._jobs.pop(profile.name, None):
            self._store.trim_cache()
        return profile
