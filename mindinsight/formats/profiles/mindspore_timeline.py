"""When MindSpore's operators, kernels and steps ran, from the text files of its profiler."""

import json
import re
from collections import defaultdict
from pathlib import Path
from typing import Any

import msgspec

from mindinsight.formats.profiles import names
from mindinsight.formats.profiles.ascend_tasks import GROUP, STEP_TRACE, stream
from mindinsight.formats.profiles.recording import Recording
from mindinsight.formats.text_files import document
from mindinsight.formats.text_tables import Row, each_line, each_row
from mindinsight.formats.times import FARTHEST, MICROSECOND, MILLISECOND, nanoseconds
from mindinsight.model.trace import HOST, Flow, Label, ReportedStep, Track, Work

_TICK = 10
_COLLECTIVE_COLUMN = re.compile(r"(stream_(\d+)_(.*))_start_point", re.I)
_GPU_OPERATORS = Track(HOST, "GPU operators")


def read_operator_times(path: Path, recording: Recording) -> None:
    """A line for each operator. The CPU's durations are milliseconds, and the GPU's µs."""
    is_cpu = path.name.startswith("cpu")

    def take(line: str) -> None:
        name, _, calls = line.rsplit(";", 2)
        label = names.host_label(name)
        for call in calls.split():
            start_text, duration, *thread = call.split(",")
            start = nanoseconds(start_text)
            end = start + nanoseconds(duration, MILLISECOND if is_cpu else MICROSECOND)
            track = Track(HOST, f"Thread {''.join(thread) or 0}") if is_cpu else _GPU_OPERATORS
            recording.add(track, label, start, end)

    each_line(path, recording.problems, take)


def read_activities(path: Path, recording: Recording) -> None:
    """The profiler waits for the GPU after each operator, so a kernel runs within its own."""

    def take(line: str) -> None:
        name, number, start_text, duration = line.rstrip(";").rsplit(";", 3)
        start, track = nanoseconds(start_text), Track("GPU 0", f"Stream {number}", 0, True)
        is_copy = name.lower().startswith(("memcpy", "memset"))
        label = Label(name, Work.COPY) if is_copy else names.kernel_label(name)
        recording.add(track, label, start, start + nanoseconds(duration, MICROSECOND))
        recording.add_arrow(Flow.OPERATOR, (_GPU_OPERATORS, start), (track, start))

    each_line(path, recording.problems, take)


def read_shapes(path: Path, recording: Recording) -> None:
    """A line for each call, in the order of the calls, under the last part of its name."""
    calls: dict[str, list[dict[str, Any]]] = defaultdict(list)

    def take(line: str) -> None:
        _, name, _, *inputs = line.split(";")
        shapes = [re.findall(r"-?\d+", one.partition(":")[2]) for one in inputs if one]
        while shapes and not shapes[-1]:
            shapes.pop()
        calls[name].append({"shapes": names.shapes_text(shapes)})

    each_line(path, recording.problems, take)
    recording.relabel(lambda label: label.type and label.name.rpartition("/")[2], calls)


def read_tasks(path: Path, recording: Recording, facts: dict[str, dict[str, Any]]) -> None:
    """Ascend's timeline up to MindSpore 2.0."""

    def take(row: Row) -> None:
        name, start = row.text("op_name"), row.time(MILLISECOND, "start_time(ms)")
        label = names.kernel_label(name, unit="AI Core", **facts.get(name, {}))
        end = start + row.time(MILLISECOND, "duration(ms)")
        recording.add(stream(row.text("stream_id")), label, start, end)

    each_row(path, recording.problems, ["start_time(ms)"], take)


def read_step_trace(path: Path, recording: Recording) -> None:
    """The last row, `-`, is the mean of all steps but the first."""

    def take(row: Row) -> None:
        if row.text("step_num") == "-":
            return
        start, end = row.time(_TICK, "start_point"), row.time(_TICK, "end_point")
        forward, backward = (row.optional_time(_TICK, f"{one}_point") for one in ("fp", "bp"))
        label = names.step_label(row.integer("step_num") or 0)
        if end <= start:
            raise ValueError("its step has no duration")
        recording.add(STEP_TRACE, label, start, end)
        if forward:
            passes = Label("Forward and backward", Work.PASSES)
            recording.add(STEP_TRACE, passes, forward, backward or end)
        columns = ("_".join(column.split()) for column in row.columns)
        for found in filter(None, map(_COLLECTIVE_COLUMN.fullmatch, columns)):
            ends = [row.optional_time(_TICK, f"{found[1]}_{one}_point") for one in ("start", "end")]
            if all(ends):
                track = Track("Communication", f"Stream {found[2]}", 0)
                recording.add(track, _collective(found[3]), ends[0], ends[1])

    each_row(path, recording.problems, ["step_num"], take, may_be_short=True)


