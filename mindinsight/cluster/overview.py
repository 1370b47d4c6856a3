"""The figures of each rank in each step, and the ranks' clocks."""

from __future__ import annotations

import numpy as np

from mindinsight.cluster.job import Job, Span
from mindinsight.cluster.matching import each
from mindinsight.cluster.results import Clock, RankMeans
from mindinsight.core.errors import InvalidValueError
from mindinsight.model.series import Array

FIGURES = ("step", "own", "compute", "communication", "overlap", "wait", "idle", "memory", "flops")


def heat_map(span: Span, figure: str) -> Array:
    """By rank and step. NaN is what was not recorded."""
    if figure not in FIGURES:
        raise InvalidValueError(f"{figure!r} is no figure. Choose one of: {', '.join(FIGURES)}.")
    job = span.job
    if figure in ("step", "own", "idle"):
        exposed = span.figure("communication") - span.figure("overlap")
        less = {"step": 0, "own": exposed, "idle": exposed + span.figure("compute")}[figure]
        left: Array = span.durations - less
        return left
    if figure != "wait":
        return span.figure(figure)
    calls = span.chosen[job.is_divided[span.chosen]]
    cell = job.calls.rank[calls] * len(span.numbers) + np.searchsorted(
        span.numbers, job.calls.step[calls]
    )
    waits, counts = (np.bincount(cell, own, span.durations.size) for own in (job.wait[calls], None))
    return np.where(counts > 0, waits, np.nan).reshape(span.durations.shape)


def rank_means(span: Span) -> list[RankMeans]:
    tables = np.stack([heat_map(span, figure) for figure in FIGURES], axis=1)
    rows = zip(np.nansum(tables, axis=2).tolist(), (~np.isnan(tables)).sum(axis=2).tolist())
    return [
        RankMeans(rank, *(round(total / count) if count else None for total, count in zip(*row)))
        for rank, row in zip(span.job.ranks.tolist(), rows)
    ]


def clocks(job: Job) -> list[Clock]:
    own, calls, shared = job.clocks, job.calls, job.is_shared & job.calls.ends_together
    late = (job.start - each(np.minimum, job.start, job.instance)[job.instance])[shared]
    sums, counts = (np.bincount(calls.rank[shared], one, len(job.ranks)) for one in (late, None))
    found = []
    for place, (profile, summary) in enumerate(zip(job.profiles, job.summaries)):
        offset = summary.origin - job.summaries[0].origin - round(own.shift[place])
        drift = (1 / (1 + float(own.rate[place])) - 1) * 1e6
        is_known = own.reference[place] == 0 and own.shared[place] > 0
        found.append(
            Clock(
                summary.rank,
                profile,
                offset if is_known else None,
                drift if is_known else None,
                round(own.uncertainty[place]) if is_known else None,
                int(own.shared[place]),
                round(sums[place] / counts[place]) if counts[place] else None,
            )
        )
    return found
