"""The stages of a pipeline, their bubbles, and each rank's way through a step."""

from __future__ import annotations

from collections import defaultdict

import numpy as np

from mindinsight.cluster.job import Job, Span
from mindinsight.cluster.results import Journey, PipelineStage
from mindinsight.model.series import Array

_MOST_CALLS = 60_000


def stages_of(job: Job) -> list[int | None]:
    """Unless the profiles name them: a rank that first receives comes after its sender."""
    named = [one.stage for one in job.summaries]
    calls = job.calls
    directed = np.flatnonzero(calls.are("send", "recv") & job.is_shared)
    if any(stage is not None for stage in named) or not len(directed):
        return named
    other = job.partners()
    ranks, firsts = np.unique(calls.rank[directed], return_index=True)
    is_receiving = calls.are("recv")[directed[firsts]]
    sender = dict(zip(ranks[is_receiving].tolist(), other[directed[firsts]][is_receiving].tolist()))

    def depth(rank: int) -> int:
        passed = {rank}
        while (rank := sender.get(rank, rank)) not in passed:
            passed.add(rank)
        return len(passed) - 1

    found = {rank: depth(rank) for rank in ranks.tolist()}
    return [found.get(place) for place in range(len(named))] if any(found.values()) else named


def stages(span: Span) -> list[PipelineStage]:
    """For the whole job from the profiler's own means, if every rank has one."""
    job, members = span.job, defaultdict(list)
    for place, stage in enumerate(stages_of(job)):
        members[stage].append(place)
    exposed = span.figure("communication") - span.figure("overlap")
    figures = np.stack([span.durations, span.figure("compute"), exposed, span.figure("bubble")], 2)
    means = [one.mean_step for one in job.summaries if one.mean_step]
    if span.is_whole and len(means) == len(job.ranks):
        rows = [
            (m.compute_ns + m.communication_ns, m.compute_ns, m.communication_ns, m.bubble_ns)
            for m in means
        ]
        figures = np.array(rows, float)[:, None]
    found = (
        _stage(stage, job.ranks[places].tolist(), figures[places].reshape(-1, 4))
        for stage, places in members.items()
        if stage is not None
    )
    return sorted(filter(None, found), key=lambda one: one.stage)


def _stage(stage: int, ranks: list[int], figures: Array) -> PipelineStage | None:
    if not len(figures := figures[~np.isnan(figures).any(axis=1)]):
        return None
    step, compute, exposed, bubble = (round(mean) for mean in figures.mean(axis=0))
    collective, whole = max(exposed - bubble, 0), max(step, 1)
    return PipelineStage(
        stage, ranks, step, compute, collective, bubble, collective / whole, bubble / whole
    )


def journeys(job: Job, step: int, has_all_ranks: bool = False) -> list[Journey]:
    """By stage and rank. Past 60,000 calls, by default only every second rank, or every third."""
    span, calls, stages_ = job.span(step, step), job.calls, stages_of(job)
    ends = [
        job.clocks.aligned(np.arange(len(job.ranks)), span.figure(one)[:, 0])
        for one in ("start", "end")
    ]
    zero, is_awaited, found = np.nanmin(ends[0]), calls["is_awaited"], []
    places = sorted(
        np.flatnonzero(~np.isnan(ends[0])).tolist(), key=lambda place: stages_[place] or 0
    )
    bounds = np.searchsorted(calls.rank[span.chosen], np.arange(len(job.ranks) + 1))
    stride = 1 if has_all_ranks else len(span.chosen) // _MOST_CALLS + 1
    for place in places[::stride]:
        own = span.chosen[bounds[place] : bounds[place + 1]]
        times = (job.start[own] - zero, job.wait[own], job.end[own] - zero)
        found.append(
            Journey(
                int(job.ranks[place]),
                stages_[place],
                round(ends[0][place] - zero),
                round(ends[1][place] - zero),
                [calls.sorts[sort].kind for sort in calls.sort[own].tolist()],
                job.instance[own].tolist(),
                is_awaited[own].tolist(),
                *(np.rint(column).astype(np.int64).tolist() for column in times),
            )
        )
    return found
