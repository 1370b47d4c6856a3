"""The ranks of one job on one clock, and a range of its steps."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import cached_property

import numpy as np

from mindinsight.cluster.clocks import align
from mindinsight.cluster.matching import Calls, apart, each, numbered, sizes
from mindinsight.cluster.summary import Summary
from mindinsight.cluster.windows import renumbered
from mindinsight.core.diagnostics import Diagnostic
from mindinsight.core.errors import NotFoundError
from mindinsight.core.links import tab_link
from mindinsight.core.text import counted
from mindinsight.model.series import Array
from mindinsight.model.trace import NONE

_FARTHEST_START = 3600 * 10**9
"""Profiles that begin further apart than this have clocks that say nothing of each other."""
_MOST_MISSING = 0.25


class Job:
    """Its arrays go by the places of the ranks, which are in numeric order.

    For each call, `start`, `end` and `last` are on the common clock. `last` is when the last rank
    of its collective arrived. `wait` is the part of the call before that, and `transfer` the rest.
    Where ranks are absent, the vendor's analysis may divide it instead.
    """

    def __init__(
        self, name: str, summaries: Mapping[str, Summary], failures: Sequence[Diagnostic] = ()
    ) -> None:
        self.name = name
        self.profiles = sorted(summaries, key=lambda one: summaries[one].rank)
        self.summaries, self._renumbered, self._odd = renumbered(
            [summaries[one] for one in self.profiles]
        )
        self.ranks = np.array([one.rank for one in self.summaries])
        self.calls = calls = Calls(self.summaries)
        first = self.summaries[0].origin
        self.origins = np.array([float(one.origin - first) for one in self.summaries])
        self.clocks = align(
            calls, np.where(np.abs(self.origins) < _FARTHEST_START, self.origins, 0)
        )
        self.start, self.end = (
            self.clocks.aligned(calls.rank, calls[one]) for one in ("start", "end")
        )
        is_impossible = self._impossible()
        self.instance = apart(calls.instance, is_impossible)
        self.last = each(np.maximum, self.start, self.instance)[self.instance]
        self.is_shared = sizes(self.instance) > 1
        self.is_incomplete = len(self.missing) > _MOST_MISSING * len(self.ranks)
        length, theirs = self.end - self.start, calls["reported_transit"]
        is_theirs = (theirs > 0) & (self.is_incomplete | ~self.is_shared)
        ours = np.clip(self.end - self.last, 0, length)
        self.transfer = np.where(is_theirs, np.minimum(ours, theirs), ours)
        self.wait, self.is_divided = length - self.transfer, self.is_shared | is_theirs
        self.is_certain = is_theirs | (self.is_shared & (not self.is_incomplete))
        size = np.array([sort.size or 0 for sort in calls.sorts], np.int64)[calls.sort]
        self.size = each(np.maximum, size, self.instance)[self.instance]
        self.diagnostics = [*failures, *self._remarks(int(is_impossible.sum()))]

    def _impossible(self) -> Array:
        """Calls of a collective that one rank had finished before another began."""
        calls, instance = self.calls, self.calls.instance
        slack = 3 * self.clocks.uncertainty[calls.rank]
        begun = each(np.maximum, self.start - slack, instance)
        ended = each(np.minimum, self.end + slack, instance)
        found: Array = calls.ends_together & (begun > ended)[instance]
        return found

    def _remarks(self, impossible: int) -> list[Diagnostic]:
        remarks = []
        if unaligned := self.ranks[self.clocks.reference != 0].tolist():
            remarks.append(
                f"Alignment unknown for {ranks_text(unaligned)}: no chain of shared collectives "
                f"leads to rank {self.ranks[0]}. Each such clock is taken as it is."
            )
        if impossible:
            remarks.append(
                f"{counted(impossible, 'call')} could not be paired with other ranks', since they "
                "do not overlap in time. The trace may not name their groups."
            )
        if self._renumbered:
            remarks.append(
                f"The steps of {ranks_text(self._renumbered)} have other numbers than most ranks', "
                "but begin at the same time. They are counted like the others'."
            )
        if self._odd:
            remarks.append(
                f"The steps of {ranks_text(self._odd)} are not those of most ranks. In each step, "
                "figures and groups are of the ranks that have it."
            )
        if len(told := {one.world_size for one in self.summaries} - {None}) > 1:
            remarks.append(
                f"The profiles say that their jobs have {runs_text(sorted(filter(None, told)))} "
                "ranks, so they may not belong together."
            )
        if self.missing:
            remarks.append(
                f"There is no profile of {ranks_text(self.missing)}. Such a rank cannot be named, "
                "and a wait for it may count as transfer."
            )
        own = [Diagnostic(*one) for summary in self.summaries for one in summary.diagnostics]
        return [Diagnostic(self.name, None, remark) for remark in remarks] + own

    @cached_property
    def missing(self) -> list[int]:
        told = [one.world_size or 0 for one in self.summaries]
        told += [max(link.source, link.target) + 1 for one in self.summaries for link in one.links]
        size = max(*told, int(self.ranks[-1]) + 1)
        return np.setdiff1d(np.arange(min(size, 2**20)), self.ranks).tolist()  # type: ignore[no-any-return]

    @cached_property
    def numbers(self) -> Array:
        """Of the steps that any rank has."""
        found: Array = np.unique(np.concatenate([one.steps["number"] for one in self.summaries]))
        return found

    def figure(self, name: str) -> Array:
        """A column of the summaries' steps, by rank and step. NaN is what was not recorded."""
        table = np.full((len(self.ranks), len(self.numbers)), np.nan)
        for row, own in zip(table, (one.steps for one in self.summaries)):
            row[np.searchsorted(self.numbers, own["number"])] = own[name]
        table[table == NONE] = np.nan
        return table

    @cached_property
    def groups(self) -> tuple[Array, list[tuple[int, ...]]]:
        """Each call's group, and each group's ranks. They are told by who takes part together."""
        calls, instance = self.calls, self.instance
        # Equal sets of ranks have equal sums of random numbers.
        token = np.random.default_rng(0).integers(0, 2**40, len(self.ranks))
        group = numbered(each(np.add, token[calls.rank], instance)[instance])
        pairs = np.unique(group.astype(np.int64) * len(self.ranks) + calls.rank)
        owner, member = np.divmod(pairs, len(self.ranks))
        members = np.split(member, np.flatnonzero(np.diff(owner)) + 1) if len(pairs) else []
        return group, [tuple(own.tolist()) for own in members]

    def partners(self) -> Array:
        """For each call of a pair, the other side's rank."""
        rank = self.calls.rank
        found: Array = each(np.add, rank, self.instance)[self.instance] - rank
        return found

    def caused(self, waits: Array) -> Array:
        """All waiting in a collective, given to the call of the rank that came last."""
        found: Array = each(np.add, waits, self.instance)[self.instance] * (self.start >= self.last)
        return found

    @cached_property
    def whole(self) -> Span:
        return Span(self, None, None)

    def span(self, first: int | None = None, last: int | None = None) -> Span:
        """By the numbers of the steps, both included."""
        return self.whole if first is None and last is None else Span(self, first, last)


