"""Each stretch in which the device idles, as a slice that is named after the reason."""

from __future__ import annotations

import numpy as np

from mindinsight.model.series import Array
from mindinsight.model.trace import DEVICE_WORK, IDLE, NONE, Label, Track, Work
from mindinsight.profiler.forest import follow
from mindinsight.profiler.header import ROOT
from mindinsight.profiler.indexing.draft import Draft
from mindinsight.profiler.indexing.steps import Steps
from mindinsight.profiler.intervals import Cover
from mindinsight.profiler.reasons import Reason

# The host learns this much later that the device has finished.
_SYNC_LATENCY = 20_000


def add_gaps(draft: Draft, steps: Steps, is_split: Array) -> None:
    """Only in the steps whose work was recorded. A gap ends where its step does."""
    slices, work = draft.slices, np.flatnonzero(draft.are(*DEVICE_WORK))
    if not len(work) or not len(steps.start) or not draft.recording.has(Work.KERNEL):
        return
    edges = np.append(steps.start, steps.end)
    taken = draft.cover(*DEVICE_WORK) | Cover(edges, edges)
    start, end = taken.end[:-1], taken.start[1:]
    step = steps.at(start)
    is_kept = follow(is_split, step, False)
    start, end, step = start[is_kept], end[is_kept], step[is_kept]
    work = work[np.argsort(slices["start"][work], kind="stable")]
    following = np.append(work, NONE)[np.searchsorted(slices["start"][work], end)]
    launcher = follow(slices["launcher"], following)
    launcher = np.where(launcher == NONE, follow(slices["cause"], following), launcher)
    tests = _reasons(draft, start, end, launcher)
    labels = [draft.labels[Label(reason.value, Work.GAP)] for reason in (*tests, Reason.UNKNOWN)]
    draft.append(
        Track(IDLE, "Reason", 0),
        start=start,
        end=end,
        label=np.select(list(tests.values()), labels[:-1], labels[-1]),
        step=step,
        scope=ROOT,
        stack=ROOT,
        is_backward=False,
    )


def _reasons(draft: Draft, start: Array, end: Array, launcher: Array) -> dict[Reason, Array]:
    """The first that holds is the reason. `launcher` launched the work that ends the gap."""
    half, is_known = (end - start) / 2, launcher != NONE
    asked, issued = (follow(draft.slices[name], launcher) for name in ("start", "end"))
    return {
        Reason.QUEUED: is_known & ((asked <= start) | (issued - start < half)),
        Reason.INPUT: draft.cover(Work.INPUT).within(start, end) > half,
        Reason.GARBAGE: draft.cover(Work.GARBAGE).within(start, end) > half,
        Reason.SYNC: draft.cover(Work.SYNC).within(start, np.minimum(start + _SYNC_LATENCY, end))
        > 0,
        Reason.HOST: is_known | (draft.cover(Work.OPERATOR).within(start, end) > 0),
    }
