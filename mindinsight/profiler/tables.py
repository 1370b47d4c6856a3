"""The profiler's tables by name, as the page and the command line ask for them."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import asdict
from typing import Any

from mindinsight.model.trace import Work
from mindinsight.profiler import memory, operators, overview
from mindinsight.profiler.matrix_units import uses_unit
from mindinsight.profiler.profile import Excerpt, Imported

Row = dict[str, Any]

GROUPINGS = {"operators": operators.OPERATOR_GROUPINGS, "kernels": operators.KERNEL_GROUPINGS}


def rows_of(results: Iterable[Any]) -> list[Row]:
    return [dict(vars(result)) for result in results]


def _steps(excerpt: Excerpt, _: str) -> list[Row]:
    rows = [asdict(step) for step in overview.steps(excerpt)]
    splits = [row.pop("split") or {} for row in rows]
    return [
        {**row, **{f"{part}_ns": split.get(part) for part in ("copy", "input", "host")}}
        for row, split in zip(rows, splits)
    ]


def _units(excerpt: Excerpt, _: str) -> list[Row]:
    """The operators that could use the matrix units, with the time of their kernels that do not."""
    sums = excerpt.sums("kernel")
    kernels = filter(operators.could_use_unit, operators.listed(excerpt, sums, Work.KERNEL))
    rows: dict[str, Row] = {}
    for kernel in kernels:
        name = kernel.label.type or kernel.operator.name
        row = rows.setdefault(
            name, {"name": name, "kernels": 0, "total_ns": 0, "matrix_ns": 0, "unused_ns": 0}
        )
        row["kernels"] += kernel.calls
        row["total_ns"] += kernel.total
        row["matrix_ns" if uses_unit(kernel.label) else "unused_ns"] += kernel.total
    return sorted(rows.values(), key=lambda row: (-row["unused_ns"], -row["total_ns"]))


def _counters(excerpt: Excerpt, _: str) -> list[Row]:
    """The kernel with the most time first."""
    times = {one.name: one.total_ns for one in operators.kernels(excerpt)}
    rows = [{"name": name, **own} for name, own in operators.hardware_counters(excerpt).items()]
    return sorted(rows, key=lambda row: -times.get(str(row["name"]), 0))


TABLES: dict[str, Callable[[Excerpt, str], list[Row]]] = {
    "steps": _steps,
    "operators": lambda excerpt, by: rows_of(operators.operators(excerpt, by)),
    "kernels": lambda excerpt, by: rows_of(operators.kernels(excerpt, by)),
    "units": _units,
    "counters": _counters,
    "idle": lambda excerpt, _: rows_of(operators.idle_reasons(excerpt)),
}
"""Each takes a grouping, which only operators and kernels have."""


def is_reported(excerpt: Excerpt, table: str, by: str) -> bool:
    """Whether a table shows the profiler's own sums, and not ours."""
    return bool(excerpt.reported_by(*GROUPINGS.get(table, {}).get(by, ())))


def matching(rows: list[Row], query: str) -> list[Row]:
    """Those with the text in any of their texts."""
    wanted = query.lower()

    def texts(row: Row) -> Iterable[str]:
        return (str(value).lower() for value in row.values() if isinstance(value, (str, list)))

    return [row for row in rows if any(wanted in text for text in texts(row))] if query else rows


def views(profile: Imported) -> list[str]:
    """Those that have something to show."""
    pipeline, labels = profile.header.pipeline, profile.labels
    has = {
        "overview": len(profile.steps) or profile.has_device or pipeline.operators,
        "steps": len(profile.steps) > 1 or (profile.steps["passes"] >= 0).any(),
        "operators": (
            profile.has(Work.OPERATOR, Work.ANNOTATION) and len(profile.whole.sums("name"))
        )
        or any(one.type for one in labels),
        "modules": profile.has(Work.MODULE, Work.ANNOTATION) or any(one.scope for one in labels),
        "kernels": kernel_lists(profile),
        "timeline": len(profile.tables["slices"]),
        "memory": memory.devices(profile),
        "input": pipeline.operators or pipeline.curves or profile.has(Work.INPUT, Work.RUNTIME),
    }
    return [view for view, is_there in has.items() if is_there] or ["overview"]


def kernel_lists(profile: Imported) -> list[str]:
    """The groupings and tables of kernels that have something to show."""
    kernels = [label for label in profile.labels if label.work is Work.KERNEL]
    is_timed = bool(operators.kernels(profile.whole))
    has = {
        "name": is_timed,
        "type": any(label.type for label in kernels),
        "operator": is_timed and profile.has(Work.OPERATOR),
        "units": is_timed and profile.matrix_unit,
        "counters": profile.header.metrics,
    }
    return [name for name, is_there in has.items() if is_there]
