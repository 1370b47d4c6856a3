"""What two runs' graphs, clocks, profiles and dumps say about their difference."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple, TypeVar

import numpy as np

from mindinsight.accuracy.comparison.comparison import Comparison
from mindinsight.accuracy.comparison.library import compare
from mindinsight.accuracy.diff.results import DumpChange, Gap, GraphChange, NodeChange, TimeChange
from mindinsight.core.diagnostics import Diagnostic
from mindinsight.core.errors import MindInsightError
from mindinsight.core.links import tab_link
from mindinsight.core.text import natural_order
from mindinsight.graph import sources
from mindinsight.graph.analysis import Analysis
from mindinsight.graph.reports import difference_report
from mindinsight.model.series import Kind, SeriesKey
from mindinsight.profiler import library
from mindinsight.profiler.difference import difference as profile_difference
from mindinsight.profiler.profile import Imported
from mindinsight.store.discovery import FoundDump
from mindinsight.store.ownership import owner_of
from mindinsight.store.profile_finder import FoundProfile
from mindinsight.store.run import Run
from mindinsight.store.store import Store

T = TypeVar("T")


class Recorded(NamedTuple):
    """A run, with the store that knows what else lies in its folder."""

    name: str
    store: Store
    run: Run

    def own(self, found: dict[str, T]) -> list[T]:
        names = (one for one in found if self.run.name == owner_of(one, self.store.runs))
        return [found[name] for name in sorted(names, key=natural_order)]


class Openers:
    """A server has its own, which keep what they have opened."""

    def graph(self, side: Recorded) -> Analysis:
        return sources.opened(sources.run_sources(side.run))

    def profile(self, side: Recorded, found: FoundProfile) -> Imported:
        return library.load_all([found], side.store.cache.workspace)[0][0]

    def comparison(self, side: Recorded, target: FoundDump, golden: FoundDump) -> Comparison:
        return compare(target.root.path, golden.root.path, workspace=side.store.cache.workspace)


class Recordings:
    """A part that cannot be read adds to `notes`, and is None. One read in part adds to `gaps`."""

    def __init__(
        self, target: Recorded, golden: Recorded, openers: Openers, notes: list[Diagnostic]
    ) -> None:
        self._sides, self._openers, self._notes = (target, golden), openers, notes
        self.gaps: list[Gap] = []

    def graph(self) -> GraphChange | None:
        has_both = self._have_both("graph", [side.run.has_graph for side in self._sides])
        return self._attempt(self._graph) if has_both else None

    def time(self, tags: tuple[str, str] | None) -> TimeChange | None:
        paces = [_pace(side.run, tag) for side, tag in zip(self._sides, tags or ())]
        clock = paces if paces and all(paces) else [None, None]
        found = [
            side.own(side.store.profiles.found or side.store.find_profiles())
            for side in self._sides
        ]
        if self._have_both("profile", found) and (both := self._attempt(self._profiles, found)):
            ours, theirs = both
            link = tab_link("profile", name=ours.name, view="difference", baseline=theirs.name)
            return TimeChange(
                clock[0], clock[1], profile_difference(theirs.whole, ours.whole), link
            )
        return TimeChange(clock[0], clock[1], None, None) if all(clock) else None

    def dumps(self) -> DumpChange | None:
        found = [side.own(side.store.dumps) for side in self._sides]
        if not self._have_both("dump", found) or found[0][0].root == found[1][0].root:
            return None
        comparison = self._attempt(
            self._openers.comparison, self._sides[0], found[0][0], found[1][0]
        )
        if not comparison:
            return None
        if comparison.verdict == "incomplete":
            self.gaps.append(Gap(["dumps"], "partial", comparison.findings[0].message))
        for side, dumps in zip(self._sides, found):
            if len(dumps) > 1:
                message = f"{side.name} has {len(dumps):,} dumps, and only the first is compared."
                self.gaps.append(Gap(["dumps"], "partial", message))
        return DumpChange(comparison.verdict, comparison.findings)

    def _graph(self) -> GraphChange:
        ours, theirs = map(self._openers.graph, self._sides)
        found = difference_report(theirs, ours)
        nodes = [
            *(
                NodeChange(one.new.name, one.new.type, "differs", _told(one.changes))
                for one in found.changed
            ),
            *(NodeChange(one.name, one.type, "extra", "") for one in found.added),
            *(NodeChange(one.name, one.type, "missing", "") for one in found.removed),
        ]
        link = tab_link("graph", run=self._sides[0].run.name, against=self._sides[1].run.name)
        counts = len(found.added), len(found.removed), len(found.changed), found.unchanged
        return GraphChange(*counts, nodes, link)

    def _profiles(self, found: list[list[FoundProfile]]) -> list[Imported]:
        """Each run's last one of its lowest rank."""
        chosen = (min(reversed(own), key=lambda one: one.source.known_rank or 0) for own in found)
        return [self._openers.profile(side, one) for side, one in zip(self._sides, chosen)]

    def _have_both(self, noun: str, have: list[T]) -> bool:
        if any(have) and not all(have):
            lacking = self._sides[bool(have[0])]
            self._notes.append(Diagnostic(lacking.name, None, f"It has no {noun}."))
        return all(have)

    def _attempt(self, function: Callable[..., T], *given: object) -> T | None:
        try:
            return function(*given)
        except MindInsightError as error:
            self._notes.append(Diagnostic(self._sides[0].name, None, str(error)))
            return None


def _pace(run: Run, tag: str) -> int | None:
    """The median time of a step, by the clock. That leaves out evaluations and checkpoints."""
    points = run.points(SeriesKey(Kind.SCALAR, tag))
    steps, firsts = np.unique(points.step, return_index=True)
    paces = np.diff(points.wall_time[firsts]) / np.diff(steps)
    median = float(np.median(paces)) if len(paces) >= 3 else 0
    return round(median * 1e9) if 0 < median < 1e9 else None


def _told(changes: dict[str, tuple[object, object]]) -> str:
    return "; ".join(f"{what}: {old} → {new}" for what, (old, new) in changes.items())
