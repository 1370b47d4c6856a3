"""What each step's time went into."""

from __future__ import annotations

from typing import Any

import numpy as np

from mindinsight.core.text import duration_text
from mindinsight.formats.profiles.spill import records
from mindinsight.model.series import Array
from mindinsight.model.trace import NONE, ReportedStep, Work
from mindinsight.profiler.indexing.draft import Draft
from mindinsight.profiler.indexing.steps import Steps
from mindinsight.profiler.intervals import Cover, saturated

_HOST_WORK = (Work.OPERATOR, Work.RUNTIME, Work.SYNC, Work.GARBAGE, Work.ANNOTATION)
_TOLERANCE = 0.001


def step_figures(draft: Draft, steps: Steps) -> Array:
    """A row for each step. A figure that the profile does not hold is NONE.

    `compute` and `communication` both include `overlap`. `copy`, `input` and `host` count, in this
    order, only the time that nothing before them covers.
    """
    has_device = draft.recording.has(Work.KERNEL, Work.COLLECTIVE)
    waiting, compute = draft.cover(Work.INPUT), computing(draft)
    communication = draft.cover(Work.COLLECTIVE, Work.HOST_COLLECTIVE)
    start, end = steps.start, steps.end
    figures = {"compute": compute.within(start, end)}
    figures["communication"] = communication.within(start, end)
    busy = covered = compute | communication
    so_far = busy.within(start, end)
    figures["overlap"] = figures["compute"] + figures["communication"] - so_far
    for name, cover in (
        ("copy", draft.cover(Work.COPY)),
        ("input", waiting),
        ("host", draft.cover(*_HOST_WORK)),
    ):
        covered |= cover
        before, so_far = so_far, covered.within(start, end)
        figures[name] = so_far - before
    first, last = _ends(busy, steps)
    figures |= {"preparing": first - start, "active": last - first}
    if not steps.is_traced:
        is_unknown = figures["compute"] == 0
        for name in figures.keys() - {"communication"}:
            figures[name][is_unknown] = NONE
    passes, usage = _passes(draft, steps, compute, has_device), _usage(draft, steps)
    table = records(number=steps.number, start=start, end=end, **figures, **passes, **usage)
    return _with_reported(draft, table)


def computing(draft: Draft) -> Cover:
    """Without a device the host's operators are the computation, unless they prepare a batch."""
    if draft.recording.has(Work.KERNEL, Work.COLLECTIVE):
        return draft.cover(Work.KERNEL)
    return draft.cover(Work.OPERATOR).without(draft.cover(Work.INPUT))


def _ends(cover: Cover, steps: Steps) -> tuple[Array, Array]:
    """The first and the last covered moment of each step. Both are its end if it has none."""
    if not len(cover):
        return steps.end, steps.end
    after = np.append(cover.start, steps.end.max(initial=0))[
        np.searchsorted(cover.end, steps.start, "right")
    ]
    first = np.clip(after, steps.start, steps.end)
    before = np.append(0, cover.end)[np.searchsorted(cover.start, steps.end)]
    return first, np.clip(before, first, steps.end)


def _passes(draft: Draft, steps: Steps, compute: Cover, has_device: bool) -> dict[str, Array]:
    """Unless a profiler marked them, from the first computation to the last backward one."""
    marked = draft.cover(Work.PASSES)
    if len(marked):
        first, last = _ends(marked, steps)
    else:
        slices = draft.slices
        is_backward = slices["is_backward"] | draft.where(lambda label: label.is_backward)
        chosen = draft.are(Work.KERNEL if has_device else Work.OPERATOR) & is_backward
        begun, last = _ends(Cover(slices["start"][chosen], slices["end"][chosen]), steps)
        first = np.where(begun < last, _ends(compute, steps)[0], last)
    parts = {"interval": first - steps.start, "passes": last - first, "tail": steps.end - last}
    return {name: np.where(first < last, part, NONE) for name, part in parts.items()}


def _usage(draft: Draft, steps: Steps) -> dict[str, Array]:
    """Times in which the mean device was busy, and its multiprocessors and warps were."""
    slices = draft.slices
    rows = np.flatnonzero(draft.are(Work.KERNEL, Work.COLLECTIVE))
    start, end, label = (slices[name][rows] for name in ("start", "end", "label"))
    device = np.array([track.device or 0 for track in draft.tracks], int)[slices["track"][rows]]
    blocks = draft.by_label(lambda one: one.blocks_per_sm, float)[label]
    occupancy = draft.by_label(lambda one: one.occupancy, float)[label]
    devices = np.unique(device)
    if len(devices) > 1:
        draft.problems.note(
            f"It has {len(devices)} devices. A step's parts count the time in which any of them "
            "works, and the utilisation is their mean."
        )
    busy, filled = np.zeros((2, len(steps.start)))
    for own in (device == number for number in devices):
        busy += Cover(start[own], end[own]).within(steps.start, steps.end) / len(devices)
        if (own := own & (blocks > 0)).any():
            weight = np.minimum(blocks[own], 1)
            filled += saturated(start[own], end[own], weight, steps.start, steps.end) / len(devices)
    step, length = steps.at(start), end - start
    rated = ~np.isnan(occupancy) & (step != NONE)
    return {
        "busy": busy if len(devices) else busy + np.nan,
        "filled": filled if (blocks > 0).any() else filled + np.nan,
        "rated": np.bincount(step[rated], length[rated], len(busy)),
        "occupied": np.bincount(step[rated], (length * occupancy)[rated], len(busy)),
    }


def _with_reported(draft: Draft, table: Array) -> Array:
    """A profiler's own figures stand in where there is no timeline, and else they check ours."""
    reported = draft.recording.reported
    if not len(table):
        table = np.full(len(reported), NONE, table.dtype)
        table["number"] = sorted(reported)
        lengths = [_duration(reported[number]) for number in sorted(reported)]
        table["end"] = np.cumsum(lengths)
        table["start"] = table["end"] - lengths
        table["filled"], table["rated"], table["active"] = np.nan, 0, lengths
    for row in table:
        theirs = reported.get(row["number"])
        if theirs and row["compute"] == NONE:
            _fill_in(draft, row, theirs)
        elif theirs and abs(theirs.compute_ns - row["compute"]) > _TOLERANCE * theirs.compute_ns:
            both = f"{duration_text(theirs.compute_ns)} against {duration_text(row['compute'])}"
            fate = "timed differently by the profiler's own summary. The timeline may be incomplete"
            first = f"step {row['number']}, with {both} of computation"
            draft.problems.count("step", fate, first=first)
    return table


def _fill_in(draft: Draft, row: Any, theirs: ReportedStep) -> None:
    """A collective may begin just before its step, and is then cut to fit."""
    length = int(row["end"] - row["start"])
    excess = max(_duration(theirs._replace(duration_ns=None)) - length, 0)
    if excess > min(0.05 * length, theirs.communication_ns - theirs.overlap_ns):
        fate = "left unsplit, since the profiler's own summary gives more work than fits"
        draft.problems.count("step", fate, first=f"step {row['number']}")
        return
    row["compute"], row["overlap"] = theirs.compute_ns, theirs.overlap_ns
    row["communication"] = theirs.communication_ns - excess
    row["copy"] = row["input"] = row["host"] = 0
    row["busy"] = row["compute"] + row["communication"] - row["overlap"]


def _duration(step: ReportedStep) -> int:
    return step.duration_ns or step.compute_ns + step.communication_ns - step.overlap_ns
