"""A step's longest pause, and what the host did in it."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from mindinsight.model.series import Array
from mindinsight.model.trace import Work
from mindinsight.profiler.intervals import Cover
from mindinsight.profiler.profile import Excerpt
from mindinsight.profiler.reasons import Reason
from mindinsight.profiler.timeline import slices_between

_FEW, _MOST_OF_IT = 3, 0.6
_MOST_SLICES = 500_000
_CALLS = (Work.OPERATOR, Work.RUNTIME, Work.SYNC, Work.GARBAGE, Work.ANNOTATION)
_WORK = (*_CALLS, Work.INPUT, Work.HOST_COLLECTIVE)


class Stall(NamedTuple):
    """`during` fills most of it, and `after` ended last before it. Either may be empty."""

    start: int
    end: int
    during: str
    after: str


def usual_stall(excerpt: Excerpt) -> Stall | None:
    """In the step of median length, if a few pauses make up most of its idle time.

    A device pauses while it waits for the host. Without one, a pause is where nothing is recorded.
    """
    profile, steps = excerpt.profile, excerpt.split_steps
    if not len(steps) or len(profile.tables["slices"]) > _MOST_SLICES * len(profile.steps):
        return None
    step = steps[np.argsort(steps["end"] - steps["start"])[len(steps) // 2]]
    slices = slices_between(profile, range(len(profile.header.rows)), step["start"], step["end"])
    work = profile.work[slices["label"]]
    host = slices[np.isin(work, _WORK)]
    if profile.has_device:
        is_late = [one.work is Work.GAP and one.name == Reason.HOST for one in profile.labels]
        gaps = slices[np.array(is_late, bool)[slices["label"]]]
        pauses = Cover(gaps["start"], gaps["end"])
    else:
        pauses = Cover(host["start"], host["end"]).holes(step["start"], step["end"])
    lengths = pauses.end - pauses.start
    if not len(host) or np.sort(lengths)[-_FEW:].sum() <= _MOST_OF_IT * lengths.sum():
        return None
    start, end = (int(edge[lengths.argmax()]) for edge in (pauses.start, pauses.end))

    def name(chosen: Array, key: Array) -> str:
        return profile.labels[chosen["label"][key.argmin()]].name if len(chosen) else ""

    calls = slices[np.isin(work, (*_CALLS, Work.PYTHON))]
    inside = np.minimum(calls["end"], end) - np.maximum(calls["start"], start)
    filling, earlier = calls[inside > (end - start) / 2], host[host["end"] <= (start + end) / 2]
    during = name(filling, filling["end"] - filling["start"])
    return Stall(start, end, during, name(earlier, -earlier["end"]))
