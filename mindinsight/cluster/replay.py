"""The job again, with some ranks' work or some transfers made shorter.

Each rank goes through its recorded events in order. It works as long as it did, and stops where it
stood waiting for a collective. That ends once its last rank has arrived, and its transfer is over.
All ranks advance together, one event at a time.
"""

from __future__ import annotations

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from mindinsight.cluster.job import Job
from mindinsight.model.series import Array
from mindinsight.model.trace import NONE

# In the order in which events of one moment happen.
_RELEASE, _STEP, _READY, _START = range(4)
_LONG_AGO = 1e14


class Saving(NamedTuple):
    """By the time that a rank's `clock` shows each of `readings`, it has `saved` so much."""

    rank: int
    clock: int
    readings: Array
    saved: Array


class Replay:
    def __init__(self, job: Job) -> None:
        self._job, calls = job, job.calls
        self._ready, start, end = calls["ready"], calls["start"], calls["end"]
        # A call that ended before the last rank came, as a buffered send does, waited for nobody.
        self._is_joint = job.end > job.last
        self._transfer = job.end - np.where(self._is_joint, job.last, job.start)
        self._before = np.where(
            (before := calls["before"]) == NONE,
            NONE,
            before + np.searchsorted(calls.rank, calls.rank),
        )
        self._lag = start - np.maximum(
            self._ready, np.where(self._before == NONE, 0, end[self._before])
        )
        every, awaited = np.arange(len(calls)), np.flatnonzero(calls["is_awaited"] & (end > start))
        steps = np.concatenate([one.steps for one in job.summaries])
        whose = np.repeat(np.arange(len(job.ranks)), [len(one.steps) for one in job.summaries])
        self._places = whose, np.searchsorted(job.numbers, steps["number"])
        parts = (
            (_RELEASE, awaited, calls.rank[awaited], end[awaited], calls["end_work"][awaited]),
            (_STEP, np.arange(len(steps)), whose, steps["end"], steps["end_work"]),
            (_READY, every, calls.rank, self._ready, calls["ready_work"]),
            (_START, every, calls.rank, start, np.zeros((len(calls), 3), np.int64)),
        )
        sort = np.concatenate([np.full(len(part[1]), part[0], np.int8) for part in parts])
        item, rank, time, work = (np.concatenate([part[n] for part in parts]) for n in range(1, 5))
        order = np.lexsort((sort, time, rank))
        self._sort, self._item, self._rank = sort[order], item[order], rank[order]
        self._work = _since_last(work[order], self._sort != _START, self._rank)
        self._bounds = np.searchsorted(self._rank, np.arange(len(job.ranks) + 1))

    def step_ends(self, savings: Iterable[Saving] = (), transfer_pace: Array | float = 1) -> Array:
        """By rank and step. `transfer_pace` scales each call's transfer."""
        job, calls = self._job, self._job.calls
        work = self._work.sum(axis=1, dtype=float)
        for rank, clock, readings, saved in savings:
            events = slice(*self._bounds[rank : rank + 2])
            shown = np.cumsum(self._work[events, clock], dtype=float)
            work[events] -= np.diff(np.interp(shown, readings, saved), prepend=0)
        state = _State(job, work, self._transfer * transfer_pace, self._is_joint)
        at, ends = self._bounds[:-1].copy(), np.full(len(self._places[0]), np.nan)
        ready = np.zeros(len(calls))
        while len(ranks := np.flatnonzero(at < self._bounds[1:])):
            sort, item = self._sort[at[ranks]], self._item[at[ranks]]
            needed = np.where(sort == _RELEASE, item, NONE)
            needed[sort == _START] = self._before[item[sort == _START]]
            needed_end = state.ends_of(needed)
            goes = ~np.isnan(needed_end)
            ranks, sort, item, needed_end = ranks[goes], sort[goes], item[goes], needed_end[goes]
            if not len(ranks):
                break  # The recorded times rule this out.
            state.now[ranks] += state.work[at[ranks]]
            at[ranks] += 1
            now, own = state.now[ranks], sort == _RELEASE
            state.now[ranks[own]] = np.maximum(now[own], needed_end[own])
            ends[item[sort == _STEP]] = now[sort == _STEP]
            ready[item[sort == _READY]] = now[sort == _READY]
            begun = item[(own := sort == _START)]
            state.arrive(begun, np.maximum(ready[begun], needed_end[own]) + self._lag[begun])
        table = np.full((len(job.ranks), len(job.numbers)), np.nan)
        table[self._places] = ends
        return table


class _State:
    def __init__(self, job: Job, work: Array, transfer: Array, is_joint: Array) -> None:
        # A rank that was recorded only from a later step on is there whenever the others are.
        is_late = np.array([one.steps["number"][0] > job.numbers[0] for one in job.summaries])
        self.work, self.now = work, job.clocks.shift - is_late * _LONG_AGO
        self._instance, self._transfer, self._is_joint = job.instance, transfer, is_joint
        self._absent = np.bincount(job.instance)
        self._last, self._start = (
            np.full(len(self._absent), -np.inf),
            np.full(len(transfer), np.nan),
        )

    def arrive(self, calls: Array, times: Array) -> None:
        self._start[calls] = times
        np.maximum.at(self._last, self._instance[calls], times)
        np.subtract.at(self._absent, self._instance[calls], 1)

    def ends_of(self, calls: Array) -> Array:
        """NaN where it is not yet known, and minus infinity for no call."""
        ends, own = np.full(len(calls), -np.inf), calls[calls != NONE]
        instance = self._instance[own]
        last = np.where(self._absent[instance] > 0, np.nan, self._last[instance])
        ends[calls != NONE] = (
            np.where(self._is_joint[own], last, self._start[own]) + self._transfer[own]
        )
        return ends


def _since_last(work: Array, has_work: Array, rank: Array) -> Array:
    """The work between each event that has the clocks and the last such of its rank."""
    own, rank = work[has_work], rank[has_work]
    earlier = np.roll(own, 1, axis=0) * (np.diff(rank, prepend=NONE) == 0)[:, None]
    since = np.zeros(work.shape, np.float32)
    since[has_work] = own - earlier
    return since
