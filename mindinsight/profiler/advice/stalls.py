"""A step's longest pause, and what the host did in it."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

from mindinsight.model.series import Array
from mindinsight.model.trace import Work
from mindinsight.profiler.intervals import Cover
from mindinsight.profiler.profile import Excerpt, Imported
from mindinsight.profiler.reasons import Reason
from mindinsight.profiler.timeline import slices_between

_FEW, _MOST_OF_IT = 3, 0.6
_MOST_SLICES = 500_000
_CALLS = (Work.OPERATOR, Work.RUNTIME, Work.SYNC, Work.GARBAGE, Work.ANNOTATION)
_WORK = (*_CALLS, Work.INPUT, Work.HOST_COLLECTIVE)


class Stall(NamedTuple):
    """`during` fills most of it, for its `caller`, and `after` ended last before it.

    Each may be empty. `idle_ns` is that of all pauses of the step.
    """

    start: int
    end: int
    during: str
    caller: str
    after: str
    step: int
    idle_ns: int
    is_usual: bool = True


def telling_stall(excerpt: Excerpt, mean_idle_ns: int) -> Stall | None:
    """In the step of median length, or in the longest if the mean idle time is due to a few."""
    profile, steps = excerpt.profile, excerpt.split_steps
    if not len(steps) or len(profile.tables["slices"]) > _MOST_SLICES * len(profile.steps):
        return None
    steps = steps[np.argsort(steps["end"] - steps["start"])]
    usual = _stall_in(profile, steps[len(steps) // 2])
    if not usual or usual.idle_ns > mean_idle_ns / 2:
        return usual
    rare = _stall_in(profile, steps[-1])
    return rare and rare._replace(is_usual=False)


def _stall_in(profile: Imported, step: Any) -> Stall | None:
    """If a few pauses make up most of the step's idle time.

    A device pauses while it waits for the host. Without one, a pause is where nothing is recorded.
    """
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

    def names(chosen: Array, key: Array) -> list[str]:
        labels = chosen["label"][np.argsort(key, kind="stable")[:2]]
        return [*(profile.labels[label].name for label in labels), "", ""]

    calls = slices[np.isin(work, (*_CALLS, Work.PYTHON))]
    inside = np.minimum(calls["end"], end) - np.maximum(calls["start"], start)
    filling, earlier = calls[inside > (end - start) / 2], host[host["end"] <= (start + end) / 2]
    during, caller, *_ = names(filling, filling["end"] - filling["start"])
    after = names(earlier, -earlier["end"])[0]
    return Stall(start, end, during, caller, after, int(step["number"]), int(lengths.sum()))
