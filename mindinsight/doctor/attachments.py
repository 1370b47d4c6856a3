"""The profiles, jobs, dumps and tables that lie in runs' folders, and their findings."""

from __future__ import annotations

import posixpath
import time
from collections.abc import Callable, Hashable, Iterator
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

from mindinsight.accuracy.comparison.library import Comparisons, name_of
from mindinsight.accuracy.gradients import library as gradients
from mindinsight.accuracy.operators.findings import findings_of
from mindinsight.accuracy.operators.report import open_operator_report, reports_of
from mindinsight.cluster import advice as job_advice
from mindinsight.cluster.library import Clusters
from mindinsight.cluster.stragglers import Inquiry
from mindinsight.core.diagnostics import Diagnostic
from mindinsight.core.errors import MindInsightError, NotFoundError, reason
from mindinsight.core.files import status
from mindinsight.core.findings import Finding
from mindinsight.core.jobs import Job
from mindinsight.core.settings import DEFAULT_DEBUGGER_MEMORY_MB
from mindinsight.core.text import suggestion
from mindinsight.debugger.library import Dumps
from mindinsight.doctor.results import Source
from mindinsight.profiler import advice as profile_advice
from mindinsight.profiler.library import Profiles
from mindinsight.store.gradient_folders import FoundTables
from mindinsight.store.ownership import owner_of, subject_of
from mindinsight.store.shelf import Shelf
from mindinsight.store.store import Store

_GOLDEN = "golden"
_RESTING = 20
"""What keeps changing is read again only after this many times what the last reading took."""


class Shelves(NamedTuple):
    profiles: Profiles
    clusters: Clusters
    dumps: Dumps
    comparisons: Comparisons

    @staticmethod
    def of(store: Store, memory_mb: int = DEFAULT_DEBUGGER_MEMORY_MB) -> Shelves:
        profiles = Profiles(store)
        dumps, comparisons = Dumps(store, 1, memory_mb), Comparisons(store, memory_mb)
        return Shelves(profiles, Clusters(store, profiles), dumps, comparisons)


class Attachment(NamedTuple):
    """`read` is told whether to wait for an import. If not, it raises `_NotYetError` meanwhile."""

    source: Source
    name: str
    state: Hashable
    read: Callable[[bool], list[tuple[Source, Finding]]]
    label: str = ""
    """For the user, where the name is only a key."""


class _Known(NamedTuple):
    state: Hashable
    findings: list[tuple[Source, Finding]]
    failure: Diagnostic | None
    rests_until: float


class _NotYetError(Exception):
    pass


