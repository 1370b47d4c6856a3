"""What each rank's own work would take if it were like its peers."""

from __future__ import annotations

import warnings
from collections import Counter, defaultdict
from collections.abc import Iterator

import numpy as np

from mindinsight.cluster.job import Job, Span
from mindinsight.cluster.matching import medians, numbered
from mindinsight.cluster.pipeline import stages_of
from mindinsight.cluster.replay import Saving
from mindinsight.cluster.summary import COMPUTE, Summary
from mindinsight.model.series import Array

_FEW, _ENOUGH = 5, 32


def median(values: Array, axis: int | None = None) -> Array:
    """Of what was recorded."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)
        return np.asarray(np.nanmedian(values, axis))


def own_work(span: Span) -> Array:
    """By rank, step and the three clocks. It is a step without the time of only communicating."""
    compute, waiting = span.figure("compute"), span.figure("input")
    busy: Array = compute + span.figure("communication") - span.figure("overlap")
    return np.stack([compute, waiting, span.durations - busy - waiting], axis=2)


def roles(job: Job) -> list[list[int]]:
    """Ranks are peers if they are in one stage, and call the same kinds of collective as often."""
    found = defaultdict(list)
    for place, (summary, stage) in enumerate(zip(job.summaries, stages_of(job))):
        calls, kinds = summary.calls, Counter[str]()
        for sort, count in zip(summary.sorts, np.bincount(calls["sort"]).tolist()):
            kinds[sort.kind] += count
        steps = max(len(np.unique(calls["step"])), 1)
        usual = frozenset(
            (kind, round(count / steps)) for kind, count in kinds.items() if 2 * count > steps
        )
        # A rank that does more work also communicates more often, within its own tensor group.
        found[stage, frozenset(kind for kind, _ in usual) if stage is not None else usual].append(
            place
        )
    return list(found.values())


def slowness(span: Span) -> Array:
    """By rank and step: its kernels' time against what the same kernels usually take. Or NaN."""
    job = span.job
    loads = np.concatenate([one.loads for one in job.summaries])
    rank = np.repeat(np.arange(len(job.ranks)), [len(one.loads) for one in job.summaries])
    number = np.concatenate([one.steps["number"][one.loads["step"]] for one in job.summaries])
    kernel = numbered(loads["kernel"])
    pair = numbered(kernel, rank)
    whose = np.zeros(pair.max(initial=-1) + 1, np.int32)
    whose[pair] = kernel
    each_call = medians(loads["time"] / loads["count"], pair, len(whose))
    usual = (
        medians(each_call, whose, kernel.max(initial=-1) + 1, lower=True)[kernel] * loads["count"]
    )
    is_common = np.bincount(whose)[kernel] > 1
    cell = (rank * len(job.numbers) + np.searchsorted(job.numbers, number))[is_common]
    shape = len(job.ranks), len(job.numbers)
    taken, expected = (
        np.bincount(cell, times[is_common], shape[0] * shape[1]).reshape(shape)[:, span.places]
        for times in (loads["time"], usual)
    )
    found: Array = taken / np.where(expected > 0, expected, np.nan)
    return found


def expected_work(span: Span, own: Array, slow: Array) -> Array:
    """A rank without peers is compared with its other steps, and its kernels with all ranks'."""
    expected = np.empty_like(own)
    for places in roles(span.job):
        if len(places) >= _FEW:
            expected[places] = median(own[places], 0)
            continue
        for place in places:
            others = [other for other in places if other != place]
            expected[place] = median(own[others], 0) if others else median(own[place], 0)
            if not others:
                usual = expected[place, :, COMPUTE] / median(slow[place])
                expected[place, :, COMPUTE] = np.fmin(expected[place, :, COMPUTE], usual)
    return expected


def _compared(span: Span, rank: int, is_slow: Array) -> Iterator[tuple[int, list[tuple[int, int]]]]:
    """Each slow step, with the same step of the rank's peers, or else its own other steps."""
    others = next(places for places in roles(span.job) if rank in places)
    others = [other for other in others if other != rank][:_ENOUGH]
    healthy = [(rank, step) for step in span.numbers[~is_slow].tolist()[:_ENOUGH]]
    for number in span.numbers[is_slow].tolist():
        yield number, [(other, number) for other in others] or healthy


def extra_work(span: Span, rank: int, is_slow: Array) -> float | None:
    """In a slow step, the time of the kernels that it runs beyond those of its like."""

    def loads(place: int, number: int) -> Array:
        own = span.job.summaries[place]
        found: Array = own.loads[own.steps["number"][own.loads["step"]] == number]
        return found

    times = []
    for number, like in _compared(span, rank, is_slow):
        own = loads(rank, number)
        theirs = [one for other in like if len(one := loads(*other))]
        if len(own) and theirs:
            counts = [(own["kernel"][:, None] == one["kernel"]) @ one["count"] for one in theirs]
            times.append(own["time"] @ (1 - np.median(counts, 0) / own["count"]).clip(0))
    return float(np.mean(times)) if times else None


def savings(
    span: Span, rank: int, is_slow: Array, excess: Array, clocks: list[int]
) -> list[Saving]:
    """What a rank would save in its slow steps, and between which of its calls.

    The place matters, since time that is saved beside a running transfer wins nothing.
    """
    job, readings, saved, before = span.job, [], [], np.zeros(3)
    for (number, like), more in zip(_compared(span, rank, is_slow), excess[is_slow]):
        if (own := _readings(job.summaries[rank], number)) is None:
            continue
        found = (_readings(job.summaries[other], step) for other, step in like)
        theirs = [one - one[0] for one in found if one is not None and len(one) == len(own)]
        since = own - own[0]
        ahead = since - np.median(theirs, 0) if theirs else more * since / np.maximum(since[-1], 1)
        readings.append(own)
        saved.append(before + ahead)
        before = saved[-1][-1]
    x, y = np.concatenate(readings), np.concatenate(saved)
    return [Saving(rank, clock, x[:, clock], y[:, clock]) for clock in clocks]


def _readings(summary: Summary, number: int) -> Array | None:
    """The three clocks as a step begins, as each of its calls is ready, and as it ends."""
    if not len(places := np.flatnonzero(summary.steps["number"] == number)):
        return None
    step, calls = summary.steps[places[0]], summary.calls
    ready = calls["ready_work"][calls["step"] == places[0]]
    return np.sort(np.vstack([step["start_work"], ready, step["end_work"]]), axis=0)
