"""Reading one rank's profile into its summary. This is what a worker does."""

from __future__ import annotations

import tempfile
import zlib
from dataclasses import astuple
from pathlib import Path

import numpy as np

from mindinsight.cluster.calls import WorkClocks, calls_of
from mindinsight.cluster.matching import TWO_SIDED
from mindinsight.cluster.summary import LOAD, STEP, Summary
from mindinsight.formats.profiles.sources import Source
from mindinsight.model.series import Array
from mindinsight.model.trace import HOST, NONE, Work
from mindinsight.profiler import forest
from mindinsight.profiler.indexing import linking, placing, samples
from mindinsight.profiler.indexing.building import recorded
from mindinsight.profiler.indexing.draft import Draft
from mindinsight.profiler.indexing.step_figures import step_figures
from mindinsight.profiler.indexing.steps import find_steps
from mindinsight.profiler.intervals import Cover
from mindinsight.profiler.memory import used

_MOST_KERNELS = 128


def summarise(source: Source) -> Summary:
    with tempfile.TemporaryDirectory() as scratch:
        draft = Draft(recording := recorded(source, Path(scratch)))
        placing.place(draft)
        linking.link(draft)
        figures = step_figures(draft, find_steps(draft))
        sorts, calls, clocks = calls_of(draft, figures)
        is_two_sided = np.array([sort.kind in TWO_SIDED for sort in sorts], bool)[calls["sort"]]
        steps = _steps(draft, figures, calls[is_two_sided], clocks)
        known = recording.communication
        return Summary(
            recording.rank or 0,
            draft.origin + recording.clock_base,
            known.world_size,
            known.stage,
            known.groups,
            sorts,
            known.links,
            recording.reported.get(len(steps) + 1) if known.stage is not None else None,
            list(map(astuple, recording.problems.diagnostics)),
            (steps.tobytes(), calls.tobytes(), _loads(draft).tobytes()),
            bool(len(draft.slices)),
        )


def _steps(draft: Draft, figures: Array, two_sided: Array, clocks: WorkClocks) -> Array:
    steps, recording = np.zeros(len(figures), STEP), draft.recording
    for name in ("number", "start", "end", "compute", "communication", "overlap", "input"):
        steps[name] = figures[name]
    steps["start_work"], steps["end_work"] = clocks.at(steps["start"]), clocks.at(steps["end"])
    between = Cover(two_sided["start"], two_sided["end"]).without(clocks.computing)
    steps["bubble"] = between.within(steps["start"], steps["end"])
    for step in steps:
        if (theirs := recording.reported.get(step["number"])) and theirs.bubble_ns:
            step["bubble"] = theirs.bubble_ns
    steps["memory"], steps["flops"] = _peaks(draft, steps), recording.step_flops or np.nan
    if len(draft.slices) and not recording.step_flops:
        flops = draft.by_label(lambda label: label.flops or 0, float)[draft.slices["label"]]
        if flops.any():
            steps["flops"] = np.bincount(draft.slices["step"] + 1, flops, len(steps) + 1)[1:]
    return steps


def _peaks(draft: Draft, steps: Array) -> Array:
    """Of the device's memory, or else of the host's."""
    levels, _ = samples.memory_tables(draft)
    pools = [
        (pool, number) for pool, number in draft.recording.pools.items() if not pool.is_ordered
    ]
    pools.sort(key=lambda pair: (pair[0].device == HOST, bool(pair[0].component)))
    own = levels[levels["pool"] == (pools[0][1] if pools else NONE)]
    firsts = np.maximum(np.searchsorted(own["time"], steps["start"], "right") - 1, 0)
    lasts = np.searchsorted(own["time"], steps["end"], "right")
    return np.array([used(own)[a:b].max(initial=NONE) for a, b in zip(firsts, lasts)], np.int64)


def _loads(draft: Draft) -> Array:
    """Of the kernels that take the most time. Without a device, of the innermost operators."""
    if not len(slices := draft.slices):
        return np.empty(0, LOAD)
    has_device = draft.recording.has(Work.KERNEL)
    is_chosen = draft.are(Work.KERNEL if has_device else Work.OPERATOR) & (slices["step"] != NONE)
    length, label = slices["end"] - slices["start"], slices["label"]
    if not has_device:
        above = forest.nearest_above(slices["parent"], is_chosen)
        inner = np.flatnonzero(is_chosen & (above != NONE))
        np.subtract.at(length, above[inner], length[inner])
    rows = np.flatnonzero(is_chosen)

    def hashed(*parts: object) -> int:
        return zlib.crc32(ascii(parts).encode())

    kernel = draft.by_label(lambda one: hashed(one.name, one.grid, one.shapes), np.uint32)[
        label[rows]
    ]
    shapes = draft.by_label(lambda one: hashed(one.shapes), np.uint32)
    if has_device:
        kernel ^= forest.follow(shapes, forest.follow(label, slices["owner"][rows]), 0) >> 1
    step, length = slices["step"][rows], length[rows]
    order, firsts = forest.groups(step, kernel)
    loads = np.zeros(len(firsts), LOAD)
    loads["step"], loads["kernel"] = step[order[firsts]], kernel[order[firsts]]
    loads["count"] = np.diff(firsts, append=len(order))
    loads["time"] = np.add.reduceat(length[order], firsts) if len(firsts) else 0
    kernels, place = np.unique(loads["kernel"], return_inverse=True)
    longest = np.argsort(-np.bincount(place, loads["time"], len(kernels)))[:_MOST_KERNELS]
    kept: Array = loads[np.isin(place, longest)]
    return kept
