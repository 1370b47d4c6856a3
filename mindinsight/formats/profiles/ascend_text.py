"""The CSV files of Ascend's profilers: torch_npu's, MindSpore's since 2.3, and msprof's."""

from __future__ import annotations

import re
from collections import defaultdict
from pathlib import Path
from typing import Any

import msgspec

from mindinsight.formats.profiles import names
from mindinsight.formats.profiles.ascend_tasks import (
    COMMUNICATION,
    GROUP,
    STEP_TRACE,
    counted_flops,
    stream,
)
from mindinsight.formats.profiles.recording import Recording
from mindinsight.formats.text_tables import Row, each_row
from mindinsight.formats.times import FARTHEST, MICROSECOND
from mindinsight.model.trace import HOST, NONE, Label, Pool, ReportedStep, Total, Track, Work

_KIB, _MIB = 2**10, 2**20
_COUNTER = re.compile(r"ai[cv]_|aicore_|.*(?:_ratio|_fops|_cycles|_rate|utilization\(%\))$", re.I)
_PROCESS_WIDE = "APP"


def device_name(text: str) -> str:
    """`NPU:0` as `NPU 0`."""
    return HOST if text.lower() in ("cpu", "host") else f"{GROUP} {text.split(':')[-1] or 0}"


def read_kernels(paths: list[Path], recording: Recording) -> None:
    """If a trace has given the kernels already, this adds their types, shapes and counters."""
    is_traced = recording.has(Work.KERNEL)
    calls: dict[str, list[tuple[int, dict[str, Any]]]] = defaultdict(list)
    steps: dict[int, tuple[int, int]] = {}

    def take(row: Row) -> None:
        start = row.time(MICROSECOND, "Start Time(us)", "Task Start Time(us)")
        end = start + row.time(MICROSECOND, "Duration(us)", "Task Duration(us)")
        step, number = row.integer("Step Id", "Step"), row.text("Stream ID")
        counters = {name: row.number(name) for name in row.columns if _COUNTER.match(name)}
        values = {name: value for name, value in counters.items() if value is not None}
        facts = _facts(row, values)
        if not (name := row.text("Name", "Op Name") or facts["type"]):
            raise ValueError("it has no Name")
        label = names.kernel_label(name, **facts)
        if row.text("Accelerator Core", "Task Type") in ("HCCL", "COMMUNICATION"):
            label = msgspec.structs.replace(label, work=Work.COLLECTIVE)
        recording.add_metrics(label, start, values)
        if is_traced:
            calls[label.name].append((start, {key: fact for key, fact in facts.items() if fact}))
            return
        track = stream(number) if number else Track(GROUP, "Kernels", 0)
        details = {name: text for name in row.columns if (text := row.text(name))}
        is_collective = label.work is Work.COLLECTIVE
        recording.add(COMMUNICATION if is_collective else track, label, start, end, None, details)
        if step is not None:
            first, last = steps.get(step, (start, end))
            steps[step] = min(first, start), max(last, end)

    for path in paths:
        each_row(path, recording.problems, ("Duration(us)", "Task Duration(us)"), take)
    in_order = {name: sorted(own, key=lambda call: call[0]) for name, own in calls.items()}
    recording.relabel(
        lambda label: label.name if label.work in (Work.KERNEL, Work.COLLECTIVE) else None,
        {name: [facts for _, facts in own] for name, own in in_order.items()},
    )
    if not recording.has(Work.STEP):
        for number, (start, end) in steps.items():
            recording.add(STEP_TRACE, names.step_label(number), start, end)


def _facts(row: Row, counters: dict[str, float]) -> dict[str, Any]:
    return {
        "type": row.text("Type", "OP Type"),
        "unit": names.ascend_unit(row.text("Accelerator Core", "Task Type")),
        "shapes": names.shapes_text(row.text("Input Shapes")),
        "dtypes": names.listed_text(row.text("Input Data Types")),
        "flops": counted_flops(counters),
    }


def read_cache_rates(path: Path, recording: Recording) -> None:
    """The file has no times, so these count for any range of steps."""

    def take(row: Row) -> None:
        rates = {f"L2 {name.lower()}": row.number(name) for name in ("Hit Rate", "Victim Rate")}
        known = {name: rate for name, rate in rates.items() if rate is not None}
        recording.add_metrics(names.kernel_label(row.text("Op Name")), -FARTHEST, known)

    each_row(path, recording.problems, ["Hit Rate"], take)


