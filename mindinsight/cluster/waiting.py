"""Following the waiting from rank to rank."""

from __future__ import annotations

import numpy as np

from mindinsight.cluster.communication import group_names
from mindinsight.cluster.job import Job
from mindinsight.cluster.matching import each
from mindinsight.cluster.results import Hop
from mindinsight.model.series import Array
from mindinsight.model.trace import NONE
from mindinsight.profiler.forest import groups

_NOTABLE = 0.2
"""Of the straggler's excess."""


def chain(job: Job, origin: int, steps: Array, excess_ns: float) -> list[Hop]:
    """From the rank that is the most groups away from a straggler, back to it."""
    calls = job.calls
    latest = each(np.maximum, np.where(job.start >= job.last, calls.rank, NONE), job.instance)
    chosen = np.flatnonzero(
        np.isin(calls.step, steps) & (job.last > job.start) & calls["is_awaited"]
    )
    if not len(chosen):
        return []
    awaited = latest[job.instance[chosen]]
    order, firsts = groups(awaited, calls.rank[chosen], job.groups[0][chosen])
    waits = np.add.reduceat(
        (np.minimum(job.last, job.end) - job.start)[chosen][order], firsts
    ) / len(steps)
    edges = sorted(zip(-waits, awaited[order[firsts]].tolist(), chosen[order[firsts]].tolist()))
    edges = [edge for edge in edges if -edge[0] >= _NOTABLE * excess_ns]
    names, paths = group_names(job), {origin: list[Hop]()}
    farthest = [origin]
    while True:
        reached, known = [], set(farthest)
        for wait, late, call in edges:
            if late in known and (rank := int(calls.rank[call])) not in paths:
                kind, group = calls.sorts[calls.sort[call]].kind, names[job.groups[0][call]]
                hop = Hop(int(job.ranks[rank]), int(job.ranks[late]), kind, group, round(-wait))
                paths[rank] = [hop, *paths[late]]
                reached.append(rank)
        if not reached:
            return paths[farthest[0]]
        farthest = reached
