"""The sums that MindSpore's profiler wrote. Up to 2.2 they cover more than Ascend's timeline."""

import re
from pathlib import Path
from typing import Any

import msgspec

from mindinsight.formats.profiles import names
from mindinsight.formats.profiles.recording import Recording
from mindinsight.formats.text_files import document
from mindinsight.formats.text_tables import Row, each_row
from mindinsight.formats.times import FARTHEST, MICROSECOND, MILLISECOND
from mindinsight.model.trace import Label, Total


def _on_device(by: str, label: Label, calls: int, time: int) -> Total:
    return Total(by, label, calls, device_ns=time, device_self_ns=time)


def read_ascend_types(path: Path, recording: Recording) -> None:
    def take(row: Row) -> None:
        sort = row.text("kernel_type", "op_type")
        time = row.time(MILLISECOND, "total_time", "execution_time")
        label = names.kernel_label(sort, type=sort, unit="AI Core")
        calls = row.integer("execution_frequency") or 1
        recording.totals.append(_on_device("type", label, calls, time))

    each_row(path, recording.problems, ("kernel_type", "op_type"), take)


def read_ascend_names(path: Path, recording: Recording, facts: dict[str, dict[str, Any]]) -> None:
    """The time is a call's mean. The oldest files do not count the calls."""

    def take(row: Row) -> None:
        name, calls = row.text(row.columns[0]), row.integer("execution_frequency") or 1
        label = names.kernel_label(name, unit="AI Core", **facts.get(name, {}))
        time = row.time(MILLISECOND * calls, "execution_time")
        recording.totals.append(_on_device("name", label, calls, time))

    each_row(path, recording.problems, ["execution_time"], take)


def read_ai_cpu(path: Path, recording: Recording) -> None:
    """A row for each call."""

    def take(row: Row) -> None:
        sort, time = row.text("op_type", "kernel_type"), row.time(MILLISECOND, "total_time")
        label = names.kernel_label(row.text("node_name") or sort, type=sort, unit=names.AI_CPU)
        recording.totals += [_on_device(by, label, 1, time) for by in ("type", "name")]

    each_row(path, recording.problems, ["total_time"], take)


def read_operators(path: Path, recording: Recording) -> None:
    """Of the CPU, in milliseconds, or of the GPU, in µs."""

    def take(row: Row) -> None:
        label = names.host_label(row.text("op_full_name", "full_op_name"))
        time = row.optional_time(MICROSECOND, "op_total_time(us)")
        time = row.time(MILLISECOND, "op_total_time(ms)") if time is None else time
        device = row.optional_time(MICROSECOND, "cuda_activity_cost_time(us)") or 0
        calls = row.integer("op_occurrences") or 1
        recording.totals.append(Total("name", label, calls, time, time, device, device))

    each_row(path, recording.problems, ["op_occurrences"], take)


def read_activities(path: Path, recording: Recording) -> None:
    def take(row: Row) -> None:
        label = names.kernel_label(row.text("name"))
        calls, time = row.integer("occurrences") or 1, row.time(MICROSECOND, "total_duration(us)")
        recording.totals.append(_on_device("kernel", label, calls, time))

    each_row(path, recording.problems, ["total_duration(us)"], take)


class _Call(msgspec.Struct):
    op_name: str
    dur: float
    shape_info: list[Any] = []


class _DynamicShapes(msgspec.Struct):
    operator: dict[str, list[_Call]]


def read_dynamic_shapes(path: Path, recording: Recording) -> None:
    with recording.problems.reading(path):
        for calls in document(path, _DynamicShapes).operator.values():
            for call in calls:
                shapes = [re.findall(r"-?\d+", str(shape)) for shape in call.shape_info]
                label = names.kernel_label(call.op_name, shapes=names.shapes_text(shapes))
                time = round(min(abs(call.dur) * MICROSECOND, FARTHEST))
                recording.totals.append(_on_device("shape", label, 1, time))
