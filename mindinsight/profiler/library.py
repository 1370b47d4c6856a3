"""Finding profiles, importing them once, and keeping the last few open."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Callable, Hashable, Mapping, Sequence
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any

from mindinsight.core.diagnostics import Diagnostic, possible_causes
from mindinsight.core.errors import FormatError, InvalidValueError, NotFoundError, reason
from mindinsight.core.files import is_file
from mindinsight.core.settings import DEFAULT_CACHE_SIZE_MB, folder_path, workspace_path
from mindinsight.core.text import natural_order, path_text
from mindinsight.formats.profiles.sources import Source
from mindinsight.profiler.profile import Excerpt, Imported
from mindinsight.store.cache import Cache
from mindinsight.store.profile_finder import FoundProfile, ProfileFinder
from mindinsight.store.shelf import Shelf, is_writable
from mindinsight.store.store import Store, unloaded_store
from mindinsight.store.trace_file import DamagedCacheError, TraceFile

_SOUGHT = (
    "Chrome and PyTorch traces (*.json, *.gz), PyTorch memory snapshots, Nsight Systems exports, "
    "and the folders of MindSpore's and Ascend's profilers"
)

MOST_TOGETHER = 16
"""How many ranks one timeline may show."""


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


def _path(found: FoundProfile, cache: Cache) -> Path:
    return cache.profile_path((found.source, found.state))


def find(
    path: str | os.PathLike[str], workspace: str | os.PathLike[str] | None
) -> list[FoundProfile]:
    """Those in a file, or at any depth below a folder. There is at least one."""
    real, causes = folder_path(path), ""
    if is_file(real):
        found = ProfileFinder(real.parent).update({str(real.parent): [real.name]})
    else:
        store = unloaded_store(real, workspace)
        found, causes = store.find_profiles(), possible_causes(store.diagnostics)
    if not found:
        raise NotFoundError(
            f"There is no profile in {path_text(real)}. Looked for {_SOUGHT}.{causes}"
        )
    return list(found.values())


def _load(
    found: FoundProfile, workspace: str | os.PathLike[str] | None, report: Callable[[float], None]
) -> Imported:
    """From the cache, or else imported in this process."""
    cache = Cache(workspace_path(workspace), DEFAULT_CACHE_SIZE_MB << 20)
    path = _path(found, cache)
    if profile := _cached(found, path):
        return profile
    with tempfile.TemporaryDirectory() as spare:
        path = path if is_writable(path.parent) else Path(spare, path.name)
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


class Profiles(Shelf[FoundProfile, Imported]):
    """A server's."""

    def __init__(self, store: Store) -> None:
        super().__init__(store, "profile", kept=MOST_TOGETHER + 2, at_once=2)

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

    def refusal(self, found: FoundProfile, cause: str) -> FormatError:
        return _refusal(found, cause)

    def _state(self, found: FoundProfile) -> Hashable:
        return found

    def _cached(self, found: FoundProfile, cache: Cache) -> Imported | None:
        return _cached(found, _path(found, cache))

    def _importer(
        self, found: FoundProfile, cache: Cache
    ) -> tuple[Callable[..., None], tuple[Any, ...]]:
        return _build, (found.source, _path(found, cache))

    def _is_sound(self, ready: Imported) -> bool:
        return not ready.file.is_damaged