def _collective(column: str) -> Label:
    """The oldest files only number their all-reduces."""
    name = "AllReduce" if column.startswith("parallel") else re.sub(r"^\d+_", "", column)
    return Label(name, Work.COLLECTIVE, name.partition("-op")[0])


def read_reported_steps(path: Path, recording: Recording) -> None:
    """A row for each step, and one for their mean. Overlapped communication is left out.

    The file's name has the numbers of stages and of ranks.
    """
    steps = recording.reported

    def take(row: Row) -> None:
        compute = row.time(MILLISECOND, "computation_time", "computation")
        alone = row.time(MILLISECOND, "communication_alone_time")
        bubble = row.optional_time(MILLISECOND, "receive_alone_time") or 0
        steps[len(steps) + 1] = ReportedStep(compute, alone, 0, bubble_ns=bubble)

    if found := re.search(r"_([1-9]\d{0,6})_([1-9]\d{0,6})_(\d{1,9})\.csv", path.name):
        stages, size, rank = map(int, found.groups())
        recording.communication.world_size = size
        recording.communication.stage = rank * stages // size if stages > 1 else None
    each_row(path, recording.problems, ["communication_alone_time"], take)


def read_host_stages(path: Path, recording: Recording) -> None:
    """A row for each beginning and each end."""
    begun: dict[tuple[str, str], list[int]] = defaultdict(list)

    def take(row: Row) -> None:
        name = "::".join(filter(None, map(row.text, ("module_name", "event", "stage"))))
        time, thread = row.time(MICROSECOND, "time_stamp(us)"), row.text("tid")
        if row.text("start_end") == "0":
            begun[thread, name].append(time)
        elif row.text("start_end") == "1" and begun[thread, name]:
            track = Track("MindSpore", f"Thread {thread}")
            recording.add(track, Label(name, Work.RUNTIME), begun[thread, name].pop(), time)

    each_row(path, recording.problems, ["start_end"], take)


class _Run(msgspec.Struct):
    st: float
    ed: float


class _Marey(msgspec.Struct):
    maps: dict[str, dict[str, _Run]]


class _Scopes(msgspec.Struct):
    scope_map: dict[str, str]


def read_marey(path: Path, scope_maps: list[Path], recording: Recording) -> None:
    """One step of several devices, in µs."""
    scopes: dict[str, str] = {}
    for scope_map in scope_maps:
        with recording.problems.reading(scope_map):
            scopes.update(document(scope_map, _Scopes).scope_map)
    with recording.problems.reading(path):
        for number, (device, runs) in enumerate(document(path, _Marey).maps.items()):
            for name, run in runs.items():
                label = names.kernel_label(
                    name, unit="AI Core", scope=scopes.get(name, "").strip("/")
                )
                start, end = (round(min(abs(t) * MICROSECOND, FARTHEST)) for t in (run.st, run.ed))
                recording.add(Track(GROUP, device, number), label, start, end)


def operator_facts(
    frameworks: list[Path], flops: list[Path], recording: Recording
) -> dict[str, dict[str, Any]]:
    """Each operator's type, inputs and FLOPs, by its full name."""
    facts: dict[str, dict[str, Any]] = defaultdict(dict)
    columns = ("full_kernel_name", "full_op_name", "op_full_name")

    def take_inputs(row: Row) -> None:
        info = json.loads(row.text("op_info") or "{}")
        given = info.items() if isinstance(info, dict) else ()
        inputs = [one for key, one in given if key.startswith("input") and isinstance(one, dict)]
        dtypes = [str(one.get("data_type", "")).removeprefix("NUMBER_TYPE_") for one in inputs]
        facts[row.text(*columns)].update(
            type=row.text("kernel_type", "op_type"),
            shapes=names.shapes_text(";".join(str(one.get("shape", "")) for one in inputs)),
            dtypes=names.listed_text(dtypes),
        )

    def take_flops(row: Row) -> None:
        counts = [name for name in row.columns if re.match("flops$|mflops", name, re.I)]
        facts[row.text(*columns)]["flops"] = sum(row.number(name) or 0 for name in counts) * 1e6

    for paths, take in ((frameworks, take_inputs), (flops, take_flops)):
        for path in paths:
            each_row(path, recording.problems, columns, take)
    return dict(facts)
