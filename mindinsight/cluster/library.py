"""Finding jobs, and summarising each of their ranks once."""

from __future__ import annotations

import os
import tempfile
from collections.abc import Callable, Hashable, Mapping, Sequence
from pathlib import Path
from typing import Any, Union

import msgspec

from mindinsight.cluster.job import Job
from mindinsight.cluster.summarising import summarise
from mindinsight.cluster.summary import SUMMARY_VERSION, Summary
from mindinsight.core.diagnostics import Diagnostic
from mindinsight.core.errors import FormatError, NotFoundError, reason
from mindinsight.core.settings import DEFAULT_CACHE_SIZE_MB, workspace_path
from mindinsight.core.text import path_text, suggestion
from mindinsight.core.workers import WorkerError, mapped
from mindinsight.formats.profiles.sources import Source
from mindinsight.profiler import library
from mindinsight.profiler.merging import Part
from mindinsight.store.cache import Cache
from mindinsight.store.job_finder import FoundJob, jobs_of
from mindinsight.store.profile_finder import FoundProfile
from mindinsight.store.shelf import Shelf, is_writable
from mindinsight.store.store import Store

# Less than this is read here before a worker would have started.
_WORTH_WORKERS = 8 << 20


def _summarised(source: Source) -> bytes | WorkerError:
    """A summary, or why the profile has none. What may go better next time is a WorkerError."""
    try:
        return msgspec.msgpack.encode(summarise(source))
    except FormatError as error:
        return msgspec.msgpack.encode(reason(error).encode(errors="backslashreplace").decode())
    except OSError as error:
        return WorkerError(reason(error))


def _identity(profile: FoundProfile) -> object:
    return "summary", SUMMARY_VERSION, profile.source, profile.state


def _stored(profile: FoundProfile, cache: Cache) -> Summary | str | None:
    stored: Summary | str | None = cache.read_entry(_identity(profile), Union[Summary, str])
    return stored


def _gather(
    found: FoundJob, cache: Cache, scheduler: str | None, report: Callable[[float], None]
) -> None:
    """Fill the cache. What was read is kept even if some rank fails."""
    wanted = [one for one in found.profiles if _stored(one, cache) is None]
    wanted.sort(key=lambda one: -one.size)
    sources, left = [one.source for one in wanted], sum(one.size for one in wanted)
    is_spread = scheduler or left > _WORTH_WORKERS
    failures = []
    for place, content in (
        mapped(_summarised, sources, scheduler)
        if is_spread
        else enumerate(map(_summarised, sources))
    ):
        if isinstance(content, WorkerError):
            failures.append(f"{wanted[place].name} cannot be read: {content}")
        else:
            cache.write_entry(_identity(wanted[place]), content)
        left -= wanted[place].size
        report(1 - left / max(found.size, 1))
    if failures:
        raise FormatError(failures[0])


def _cached(found: FoundJob, cache: Cache) -> Job | None:
    summaries, failures = {}, []
    for profile in found.profiles:
        if (stored := _stored(profile, cache)) is None:
            return None
        if isinstance(stored, str) or not len(stored.steps):
            cause = stored if isinstance(stored, str) else "it has no steps"
            failures.append(
                Diagnostic(path_text(profile.source.root), None, f"It is left out: {cause}.")
            )
        else:
            summaries[profile.name] = stored
    if not summaries:
        raise _refusal(found, f"no rank has steps. {failures[0].file}: {failures[0].message}")
    return Job(found.name, summaries, failures)


def _refusal(found: FoundJob, cause: str) -> FormatError:
    return FormatError(f"The job {found.name} cannot be shown: {cause.rstrip('.')}.")


def find(
    path: str | os.PathLike[str], workspace: str | os.PathLike[str] | None, name: str | None = None
) -> list[FoundJob]:
    """Those at any depth below a folder, or the one of a name. There is at least one."""
    profiles = library.find(path, workspace)
    if not (jobs := jobs_of(profiles)):
        raise NotFoundError(
            f"There is no job in {path_text(path)}: no folder has the profiles of two ranks. "
            "A rank is told by the profile itself, or by a name such as rank3."
        )
    if name is not None and name not in jobs:
        raise NotFoundError(
            f"There is no job {name!r} in {path_text(path)}.{suggestion(name, jobs)}"
        )
    return list(jobs.values()) if name is None else [jobs[name]]


def load(
    found: FoundJob,
    workspace: str | os.PathLike[str] | None,
    scheduler: str | None = None,
    report: Callable[[float], None] = lambda _: None,
) -> Job:
    cache = Cache(workspace_path(workspace), DEFAULT_CACHE_SIZE_MB << 20)
    with tempfile.TemporaryDirectory() as spare:
        cache = cache if is_writable(cache.profile_folder) else Cache(Path(spare), 0)
        try:
            _gather(found, cache, scheduler, report)
        except (FormatError, OSError) as error:
            raise _refusal(found, reason(error)) from None
        if (job := _cached(found, cache)) is None:
            raise _refusal(found, "the cache lost its summaries")
    return job


def timeline_parts(job: Job, ranks: Sequence[int], profiles: library.Profiles) -> list[Part]:
    """The timeline of some ranks begins with the earliest of their profiles."""
    places = {rank: place for place, rank in enumerate(job.ranks.tolist())}
    if unknown := set(ranks) - places.keys():
        raise NotFoundError(f"{job.name} has no rank {min(unknown)}.")
    chosen = [places[rank] for rank in sorted(set(ranks))]
    for place in chosen:
        profiles.prepare(job.profiles[place])  # So that they are imported side by side.
    shifts, paces = job.clocks.shift[chosen], 1 + job.clocks.rate[chosen]
    return [
        Part(
            profiles.open(job.profiles[place]),
            number,
            f"Rank {job.ranks[place]} · ",
            float(shift),
            float(pace),
        )
        for number, (place, shift, pace) in enumerate(zip(chosen, shifts - shifts.min(), paces))
    ]


class Clusters(Shelf[FoundJob, Job]):
    """A server's jobs."""

    def __init__(self, store: Store, profiles: library.Profiles) -> None:
        super().__init__(store, "job", kept=2, at_once=1)
        self._profiles = profiles
        self._known: tuple[object, dict[str, FoundJob]] = None, {}

    @property
    def found(self) -> Mapping[str, FoundJob]:
        if self._known[0] is not (profiles := self._profiles.found):
            self._known = profiles, jobs_of(profiles.values())
        return self._known[1]

    def refusal(self, found: FoundJob, cause: str) -> FormatError:
        return _refusal(found, cause)

    def _state(self, found: FoundJob) -> Hashable:
        return found.name, tuple(found.profiles)

    def _cached(self, found: FoundJob, cache: Cache) -> Job | None:
        return _cached(found, cache)

    def _importer(
        self, found: FoundJob, cache: Cache
    ) -> tuple[Callable[..., None], tuple[Any, ...]]:
        return _gather, (found, cache, self._store.scheduler)
