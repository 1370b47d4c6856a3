"""The SQLite databases of Ascend's profilers, which hold what the text files do."""

from __future__ import annotations

from collections import defaultdict
from pathlib import Path
from typing import Any

from mindinsight.formats.profiles import names
from mindinsight.formats.profiles.ascend_tasks import (
    GROUP,
    counted_flops,
    hccl_style,
    task_style,
)
from mindinsight.formats.profiles.ascend_text import add_block, add_level
from mindinsight.formats.profiles.communication_files import read_analysis
from mindinsight.formats.profiles.databases import Database, database
from mindinsight.formats.profiles.recording import Recording
from mindinsight.formats.times import MICROSECOND
from mindinsight.model.communication import Exchange
from mindinsight.model.trace import (
    GARBAGE_COLLECTION,
    Device,
    Flow,
    Pool,
    ReportedStep,
    Track,
    Work,
)

TABLES = ("TASK", "PYTORCH_API", "CANN_API", "StepTraceTime")
"""A database with any of these is one of Ascend's."""

_FRAMEWORK_WORK = {50002: Work.RUNTIME, 50003: Work.PYTHON, 50004: Work.ANNOTATION}
_COUNTERS = {
    "AICORE_FREQ": ("AI Core Freq", "", ["freq"]),
    "HBM": ("HBM", "hbmId", ["bandwidth"]),
    "LLC": ("LLC", "llcId", ["hitRate", "throughput"]),
    "DDR": ("DDR", "", ["read", "write"]),
}

_Place = tuple[Track, int]


def read_database(path: Path, recording: Recording) -> None:
    with recording.problems.reading(path), database(path) as tables:
        reader = _Reader(tables, recording)
        parts = (reader.host, reader.device, reader.memory, reader.counters, reader.facts)
        for done, part in enumerate(parts, 1):
            part()
            recording.report(done / len(parts))
        read_analysis(tables, recording)


def _thread(group: str, global_id: int | None) -> Track:
    return Track(group, f"Thread {(global_id or 0) & 0xFFFFFFFF}")


