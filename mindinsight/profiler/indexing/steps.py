"""Where each step begins and ends, and which slices are its own."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from mindinsight.formats.profiles import names
from mindinsight.model.series import Array
from mindinsight.model.trace import DEVICE_WORK, NONE, Doubt, Work
from mindinsight.profiler.indexing.draft import Draft


class Steps(NamedTuple):
    """They follow each other. `is_traced` is false if the profile has only their boundaries."""

    number: Array
    start: Array
    end: Array
    is_traced: bool

    def at(self, times: Array) -> Array:
        """The place of the step that each time falls into."""
        place = (np.searchsorted(self.start, times, "right") - 1).astype(np.int32)
        if len(self.start):
            last = place == len(self.start) - 1
            place[(times >= self.end[place]) & ~(last & (times == self.end[-1]))] = NONE
        return place


def find_steps(draft: Draft) -> Steps:
    """Adds `step`. A step lasts until the device has done what was launched in it."""
    slices = draft.slices
    found = _marked(draft) or _repeated(draft)
    steps = found or _whole(draft)
    start, cause = slices["start"], slices["cause"]
    step = steps.at(start)
    caused = np.flatnonzero(cause != NONE)
    step[caused] = step[cause[caused]]
    work = np.flatnonzero(draft.are(*DEVICE_WORK))
    if found:
        steps = _stretched(found, start[work], slices["end"][work], step[work], cause[work] != NONE)
    uncaused = work[cause[work] == NONE]
    step[uncaused] = steps.at(start[uncaused])
    step[draft.where(lambda label: label.doubt is Doubt.MISPLACED)] = NONE
    slices["step"] = step
    return steps


def _stretched(marked: Steps, start: Array, end: Array, step: Array, is_caused: Array) -> Steps:
    is_own = is_caused & (step != NONE)
    if not is_own.any():
        return marked
    ends = marked.end.copy()
    np.maximum.at(ends, step[is_own], end[is_own])
    ends = np.maximum.accumulate(ends)
    # The device may still be at work for steps that were not recorded.
    earlier = end[~is_own & (end < start[is_own].min())].max(initial=0)
    starts = np.maximum(marked.start, np.append(min(earlier, ends[0]), ends[:-1]))
    return marked._replace(start=starts, end=ends)


def _marked(draft: Draft) -> Steps | None:
    slices, labels = draft.slices, list(draft.labels)
    rows = np.flatnonzero(draft.are(Work.STEP))
    marks = sorted(zip(*(slices[name][rows].tolist() for name in ("start", "end", "label"))))
    kept: list[tuple[int | None, int, int]] = []
    for start, end, label in marks:
        found = names.STEP.fullmatch(labels[label].name)
        # Another thread, or an inner range, may mark the same step again.
        if not kept or start + (end - start) // 2 >= kept[-1][2]:
            start = max(start, kept[-1][2]) if kept else start
            kept.append((int(found[1]) if found and found[1] else None, start, end))
    if not kept:
        return None
    if len(kept) > 1 and _is_after_all_work(draft, kept[-1][1]):
        kept.pop()
    numbers = np.array([NONE if number is None else number for number, _, _ in kept])
    if numbers[0] == NONE or (np.diff(numbers) <= 0).any():
        if (numbers != NONE).any():
            draft.problems.note("The steps' numbers do not rise, so they are counted from 1.")
        numbers = np.arange(1, len(kept) + 1)
    starts, ends = (np.array([one[place] for one in kept]) for place in (1, 2))
    has_passes = draft.recording.has(Work.PASSES)
    if has_passes:  # A device marks only its own work, and the wait before it is the step's too.
        starts[1:] = np.where(np.diff(numbers) == 1, ends[:-1], starts[1:])
    return Steps(numbers, starts, ends, is_traced=not has_passes)


def _is_after_all_work(draft: Draft, time: int) -> bool:
    """A profiler begins the next step as one ends, even if the training is over."""
    starts = draft.slices["start"][draft.are(Work.OPERATOR, *DEVICE_WORK)]
    return len(starts) > 0 and starts.max() < time and not draft.recording.has(Work.PASSES)


def _repeated(draft: Draft) -> Steps | None:
    """MindSpore marks no steps on a CPU, but a graph's operators each run once in every step."""
    rows = np.flatnonzero(draft.where(lambda one: bool(one.scope) and one.work is Work.OPERATOR))
    label, start, end = (draft.slices[name][rows] for name in ("label", "start", "end"))
    by_name = np.unique(draft.by_label(lambda one: one.name, object), return_inverse=True)[1]
    name = by_name[label] if len(rows) else label
    counts = np.bincount(name)
    usual = np.bincount(counts[counts > 0], minlength=1).argmax()
    if usual < 2 or (counts == usual).sum() < 0.8 * (counts > 0).sum():
        return None
    regular = np.flatnonzero(counts[name] == usual)
    regular = regular[np.lexsort((start[regular], name[regular]))].reshape(-1, usual)
    firsts, ends = start[regular].min(axis=0), end[regular].max(axis=0)
    if (firsts[1:] < ends[:-1]).any():
        return None
    return Steps(np.arange(1, usual + 1), np.append(firsts[0], ends[:-1]), ends, True)


def _whole(draft: Draft) -> Steps:
    count = int(len(draft.slices) > 0)
    return Steps(np.ones(count, int), np.zeros(count, int), np.full(count, draft.span), True)