class Span:
    """Some steps of a job. `places` are theirs among its steps, and `chosen` are their calls."""

    def __init__(self, job: Job, first: int | None, last: int | None) -> None:
        self.job, self.is_whole = job, first is None and last is None
        low, high = -np.inf if first is None else first, np.inf if last is None else last
        self.places = np.flatnonzero((job.numbers >= low) & (job.numbers <= high))
        if not len(self.places):
            known = (
                "Its steps are {} to {}.".format(*job.numbers[[0, -1]]) if len(job.numbers) else ""
            )
            raise NotFoundError(f"{job.name} has no such steps. {known}".strip())
        self.numbers = job.numbers[self.places]
        self.chosen = np.flatnonzero((job.calls.step >= low) & (job.calls.step <= high))
        self.durations = self.figure("end") - self.figure("start")
        self.step_ns = round(float(np.nanmean(self.durations)))

    def figure(self, name: str) -> Array:
        return self.job.figure(name)[:, self.places]

    def link(self, view: str, **settings: object) -> str:
        """The page's address of a view of these steps."""
        steps = None if self.is_whole else "{}~{}".format(*self.numbers[[0, -1]])
        return tab_link(
            "profile", **{"job": self.job.name, "view": view, "steps": steps, **settings}
        )


def runs_text(numbers: Sequence[int], most: int = 8) -> str:
    """`0–3, 7`."""
    array = np.array(numbers)
    runs = np.split(array, np.flatnonzero(np.diff(array) != 1) + 1)
    texts = [f"{run[0]}–{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs if len(run)]
    return ", ".join(texts[:most] + ["…"] * (len(texts) > most))


def ranks_text(ranks: Sequence[int]) -> str:
    return f"rank{'s' * (len(ranks) > 1)} {runs_text(ranks)}"
