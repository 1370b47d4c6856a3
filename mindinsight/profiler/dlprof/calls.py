"""A profile as DLProf sees it: iterations, and in them calls of operators with their kernels."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from mindinsight.model.series import Array
from mindinsight.model.trace import KEY_NODE, NONE, Label, Work
from mindinsight.profiler import forest
from mindinsight.profiler.matrix_units import is_eligible, uses_unit
from mindinsight.profiler.profile import Imported


class Op(NamedTuple):
    """The calls of one operator in one scope, with the same inputs."""

    scope: str
    name: str
    direction: str
    shapes: str
    dtypes: str
    type: str


class Launch(NamedTuple):
    label: Label
    device: int
    start: int
    duration: int
    call_start: int | None
    call_duration: int

    @property
    def uses_unit(self) -> bool:
        return uses_unit(self.label)


@dataclass
class Call:
    """`op` is None for kernels that no operator is known to have launched."""

    op: Op | None
    iteration: int
    cpu: int
    is_eligible: bool
    launches: list[Launch] = field(default_factory=list)

    @property
    def gpu(self) -> int:
        return sum(one.duration for one in self.launches)

    @property
    def overhead(self) -> int:
        """The host's time outside the calls that launch."""
        return max(self.cpu - sum(one.call_duration for one in self.launches), 0)

    @property
    def gpu_idle(self) -> int:
        """Between its first kernel and its last."""
        first = min((one.start for one in self.launches), default=0)
        last = max((one.start + one.duration for one in self.launches), default=0)
        return max(last - first - self.gpu, 0)


class Iterations(NamedTuple):
    """`edges` has the start of each, and the end of the last. `first` to `last` are reported."""

    edges: Array
    first: int
    last: int
    are_steps: bool
    is_key_missing: bool


class Trace:
    """All slices of a profile, in memory."""

    def __init__(self, profile: Imported) -> None:
        self.profile = profile
        self.slices, self._links = (_all(profile, name) for name in ("slices", "links"))
        self.work = profile.work[self.slices["label"]]

    def iterations(self, key_node: str | None, first: int, last: int | None) -> Iterations:
        """Each end of the key node ends one. Without one they are the profile's own steps."""
        profile, name = self.profile, key_node or KEY_NODE
        is_key = np.array(
            [name in (one.name, one.name.rpartition("/")[2]) for one in profile.labels], bool
        )
        ends = np.sort(self.slices["end"][is_key[self.slices["label"]]])
        edges = np.unique(np.concatenate([[0], ends, [profile.header.span]]))
        are_steps = not len(ends) and not key_node and len(profile.steps) > 0
        if are_steps:
            edges = np.append(profile.steps["start"], profile.steps["end"][-1])
        final = max(len(edges) - 2, 0)
        is_missing = not len(ends) and (bool(key_node) or len(profile.steps) < 2)
        last = final if last is None else min(last, final)
        return Iterations(edges, first, last, are_steps, is_missing)

    def calls(self, iterations: Iterations) -> list[Call]:
        """Of the outermost operators. A kernel counts in the iteration of its operator."""
        slices, links, labels = self.slices, self._links, self.profile.labels
        is_operator = np.isin(self.work, (Work.OPERATOR, Work.HOST_COLLECTIVE))
        is_outermost = is_operator & (forest.nearest_above(links["parent"], is_operator) == NONE)
        kernels = np.flatnonzero(np.isin(self.work, (Work.KERNEL, Work.COLLECTIVE)))
        kernels = kernels[np.argsort(slices["start"][kernels], kind="stable")]
        owners = links["owner"][kernels]
        tops = forest.follow(forest.nearest(links["parent"], is_outermost), owners)
        tops = np.where(tops != NONE, tops, np.where(owners != NONE, owners, kernels))
        rows = np.union1d(np.flatnonzero(is_outermost), tops)
        rows = rows[np.argsort(slices["start"][rows], kind="stable")]
        numbers = np.searchsorted(iterations.edges[1:-1], slices["start"][rows], "right")
        if iterations.are_steps:
            numbers = links["step"][rows]
        is_chosen = (numbers >= iterations.first) & (numbers <= iterations.last)
        calls = {
            row: self._call(row, n)
            for row, n in zip(rows[is_chosen].tolist(), numbers[is_chosen].tolist())
        }
        for kernel, owner, top in zip(kernels.tolist(), owners.tolist(), tops.tolist()):
            if call := calls.get(top):
                eligible = is_eligible(labels[slices["label"][kernel if owner == NONE else owner]])
                call.launches.append(launch := self._launch(kernel))
                call.is_eligible |= eligible or launch.uses_unit
        return sorted(calls.values(), key=lambda call: call.iteration)

    def _call(self, row: int, iteration: int) -> Call:
        one, link = self.slices[row], self._links[row]
        label = self.profile.labels[one["label"]]
        is_kernel = label.work in (Work.KERNEL, Work.COLLECTIVE)
        name = label.name.removeprefix(f"{label.scope}/")
        sort = label.type or name.removeprefix("autograd::engine::evaluate_function: ")
        direction = "bprop" if link["is_backward"] or label.is_backward else "fprop"
        scope = "/".join(self.profile.scope(link["scope"], label))
        op = Op(scope, name, direction, label.shapes, label.dtypes, sort)
        cpu = 0 if is_kernel else int(one["end"] - one["start"])
        return Call(
            None if is_kernel and not label.type else op, iteration, cpu, is_eligible(label)
        )

    def _launch(self, row: int) -> Launch:
        one, header = self.slices[row], self.profile.header
        call = None if (launcher := self._links["launcher"][row]) == NONE else self.slices[launcher]
        return Launch(
            self.profile.labels[one["label"]],
            header.tracks[header.rows[one["row"]]].device or 0,
            int(one["start"]),
            int(one["end"] - one["start"]),
            None if call is None else int(call["start"]),
            0 if call is None else int(call["end"] - call["start"]),
        )


def _all(profile: Imported, name: str) -> Array:
    table = profile.tables[name]
    return np.concatenate([table.take(np.empty(0, int)), *(part for _, part in table.parts())])