class Attachments:
    def __init__(self, store: Store, shelves: Shelves) -> None:
        self._store, self._shelves = store, shelves
        self._known: dict[tuple[Source, str], _Known] = {}

    def by_owner(self, golden: str) -> dict[str, list[Attachment]]:
        found: dict[str, list[Attachment]] = {}
        for place, attachment in (*self._of_speed(), *self._of_dumps(golden), *self._of_tables()):
            found.setdefault(subject_of(place, self._store.runs), []).append(attachment)
        return found

    def findings(self, one: Attachment, waits: bool | None) -> list[tuple[Source, Finding]] | None:
        """With `waits` None, nothing is read. None is for what has not been read yet."""
        known = self._known.get((one.source, one.name))
        is_due = not known or (known.state != one.state and time.monotonic() >= known.rests_until)
        if is_due and waits is not None:
            began, failure = time.monotonic(), None
            try:
                found = one.read(waits)
            except _NotYetError:
                return known and known.findings
            except (MindInsightError, OSError) as error:
                found, failure = [], Diagnostic(one.label or one.name, None, reason(error))
            rest = began + _RESTING * (time.monotonic() - began)
            known = self._known[one.source, one.name] = _Known(one.state, found, failure, rest)
        return known and known.findings

    def failure(self, one: Attachment) -> Diagnostic | None:
        return (known := self._known.get((one.source, one.name))) and known.failure

    def golden_dump(self, name: str) -> str:
        """The dump of this name, or the one in the run of this name."""
        dumps = self._store.dumps
        inside = [one for one in dumps if owner_of(one, self._store.runs) == name]
        if name not in dumps and len(inside) != 1:
            raise NotFoundError(f"There is no dump {name!r}.{suggestion(name, dumps)}")
        return name if name in dumps else inside[0]

    def _of_speed(self) -> Iterator[tuple[str, Attachment]]:
        jobs = self._shelves.clusters.found
        ranks = {one.name for job in jobs.values() for one in job.profiles}
        for name, job in jobs.items():
            read = partial(self._job, name)
            yield name, Attachment("job", name, tuple(job.profiles), read)
        for name, profile in self._shelves.profiles.found.items():
            if name not in ranks:
                read = partial(self._profile, name)
                yield name, Attachment("profile", name, profile, read)

    def _of_dumps(self, golden: str) -> Iterator[tuple[str, Attachment]]:
        dumps = self._store.dumps
        for name, dump in dumps.items():
            yield name, Attachment("dump", name, dump, partial(self._dump, name))
            partner = golden or posixpath.join(posixpath.dirname(name), _GOLDEN)
            if partner in dumps and partner != name:
                pair = name_of(name, partner)
                read = partial(self._comparison, pair)
                state, label = (dump, dumps[partner]), f"{name} ↔ {partner}"
                yield name, Attachment("comparison", pair, state, read, label)
            reports = reports_of(self._store.cache.workspace, Path(dump.root.path))
            for report, path in reports.items():
                read = partial(_operators, name, report, path)
                yield name, Attachment("operators", f"{name}/{report}", status(path), read)

    def _of_tables(self) -> Iterator[tuple[str, Attachment]]:
        found = gradients.found_in(self._store) if self._store.gradient_tables else {}
        for name, tables in found.items():
            if isinstance(tables, FoundTables):
                state = self._store.gradient_revision
                yield name, Attachment("layers", name, state, partial(self._tables, name))

    def _profile(self, name: str, waits: bool) -> list[tuple[Source, Finding]]:
        profile = _ready(self._shelves.profiles, name, waits)
        return [("profile", one) for one in profile_advice.findings(profile.whole)]

    def _job(self, name: str, waits: bool) -> list[tuple[Source, Finding]]:
        """With those of one rank: the straggler's, or else the first's."""
        job = _ready(self._shelves.clusters, name, waits)
        found = job_advice.findings(Inquiry(job.whole))
        rank = next((one.rank for one in found if one.rule == "straggler"), job.ranks[0])
        own = self._profile(job.profiles[job.ranks.tolist().index(rank)], waits)
        told = {one.rule for one in found}
        return [*(("job", one) for one in found), *(one for one in own if one[1].rule not in told)]

    def _dump(self, name: str, waits: bool) -> list[tuple[Source, Finding]]:
        return [("dump", one) for one in _ready(self._shelves.dumps, name, waits).findings]

    def _comparison(self, pair: str, waits: bool) -> list[tuple[Source, Finding]]:
        comparison = _ready(self._shelves.comparisons, pair, waits)
        return [("comparison", one) for one in comparison.findings]

    def _tables(self, name: str, _: bool) -> list[tuple[Source, Finding]]:
        return [("layers", one) for one in gradients.opened(self._store, name).findings]


def _operators(dump: str, report: str, path: Path, _: bool) -> list[tuple[Source, Finding]]:
    found = findings_of(open_operator_report(path).calls, {"target": dump, "report": report})
    return [("operators", one) for one in found]


def _ready(shelf: Shelf[Any, Any], name: str, waits: bool) -> Any:
    ready = shelf.open(name) if waits else shelf.prepare(name)
    if not isinstance(ready, Job):
        return ready
    if ready.state in ("failed", "cancelled"):
        raise shelf.failure(name, ready)
    raise _NotYetError
