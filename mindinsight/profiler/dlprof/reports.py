"""What each report says. The columns are DLProf's, and "TC" covers Ascend's Cube units too."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from statistics import fmean, pstdev
from typing import Any

import numpy as np

from mindinsight.core.errors import InvalidValueError
from mindinsight.core.grouping import grouped_by
from mindinsight.model.trace import KEY_NODE, Work
from mindinsight.profiler.advice import findings
from mindinsight.profiler.dlprof.calls import Call, Iterations, Launch, Op, Trace
from mindinsight.profiler.intervals import Cover
from mindinsight.profiler.matrix_units import uses_unit
from mindinsight.profiler.profile import Imported

Row = dict[str, Any]
Report = dict[str, list[Row]]
"""Blocks of rows, by their titles."""

_TIMES = {"CPU Time": "cpu", "GPU Time": "gpu", "CPU Overhead": "overhead", "GPU Idle": "gpu_idle"}
_SHARES = {
    "Non-Tensor Core Kernel": (Work.KERNEL, Work.COLLECTIVE),
    "Memory": (Work.COPY,),
    "Dataloader": (Work.INPUT,),
    "IO": (),
    "CPU": (Work.OPERATOR, Work.RUNTIME, Work.SYNC, Work.ANNOTATION, Work.HOST_COLLECTIVE),
}


def _figures(name: str, values: Sequence[int], mean: str = "Avg.") -> Row:
    figures = (sum(values), round(fmean(values)), min(values), max(values))
    return {f"{sort} {name} (ns)": one for sort, one in zip(("Total", mean, "Min", "Max"), figures)}


def _times(calls: Sequence[Call]) -> Row:
    parts = (
        _figures(name, [getattr(call, field) for call in calls]) for name, field in _TIMES.items()
    )
    return {column: figure for part in parts for column, figure in part.items()}


def _yes(is_so: bool) -> str:
    return "yes" if is_so else "no"


def _uses_unit(calls: Iterable[Call]) -> bool:
    return any(launch.uses_unit for call in calls for launch in call.launches)


def _percent(part: float, whole: float) -> float:
    return round(100 * part / whole, 2) if whole else 0.0


def _by_gpu_time(rows: Iterable[Row]) -> list[Row]:
    return sorted(
        rows, key=lambda row: (-row["Total GPU Time (ns)"], -row.get("Total CPU Time (ns)", 0))
    )


class Reports:
    """Of several ranks together, as DLProf takes all GPUs of a job. Each method is one report."""

    def __init__(
        self, profiles: Sequence[Imported], key_node: str | None, first: int, last: int | None
    ) -> None:
        self._key_node, self._calls = key_node or KEY_NODE, list[Call]()
        self._ranks: list[tuple[Imported, Iterations, Counter[str]]] = []
        for profile in profiles:
            trace = Trace(profile)
            iterations = trace.iterations(key_node, first, last)
            if not len(trace.slices):
                raise InvalidValueError(f"{profile.name} has no timeline, which the reports need.")
            if not 0 <= first <= iterations.last:
                known = f"Its iterations are 0 to {len(iterations.edges) - 2}."
                raise InvalidValueError(f"{profile.name} has no such iterations. {known}")
            self._calls += trace.calls(iterations)
            self._ranks.append((profile, iterations, _shares(trace, iterations)))
        self._ops = {op: own for op, own in grouped_by(self._calls, lambda c: c.op).items() if op}
        numbers = Counter[str]()
        self._ids: dict[Op | None, str] = {None: ""}
        for op in self._ops:
            numbers[op.type] += 1
            self._ids[op] = f"{op.type.removeprefix('aten::').upper()}_{numbers[op.type]}"

    def _named(self, op: Op | None) -> Row:
        name = "/".join(filter(None, (op.scope, op.name))) if op else ""
        return {"Op ID": self._ids[op], "Op Name": name}

    def summary(self) -> Report:
        devices = [one for profile, _, _ in self._ranks for one in profile.header.devices.values()]
        shares, (profile, iterations, _) = (
            sum((own for *_, own in self._ranks), Counter[str]()),
            self._ranks[0],
        )
        lengths = np.diff(iterations.edges)[iterations.first : iterations.last + 1].tolist()
        launches = [launch for call in self._calls for launch in call.launches]
        on_unit, time = sum(one.duration for one in launches if one.uses_unit), sum(shares.values())
        busy = shares["Tensor Core Kernel"] + shares["Non-Tensor Core Kernel"]
        names = ("Tensor Core Kernel", *_SHARES, "Other")
        return {
            "System Config": [
                {
                    "Profile Source": profile.header.format,
                    "GPU Count": len({one.device for one in launches}),
                    "GPU Name(s)": "; ".join(dict.fromkeys(device.name for device in devices)),
                }
            ],
            "Summary Report": [
                {
                    "Wall Clock Time (ns)": sum(lengths),
                    "Tensor Core Kernel Utilization %": _percent(
                        on_unit, sum(one.duration for one in launches)
                    ),
                    "GPU Utilization %": _percent(busy, time),
                    **{f"{name} Duration %": _percent(shares[name], time) for name in names},
                }
            ],
            "Iterations": [
                {
                    "Total Iterations": len(iterations.edges) - 1,
                    "Aggregated Iterations": len(lengths),
                    "Start Iteration": iterations.first,
                    "Stop Iteration": iterations.last,
                    "Average Iteration Time (ns)": round(fmean(lengths)),
                    "Iteration Time Std. Dev. (ns)": round(pstdev(lengths)),
                }
            ],
            "All Ops": self._op_classes(),
            "All Kernels": _kernel_classes(launches),
        }

    def _op_classes(self) -> list[Row]:
        def sort(calls: list[Call]) -> str:
            is_eligible = any(call.is_eligible for call in calls)
            unused = "Ops Eligible For TC, But Not Using" if is_eligible else "All Other Ops"
            return "Ops Using TC" if _uses_unit(calls) else unused

        ops = list(self._ops.values())
        classes = grouped_by(ops, sort)
        names = ("Ops Using TC", "Ops Eligible For TC, But Not Using", "All Other Ops")
        return [
            {
                "Ops": name,
                "GPU Time (ns)": sum(call.gpu for calls in own for call in calls),
                "CPU Time (ns)": sum(call.cpu for calls in own for call in calls),
                "Count": len(own),
            }
            for name, own in {"All Ops": ops, **{name: classes[name] for name in names}}.items()
        ]

    def detail(self) -> list[Row]:
        return _by_gpu_time(
            {
                **self._named(op),
                "Op Type": op.type,
                "No. Calls": len(calls),
                "TC Eligible": _yes(any(call.is_eligible for call in calls)),
                "Using TC": _yes(_uses_unit(calls)),
                **_times(calls),
                "Data Type": op.dtypes,
                "Input Shapes": op.shapes,
            }
            for op, calls in self._ops.items()
        )

    def tensor(self) -> list[Row]:
        rows = []
        for op, calls in self._ops.items():
            launches = [launch for call in calls for launch in call.launches]
            sides = grouped_by(launches, lambda one: "TC" if one.uses_unit else "Non-TC")
            times = {side: sum(one.duration for one in sides[side]) for side in ("TC", "Non-TC")}
            row = {**self._named(op), "Op Type": op.type, "Uses TC": _yes(bool(sides["TC"]))}
            row["Total GPU Time (ns)"] = total = sum(times.values())
            row |= {f"{side} GPU Time (ns)": time for side, time in times.items()}
            row |= {
                "TC Utilization (%)": _percent(times["TC"], total),
                "Total Kernel Count": len(launches),
            }
            for side in times:
                names = dict.fromkeys(_short(one.label.name) for one in sides[side])
                row |= {
                    f"{side} Kernel Count": len(sides[side]),
                    f"{side} Kernel Names": "; ".join(names),
                }
            rows += [row] * bool(launches)
        return _by_gpu_time(rows)

    def iteration(self) -> list[Row]:
        return [
            {
                "Iteration": call.iteration,
                **self._named(call.op),
                "Direction": call.op.direction if call.op else "",
                "Op Type": call.op.type if call.op else "",
                "Kernel Name": _short(one.label.name),
                "Device ID": one.device,
                "GPU Start Time (ns)": one.start,
                "GPU Duration (ns)": one.duration,
                "API Call Start (ns)": one.call_start,
                "API Call Time (ns)": None if one.call_start is None else one.call_duration,
                "Uses TC": _yes(one.uses_unit),
                **_axes("Grid", one.label.grid),
                **_axes("Block", one.label.block),
                "Data Types": call.op.dtypes if call.op else "",
                "Input Shapes": call.op.shapes if call.op else "",
                "Parameters": "",
                "Output Shapes": "",
                "Long Kernel Name": one.label.name,
            }
            for call in self._calls
            for one in call.launches
        ]

    def kernel(self) -> list[Row]:
        pairs = ((call.op, launch) for call in self._calls for launch in call.launches)
        return _by_gpu_time(
            {
                "Kernel Name": name,
                **self._named(op),
                "Direction": op.direction if op else "",
                "Uses TC": _yes(own[0][1].uses_unit),
                "No. Calls": len(own),
                **_figures("GPU Time", [one.duration for _, one in own], "Avg"),
                **_figures("API Time", [one.call_duration for _, one in own], "Avg"),
            }
            for (op, name), own in grouped_by(
                pairs, lambda pair: (pair[0], pair[1].label.name)
            ).items()
        )

    def op_type(self) -> list[Row]:
        return _by_gpu_time(
            {"Op Type": sort, "# Ops": len(ops), "# Calls": len(calls), **_times(calls)}
            for sort, ops in grouped_by(self._ops, lambda op: op.type).items()
            for calls in [self._calls_of(ops)]
        )

    def group_node(self) -> list[Row]:
        groups: dict[str, list[Op]] = defaultdict(list)
        for op in self._ops:
            parts = op.scope.split("/") if op.scope else []
            for depth in range(len(parts) + 1):
                groups["/" + "/".join(parts[:depth])].append(op)
        return _by_gpu_time(
            {
                "Name": name,
                "Num Calls Aggregated": len(calls := self._calls_of(ops)),
                "Num TC Eligible Ops": sum(any(c.is_eligible for c in self._ops[op]) for op in ops),
                "Num Ops Using TC": sum(_uses_unit(self._ops[op]) for op in ops),
                **_times(calls),
            }
            for name, ops in groups.items()
        )

    def _calls_of(self, ops: Iterable[Op]) -> list[Call]:
        return [call for op in ops for call in self._ops[op]]

    def expert_systems(self) -> list[Row]:
        pairs = []
        for profile, iterations, _ in self._ranks:
            numbers = (
                profile.steps["number"][[iterations.first, iterations.last]].tolist()
                if iterations.are_steps
                else []
            )
            whose = f"{profile.name}: " * (len(self._ranks) > 1)
            pairs += [
                (whose + one.message, one.advice) for one in findings(profile.excerpt(*numbers))
            ]
        if any(iterations.is_key_missing for _, iterations, _ in self._ranks):
            problem = f"The key node {self._key_node!r} was not found, so all is one iteration."
            pairs.append((problem, "Name an operator that runs once in each with --key_node."))
        return [{"Problem": problem, "Recommendation": advice} for problem, advice in pairs]


def _shares(trace: Trace, iterations: Iterations) -> Counter[str]:
    """Each moment counts for the first sort of work that covers it."""
    ends = iterations.edges[[iterations.first]], iterations.edges[[iterations.last + 1]]
    on_unit = np.array(list(map(uses_unit, trace.profile.labels)))[trace.slices["label"]]
    chosen = {
        "Tensor Core Kernel": on_unit,
        **{name: np.isin(trace.work, own) for name, own in _SHARES.items()},
    }
    shares, so_far = Counter[str](), np.zeros(len(on_unit), bool)
    for name, own in chosen.items():
        covered = trace.slices[(so_far := so_far | own)]
        shares[name] = int(Cover(covered["start"], covered["end"]).within(*ends)[0]) - sum(
            shares.values()
        )
    shares["Other"] = int(ends[1][0] - ends[0][0]) - sum(shares.values())
    return shares


def _kernel_classes(launches: list[Launch]) -> list[Row]:
    sides = grouped_by(launches, lambda one: one.uses_unit)
    classes = {
        "All Kernels": launches,
        "Kernels Using TC": sides[True],
        "All Other Kernels": sides[False],
    }
    return [
        {
            "Kernels": name,
            "GPU Time (ns)": sum(one.duration for one in own),
            "CPU Time (ns)": sum(one.call_duration for one in own),
            "Count": len(own),
        }
        for name, own in classes.items()
    ]


def _axes(name: str, sizes: tuple[int, ...]) -> Row:
    return {f"{name} {axis}": size for axis, size in zip("XYZ", (*sizes, None, None, None))}


def _short(kernel: str) -> str:
    """Without its type, namespaces and arguments."""
    plain = kernel.removeprefix("void ").replace("(anonymous namespace)::", "")
    return plain.partition("<")[0].partition("(")[0].rpartition("::")[2] or kernel
