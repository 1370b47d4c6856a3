"""The tables of operators and kernels."""

from __future__ import annotations

import math
import re
from collections import Counter, defaultdict
from collections.abc import Hashable
from typing import NamedTuple

import numpy as np

from mindinsight.core.errors import InvalidValueError
from mindinsight.core.grouping import grouped_by
from mindinsight.formats.times import FARTHEST
from mindinsight.model.series import Array
from mindinsight.model.trace import NONE, Doubt, Label, Work
from mindinsight.profiler.matrix_units import is_eligible, uses_unit
from mindinsight.profiler.profile import Excerpt, known
from mindinsight.profiler.results import Kernel, Operator, Tally
from mindinsight.profiler.sums import FIGURES, reduced

OPERATOR_GROUPINGS: dict[str, tuple[str, ...]] = {
    "name": ("name",),
    "type": ("type", "name"),
    "shape": ("shape", "name"),
    "stack": ("name",),
}
"""Each with the profiler's own sums that serve it, the best first."""
KERNEL_GROUPINGS: dict[str, tuple[str, ...]] = {
    "name": ("kernel",),
    "type": ("type", "kernel"),
    "operator": (),
}

_HOST_OPERATORS = (Work.OPERATOR, Work.ANNOTATION, Work.INPUT, Work.HOST_COLLECTIVE)
_KERNELS = (Work.KERNEL, Work.COLLECTIVE)
_FRAMEWORK = re.compile(r"(?:^|/)(?:torch|torch_npu|mindspore)/")


class Sum(NamedTuple):
    """A row of the table of sums."""

    label: Label
    owner: Label | None
    stack: int
    calls: int
    total: int
    own: int
    device_total: int
    device_own: int
    unit_total: int
    least: int
    most: int

    @property
    def operator(self) -> Label:
        """A kernel of a compiled graph is its own."""
        return self.owner or self.label


def listed(excerpt: Excerpt, sums: Array, *sorts: Work) -> list[Sum]:
    labels, keys = excerpt.labels, ("label", "owner", "stack")
    return [
        Sum(labels[label], None if owner == NONE else labels[owner], *rest)
        for label, owner, *rest in reduced(excerpt.of(sums, *sorts), *keys)[
            [*keys, *FIGURES]
        ].tolist()
    ]


def _checked(by: str, groupings: dict[str, tuple[str, ...]]) -> tuple[str, ...]:
    if by not in groupings:
        raise InvalidValueError(f"{by!r} is no grouping. Choose one of: {', '.join(groupings)}.")
    return groupings[by]


def operators(excerpt: Excerpt, by: str = "name", sums: Array | None = None) -> list[Operator]:
    """The one with the most time of its own comes first."""
    reported = _checked(by, OPERATOR_GROUPINGS)
    sums = excerpt.sums(*reported) if sums is None else sums
    rows = listed(excerpt, sums, *_HOST_OPERATORS) + [
        row._replace(
            total=0,
            own=0,
            device_total=row.total,
            device_own=row.total,
            unit_total=row.total * uses_unit(row.label),
        )
        for row in listed(excerpt, sums, *_KERNELS)
        if row.owner is None and row.label.type
    ]

    def key(row: Sum) -> tuple[str, str, str]:
        label = row.label
        name = (label.type or label.name) if by == "type" else label.name
        stack = excerpt.profile.stack(row.stack, label) if by == "stack" else ""
        return name, label.shapes if by == "shape" else "", stack

    found = [_operator(*named, own) for named, own in grouped_by(rows, key).items()]
    return sorted(found, key=lambda one: (-one.device_self_ns, -one.host_self_ns, one.name))


def _operator(name: str, shapes: str, stack: str, rows: list[Sum]) -> Operator:
    calls, host, host_own, device, device_own, on_unit = map(sum, list(zip(*rows))[3:9])
    flops = [row.label.flops * row.calls for row in rows if row.label.flops]
    is_on_host = any(row.label.work not in _KERNELS for row in rows)
    return Operator(
        name,
        rows[0].label.type,
        shapes,
        sum(map(math.prod, dimensions(shapes))) if shapes else None,
        stack,
        _source(stack),
        _units(rows),
        calls,
        *((host, host_own) if is_on_host else (device, device_own)),
        host,
        host_own,
        device,
        device_own,
        sum(flops) if flops else None,
        any(is_eligible(row.label) for row in rows),
        on_unit,
    )


