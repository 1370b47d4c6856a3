"""The steps, and their means."""

from __future__ import annotations

from dataclasses import astuple
from typing import Any

import numpy as np

from mindinsight.model.series import Array
from mindinsight.model.trace import NONE, Doubt, Work
from mindinsight.profiler.matrix_units import uses_unit
from mindinsight.profiler.profile import Excerpt, known
from mindinsight.profiler.results import Overview, ProfileStep, Split


def steps(excerpt: Excerpt) -> list[ProfileStep]:
    return list(map(_step, excerpt.steps))


def _step(row: Any) -> ProfileStep:
    duration, split = int(row["end"] - row["start"]), _split(row)
    return ProfileStep(
        int(row["number"]),
        int(row["start"]),
        duration,
        known(row["compute"]),
        int(row["communication"]),
        known(row["overlap"]),
        duration - split.compute - split.overlap - split.communication if split else None,
        split,
        *(known(row[name]) for name in ("active", "preparing", "interval", "passes", "tail")),
    )


def _split(row: Any) -> Split | None:
    if row["compute"] == NONE:
        return None
    overlap = row["overlap"]
    parts = [row["compute"] - overlap, overlap, row["communication"] - overlap]
    parts = [int(part) for part in (*parts, row["copy"], row["input"], row["host"])]
    parts.append(int(row["end"] - row["start"]) - sum(parts))
    return Split(*parts)


def mean_split(excerpt: Excerpt) -> Split | None:
    splits = [astuple(split) for split in map(_split, excerpt.split_steps) if split]
    return Split(*(round(sum(part) / len(splits)) for part in zip(*splits))) if splits else None


def _mean(values: Array) -> int | None:
    return round(values[values != NONE].mean()) if (values != NONE).any() else None


def _share(part: float, whole: float) -> float | None:
    return float(part / whole) if whole > 0 and not np.isnan(part) else None


def overview(excerpt: Excerpt) -> Overview:
    every, split = excerpt.steps, excerpt.split_steps
    time = (split["end"] - split["start"]).sum()
    sums = excerpt.of(excerpt.sums("kernel", "name"), Work.KERNEL, Work.COLLECTIVE)
    if not len(sums):
        sums = excerpt.of(excerpt.sums(), Work.KERNEL, Work.COLLECTIVE)
    kernels = [(excerpt.labels[label], total) for label, total in sums[["label", "total"]].tolist()]
    # The timeline's come first, so that a choice of steps gives a share of the same kernels.
    timed = excerpt.of(excerpt.sums(), Work.KERNEL)
    timed = timed if len(timed) else excerpt.of(sums, Work.KERNEL)
    computing = timed["total"].sum()
    on_unit = sum(
        time
        for label, time in timed[["label", "total"]].tolist()
        if uses_unit(excerpt.labels[label])
    )
    return Overview(
        len(every),
        len(split),
        _mean(every["end"] - every["start"]),
        mean_split(excerpt),
        interval_ns=_mean(every["interval"]),
        forward_backward_ns=_mean(every["passes"]),
        tail_ns=_mean(every["tail"]),
        utilisation=_share(split["busy"].sum(), time),
        sm_efficiency=_share(split["filled"].sum(), time),
        occupancy=_share(split["occupied"].sum(), split["rated"].sum()),
        overlap_share=_share(split["overlap"].sum(), split["communication"].sum()),
        matrix_share=_share(on_unit, computing) if excerpt.profile.matrix_unit else None,
        kernel_ns=sum(total for _, total in kernels),
        suspect_ns=sum(total for label, total in kernels if label.doubt is Doubt.TOO_LONG),
    )
