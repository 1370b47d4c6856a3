"""Filling the table of sums."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from mindinsight.formats.profiles.spill import Spill
from mindinsight.model.series import Array
from mindinsight.model.trace import DEVICE_WORK, NONE, Label, Work
from mindinsight.profiler import forest
from mindinsight.profiler.header import ROOT
from mindinsight.profiler.indexing.draft import Draft
from mindinsight.profiler.matrix_units import uses_unit
from mindinsight.profiler.sums import FIGURES, KEYS, reduced
from mindinsight.profiler.zoom import row_ranges

_UNSUMMED = (Work.PYTHON, Work.SCOPE, Work.OTHER, Work.PASSES)


def _is_summed(label: Label) -> bool:
    return label.work not in _UNSUMMED


def slice_sums(draft: Draft) -> Iterator[Array]:
    slices = draft.slices
    outer = forest.nearest_above(slices["parent"], draft.where(_is_summed))
    _add_own_time(draft, outer)
    _add_device_time(draft, outer)
    del outer
    slices["owner_label"] = forest.follow(slices["label"], slices["owner"])
    sums = Spill(
        draft.recording.scratch / "sums",
        **dict.fromkeys(KEYS, "i4"),
        **dict.fromkeys(FIGURES, "i8"),
    )
    is_summed = draft.by_label(_is_summed)
    for own in row_ranges(len(slices)):
        names = (*KEYS, "own", "device_total", "device_own", "unit_total")
        rows = {name: slices.part(name, own) for name in names}
        rows["owner"], is_repeat = slices.part("owner_label", own), slices.part("is_repeat", own)
        length = slices.part("end", own) - slices.part("start", own)
        rows |= {"count": ~is_repeat, "total": length * ~is_repeat, "least": length, "most": length}
        for name in ("device_total", "unit_total"):
            rows[name] *= ~slices.part("is_inner", own)
        kept = is_summed[rows["label"]]
        part = reduced({name: column[kept] for name, column in rows.items()}, *KEYS)
        sums.extend(**{name: part[name] for name in sums.dtypes})
    return map(sums.records, row_ranges(len(sums)))


def _add_own_time(draft: Draft, outer: Array) -> None:
    """An only child of its parent's name is the same call, dispatched again. PyTorch agrees."""
    slices = draft.slices
    children = np.flatnonzero((outer != NONE) & draft.where(_is_summed))
    children = children.astype(np.int32)
    above, own = outer[children], slices["end"]
    inside = np.minimum(own[children], own[above])
    own -= (start := slices["start"])
    inside -= start[children]
    del start
    np.subtract.at(own, above, inside)
    slices["own"] = np.maximum(own, 0, out=own)
    del own, inside
    names = np.unique(draft.by_label(lambda label: label.name, object), return_inverse=True)[1]
    name, is_repeat = names.astype(np.int32)[slices["label"]], np.zeros(len(outer), bool)
    is_only = np.bincount(above, minlength=len(outer)) == 1
    is_repeat[children] = name[children] == name[above]
    slices["is_inner"] = is_repeat  # The call around it has its device's time already.
    is_repeat[children] &= is_only[above]
    slices["is_repeat"] = is_repeat


def _add_device_time(draft: Draft, outer: Array) -> None:
    slices, owner = draft.slices, draft.slices["owner"]
    work = np.flatnonzero(draft.where(lambda label: label.work in DEVICE_WORK) & (owner != NONE))
    length, owner = slices["end"][work] - slices["start"][work], owner[work]
    on_unit = draft.by_label(uses_unit)[slices["label"][work]]
    for name, weight in (("own", length), ("total", length), ("unit", length * on_unit)):
        column, at = np.zeros(len(outer), np.int64), owner
        while len(at):
            np.add.at(column, at, weight)
            goes_on = (outer[at] != NONE) & (name != "own")
            at, weight = outer[at[goes_on]], weight[goes_on]
        slices["unit_total" if name == "unit" else f"device_{name}"] = column


def reported_sums(draft: Draft) -> dict[str, Array]:
    """The profiler's own sums in the same form, by what they are sums over."""
    tables = {}
    for by in {total.by for total in draft.recording.totals}:
        rows = []
        for _, label, calls, host, host_own, device, device_own in (
            total for total in draft.recording.totals if total.by == by
        ):
            times = (
                (device, device, 0, 0)
                if label.work in DEVICE_WORK
                else (host, host_own, device, device_own)
            )
            keys = NONE, draft.labels[label], NONE, ROOT, ROOT, label.is_backward
            rows.append((*keys, calls, *times, 0, NONE, NONE))
        tables[by] = reduced(np.array(rows, [(name, "i8") for name in KEYS + FIGURES]), *KEYS)
    return tables