def _source(stack: str) -> str:
    lines = stack.splitlines() or [""]
    return next((line for line in lines if ".py" in line and not _FRAMEWORK.search(line)), lines[0])


def dimensions(shapes: str) -> list[list[int]]:
    """Of each input that is a tensor."""
    inner = re.findall(r"\[([\d, ]{1,200})\]", shapes)
    return [[int(size) for size in re.findall(r"\d{1,12}", one)] for one in inner]


def _units(rows: list[Sum]) -> str:
    return ", ".join(sorted({row.label.unit for row in rows} - {""}))


def kernels(excerpt: Excerpt, by: str = "name", sums: Array | None = None) -> list[Kernel]:
    """Copies are no kernels. The one with the most time comes first."""
    reported = _checked(by, KERNEL_GROUPINGS)
    rows = listed(excerpt, excerpt.sums(*reported) if sums is None else sums, *_KERNELS)
    rows = rows or listed(excerpt, excerpt.sums("name") if sums is None else sums, *_KERNELS)

    def key(row: Sum) -> tuple[str, Hashable]:
        name = (row.label.type or row.label.name) if by == "type" else row.label.name
        return name, by == "operator" and row.owner and row.owner.name

    found = [_kernel(name, own) for (name, _), own in grouped_by(rows, key).items()]
    return sorted(found, key=lambda one: (-one.total_ns, one.name))


def _kernel(name: str, rows: list[Sum]) -> Kernel:
    calls, total = sum(row.calls for row in rows), sum(row.total for row in rows)
    owners = Counter[str]()
    for row in rows:
        owners.update({row.owner.name: row.total} if row.owner else {})

    def mean(field: str) -> float | None:
        rated = [
            (value, row.total) for row in rows if (value := getattr(row.label, field)) is not None
        ]
        time = sum(weight for _, weight in rated)
        return sum(value * weight for value, weight in rated) / time if time else None

    return Kernel(
        name,
        [owner for owner, _ in owners.most_common()],
        _units(rows),
        calls,
        total,
        round(total / max(calls, 1)),
        known(min(row.least for row in rows)),
        known(max(row.most for row in rows)),
        sum(row.total for row in rows if row.label.doubt is Doubt.TOO_LONG),
        rows[0].label.work is Work.COLLECTIVE,
        any(map(could_use_unit, rows)),
        any(uses_unit(row.label) for row in rows),
        mean("blocks_per_sm"),
        mean("occupancy"),
    )


def could_use_unit(kernel: Sum) -> bool:
    """Ascend's kernels have types, which tell a product from the conversions around it."""
    judged = kernel.label if kernel.label.type else kernel.operator
    return kernel.label.work is Work.KERNEL and (uses_unit(kernel.label) or is_eligible(judged))


def tallies(excerpt: Excerpt, sums: Array, *sorts: Work) -> list[Tally]:
    groups = grouped_by(listed(excerpt, sums, *sorts), lambda row: (row.label.name, row.label.work))
    found = (
        Tally(name, work.name.lower(), sum(row.calls for row in own), sum(row.total for row in own))
        for (name, work), own in groups.items()
    )
    return sorted(found, key=lambda one: (-one.total_ns, one.name))


def idle_reasons(excerpt: Excerpt) -> list[Tally]:
    """The gaps in the device's work, by their reasons."""
    return tallies(excerpt, excerpt.stepped, Work.GAP)


def hardware_counters(excerpt: Excerpt) -> dict[str, dict[str, float]]:
    """For each kernel, each counter's mean over its calls."""
    rows, names = excerpt.profile.tables["metrics"].whole, excerpt.profile.header.metrics
    if not excerpt.is_whole:
        time = rows["time"]
        rows = rows[(time == -FARTHEST) | ((time >= excerpt.start) & (time < excerpt.end))]
    pairs, place = np.unique(
        rows["label"].astype(np.int64) << 32 | rows["metric"], return_inverse=True
    )
    means = np.bincount(place, rows["value"]) / np.bincount(place)
    found: dict[str, dict[str, float]] = defaultdict(dict)
    for pair, mean in zip(pairs.tolist(), means.tolist()):
        label, metric = divmod(pair, 2**32)
        found[excerpt.labels[label].name][names[metric]] = mean
    return dict(found)