class _Reader:
    def __init__(self, tables: Database, recording: Recording) -> None:
        self._rows, self._recording = tables.rows, recording
        self._text = tables.strings("STRING_IDS")
        self._module = tables.strings("ENUM_MODULE", "name")
        self._dtype = tables.strings("ENUM_HCCL_DATA_TYPE", "name")
        self._operators: dict[int, _Place] = {}
        """By the numbers of the connections that start at them."""

    def host(self) -> None:
        add, text, times = self._recording.add, self._text, {"startNs": int, "endNs": int}
        self._framework()
        for start, end, thread, link, name in self._rows(
            "CANN_API", **times, globalTid=int, connectionId=int, name=int
        ):
            label = names.host_label(text(name), Work.RUNTIME)
            add(_thread("CANN", thread), label, start, end, link)
        for start, end, thread, message in self._rows(
            "MSTX_EVENTS", **times, globalTid=int, message=int
        ):
            label = names.host_label(text(message), Work.ANNOTATION)
            add(_thread("MSTX", thread), label, start, start if end is None else end)
        for start, end, thread in self._rows("GC_RECORD", **times, globalTid=int):
            add(_thread("Python", thread), names.host_label(GARBAGE_COLLECTION), start, end)
        if not self._recording.has(Work.STEP):
            for start, end, number in self._rows("STEP_TIME", **times, id=int):
                add(Track("Python", "Steps"), names.step_label(number), start, end)

    def _framework(self) -> None:
        text, stacks, connections = self._text, defaultdict(list), defaultdict(list)
        for number, line in self._rows("PYTORCH_CALLCHAINS", id=int, stack=int):
            stacks[number].append(text(line))
        for number, connection in self._rows("CONNECTION_IDS", id=int, connectionId=int):
            connections[number].append(connection)
        columns = ("startNs", "endNs", "globalTid", "connectionId", "name", "type")
        facts = ("inputShapes", "inputDtypes", "callchainId")
        for start, end, thread, link, name, sort, shapes, dtypes, stack in self._rows(
            "PYTORCH_API", **dict.fromkeys(columns + facts, int)
        ):
            label = names.host_label(
                text(name),
                _FRAMEWORK_WORK.get(sort, Work.OPERATOR),
                shapes=names.shapes_text(text(shapes)),
                dtypes=names.listed_text(text(dtypes)),
                stack=names.listed_text(stacks.get(stack), "\n"),
            )
            track = _thread("Python", thread)
            self._recording.add(track, label, start, end)
            for connection in connections.get(link, ()) if start is not None else ():
                self._connect(connection, (track, start), label.work)

    def _connect(self, connection: int, place: _Place, work: Work) -> None:
        """Two operators share a connection if one is the other's backward pass."""
        if (other := self._operators.setdefault(connection, place)) is not place:
            flow = Flow.OTHER if work is Work.RUNTIME else Flow.BACKWARD
            self._recording.add_arrow(flow, *sorted((other, place), key=lambda one: one[1]))

    def device(self) -> None:
        text, recording = self._text, self._recording
        kernels, counters = self._kernels(), defaultdict[int, dict[str, float]](dict)
        for task, name, value in self._rows(
            "TASK_PMU_INFO", globalTaskId=int, name=int, value=float
        ):
            if value is not None and abs(value) < 1e300:
                counters[task][text(name)] = value
        columns = ("startNs", "endNs", "connectionId", "globalTaskId", "taskType", "streamId")
        for start, end, link, task, sort, stream in self._rows(
            "TASK", **dict.fromkeys(columns, int)
        ):
            name, unit, facts = kernels.get(task) or (text(sort) or "N/A", "", {})
            unit = unit or text(sort) * (task in kernels)  # Level 0 has it only here.
            flops = {"flops": counted_flops(counters[task])} if task in counters else {}
            track, label = task_style(name, unit, stream, **facts, **flops)
            self._add_task(track, label, start, end, link)
            if task in counters and start is not None:
                recording.add_metrics(label, start, counters[task])
        columns = ("startNs", "endNs", "connectionId", "opName", "groupName", "count")
        for start, end, link, name, group, count, dtype, retry in self._rows(
            "COMMUNICATION_OP", **dict.fromkeys(columns, int), dataType=int, retry=int
        ):
            size = names.byte_count(count, self._dtype(dtype))
            exchange = Exchange(group=text(group), size=size, is_repeated=bool(retry))
            style = hccl_style(text(name), f"Group {text(group)}", exchange)
            self._add_task(*style, start, end, link, {"count": count})

    def _kernels(self) -> dict[int, tuple[str, str, dict[str, Any]]]:
        text = self._text
        columns = ("globalTaskId", "name", "taskType", "opType", "inputShapes", "inputDataTypes")
        return {
            task: (
                text(name),
                text(unit),
                {
                    "type": text(sort),
                    "shapes": names.shapes_text(text(shapes)),
                    "dtypes": names.listed_text(text(dtypes)),
                },
            )
            for task, name, unit, sort, shapes, dtypes in self._rows(
                "COMPUTE_TASK_INFO", **dict.fromkeys(columns, int)
            )
        }

    def _add_task(
        self, track: Track, label: Any, start: Any, end: Any, link: Any, details: Any = None
    ) -> None:
        self._recording.add(track, label, start, end, link, details)
        if link in self._operators and label.work is not Work.OTHER and start is not None:
            self._recording.add_arrow(Flow.OPERATOR, self._operators[link], (track, start))

    def memory(self) -> None:
        text, recording = self._text, self._recording
        sizes = {"totalAllocated": int, "totalReserved": int}
        for device, component, *level in self._rows(
            "MEMORY_RECORD", deviceId=int, component=int, timestamp=int, **sizes
        ):
            add_level(recording, f"{GROUP} {device}", text(component), *level)
        for device, module, *level in self._rows(
            "NPU_MODULE_MEM", deviceId=int, moduleId=int, timestampNs=int, **sizes
        ):
            add_level(recording, f"{GROUP} {device}", self._module(module) or str(module), *level)
        for device, name, *block in self._rows(
            "OP_MEMORY", deviceId=int, name=int, allocationTime=int, releaseTime=int, size=int
        ):
            add_block(recording, Pool(f"{GROUP} {device}"), text(name), *block)
        if not len(recording.levels):  # msprof alone knows only the graph engine's.
            for device, *level in self._rows(
                "NPU_OP_MEM", deviceId=int, timestampNs=int, totalAllocate=int, totalReserve=int
            ):
                add_level(recording, f"{GROUP} {device}", "GE", *level)

    def counters(self) -> None:
        for table, (group, part, columns) in _COUNTERS.items():
            chosen = {"timestampNs": int, part: int, "type": int, "mode": int}
            for time, number, sort, mode, *values in self._rows(
                table, **chosen, **dict.fromkeys(columns, float)
            ):
                whose = [group, "" if number is None else str(number), self._text(sort or mode)]
                for column, value in zip(columns, values):
                    if time is not None and value is not None and abs(value) < 1e300:
                        series = group, " ".join(filter(None, [*whose, column]))
                        self._recording.counters.add(self._recording.series[series], time, value)

    def facts(self) -> None:
        recording = self._recording
        for (name,) in self._rows("NPU_INFO", name=str):
            recording.devices[0] = Device(name or "")
        for (rank,) in self._rows("RANK_DEVICE_MAP", rankId=int):
            recording.rank = rank if rank is not None and rank >= 0 else recording.rank
        columns = ("computing", "communication", "overlapped", "free")
        for step, *times in self._rows("StepTraceTime", step=int, **dict.fromkeys(columns, float)):
            if all(time is not None and 0 <= time < 1e15 for time in times):
                compute, communication, overlap, free = (round(t * MICROSECOND) for t in times)
                duration = compute + communication - overlap + free
                figures = ReportedStep(compute, communication, overlap, duration)
                recording.reported[step or 0] = figures
            else:
                recording.problems.count("row", "skipped for a missing or impossible time")