def read_operators(path: Path, recording: Recording) -> None:
    """The calls have no times of day, so they are only summed."""

    def take(row: Row) -> None:
        label = names.host_label(
            row.text("Name"),
            shapes=names.shapes_text(row.text("Input Shapes")),
            stack=names.listed_text(row.text("Call Stack"), "\n"),
        )
        parts = ("Host Total", "Host Self", "Device Total", "Device Self")
        times = [row.optional_time(MICROSECOND, f"{part} Duration(us)") or 0 for part in parts]
        if label.work is not Work.STEP:
            recording.totals.append(Total("name", label, 1, *times))

    each_row(path, recording.problems, ["Host Total Duration(us)"], take)


def read_stages(path: Path, recording: Recording) -> None:
    """api_statistic.csv and MindSpore's dataset.csv sum up calls on the host."""

    def take(row: Row) -> None:
        name = row.text("API Name") or f"{row.text('Operation')} {row.text('Stage')}"
        calls = row.integer("Count", "Occurrences") or 0
        total = calls * row.time(MICROSECOND, "Avg(us)", "Avg. time (us)")
        work = Work.RUNTIME if row.text("API Name") else Work.INPUT
        recording.totals.append(Total("stage", Label(name, work), calls, total, total))

    each_row(path, recording.problems, ("API Name", "Occurrences"), take)


def read_reported_steps(path: Path, recording: Recording) -> None:
    def take(row: Row) -> None:
        columns = ("Computing", "Communication", "Overlapped", "Free")
        compute, communication, overlap, free = (row.time(MICROSECOND, one) for one in columns)
        duration = compute + communication - overlap + free
        figures = ReportedStep(compute, communication, overlap, duration)
        recording.reported[row.integer("Step") or 0] = figures

    each_row(path, recording.problems, ["Computing"], take)


def read_levels(path: Path, recording: Recording) -> None:
    """memory_record.csv and npu_module_mem.csv."""

    def take(row: Row) -> None:
        time = row.time(MICROSECOND, "Timestamp(us)")
        sizes = [row.integer(f"Total {one}(MB)", scale=_MIB) for one in ("Allocated", "Reserved")]
        device = device_name(row.text("Device Type", "Device"))
        add_level(recording, device, row.text("Component"), time, *sizes)

    each_row(path, recording.problems, ["Total Reserved(MB)"], take)


def add_level(
    recording: Recording,
    device: str,
    component: str,
    time: int | None,
    allocated: int | None,
    reserved: int | None,
) -> None:
    """The framework and the graph engine together are the device's total."""
    if time is None or not (allocated or reserved):
        return  # Most of the driver's 77 modules hold nothing.
    name = "" if "+" in component else "Process" if component == _PROCESS_WIDE else component
    sizes = (NONE if size is None else size for size in (allocated, reserved))
    recording.levels.add(recording.pools[Pool(device, name)], time, *sizes)


def read_blocks(path: Path, recording: Recording) -> None:
    def take(row: Row) -> None:
        columns = ("Allocation Time(us)", "Release Time(us)")
        start, end = (row.optional_time(MICROSECOND, column) for column in columns)
        size = row.integer("Size(KB)", scale=_KIB)
        device = device_name(row.text("Device Type"))
        add_block(recording, Pool(device), row.text("Name"), start, end, size)

    each_row(path, recording.problems, ["Size(KB)"], take)


def read_static_blocks(path: Path, recording: Recording) -> None:
    """A compiled graph's plan, by the order of its nodes. A tensor that stays ends at 2³² − 1."""

    def take(row: Row) -> None:
        first, last = row.integer("Node Index Start"), row.integer("Node Index End")
        end = None if last is None or last >= 2**32 - 1 else last + 1
        pool = Pool(f"Graph {row.text('Graph ID')}", is_ordered=True)
        size = row.integer("Size(KB)", scale=_KIB)
        if row.text("Op Name") != "TOTAL":
            add_block(recording, pool, row.text("Op Name"), first, end, size)

    each_row(path, recording.problems, ["Node Index Start"], take)


def add_block(
    recording: Recording,
    pool: Pool,
    name: str,
    start: int | None,
    end: int | None,
    size: int | None,
) -> None:
    if size is None:
        recording.problems.count("allocation", "skipped for lack of a size")
    elif size:
        start, end = -FARTHEST if start is None else start, FARTHEST if end is None else end
        label = recording.labels[Label(name, Work.OPERATOR)]
        recording.blocks.add(recording.pools[pool], start, end, abs(size), label)
