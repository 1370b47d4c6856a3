"""The SQLite exports of Nsight Systems. Each process that used a GPU is one rank."""

from __future__ import annotations

import math
import re
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any

from mindinsight.formats.profiles import names
from mindinsight.formats.profiles.databases import Database, database
from mindinsight.formats.profiles.recording import Recording
from mindinsight.model.trace import Device, Label, Platform, Track, Work

_KERNELS, _CALLS = "CUPTI_ACTIVITY_KIND_KERNEL", "CUPTI_ACTIVITY_KIND_RUNTIME"
_GRAPHS = "CUPTI_ACTIVITY_KIND_GRAPH_TRACE"
TABLES = (_KERNELS, _CALLS, "NVTX_EVENTS", "EXPORT_META_DATA", "META_DATA_EXPORT")
"""A database with any of these is an export."""

_ID_BITS = 24
_MARK, _RANGES = 34, (59, 60, 70, 71)
_COPIES = {
    **dict(enumerate(("HtoD", "DtoH", "HtoA", "AtoH", "AtoA", "AtoD", "DtoA", "DtoD"), 1)),
    **dict(enumerate(("HtoH", "PtoP", "HtoD (unified)", "DtoH (unified)", "DtoD (unified)"), 9)),
}
_OPERATOR = re.compile(r"(.*?)(?:, (?:seq|op_id|stashed seq) = -?\d+)+(?:, sizes = (\[.*?\]\]))?.*")
_VERSIONED = re.compile(r"(?:_pt[sd][zs])?_v\d+$")
_DEVICE_COLUMNS = ("start", "end", "globalPid", "deviceId", "streamId", "correlationId")


def processes(tables: Database) -> list[int]:
    """Those that ran kernels, in the order of their devices."""
    used = {
        row
        for table in (_KERNELS, _GRAPHS)
        for row in tables.rows(table, deviceId=int, globalPid=int)
    }
    ordered = sorted((device or 0, _process(owner)) for device, owner in used)
    return list(dict.fromkeys(process for _, process in ordered))


def _process(global_id: int | None) -> int:
    return ((global_id or 0) >> _ID_BITS) % (1 << _ID_BITS)


def read_export(path: Path, rank: int | None, recording: Recording) -> None:
    """Without a rank, of all processes."""
    with recording.problems.reading(path), database(path) as tables:
        recording.rank, recording.platform = rank, Platform.CUDA
        for number, *facts in tables.rows(
            "TARGET_INFO_GPU", id=int, name=str, totalMemory=int, smCount=int
        ):
            recording.devices[number or 0] = Device(facts[0] or "", *facts[1:])
        reader = _Reader(tables, recording, None if rank is None else processes(tables)[rank])
        parts = (reader.kernels, reader.graphs, reader.copies, reader.calls, reader.ranges)
        for done, part in enumerate(parts, 1):
            part()
            recording.report(done / len(parts))
        if not recording.has(Work.KERNEL, Work.COLLECTIVE):
            recording.platform = Platform.CPU
        if not recording.has(Work.OPERATOR, Work.ANNOTATION, Work.STEP):
            recording.problems.note(
                "It has no NVTX ranges, so its kernels belong to no operator and no step. Call "
                "mindinsight.annotate_nvtx() in the script, and record with -t cuda,nvtx."
            )


class _Reader:
    def __init__(self, tables: Database, recording: Recording, process: int | None) -> None:
        self._tables, self._recording, self._process = tables, recording, process
        self._text = tables.strings("StringIds")
        self._kernel = lru_cache(None)(self._kernel_label)

    def _rows(self, table: str, *integers: str, **others: type) -> Iterator[Any]:
        """The third column says whose a row is."""
        rows = self._tables.rows(table, **dict.fromkeys(integers, int), **others)
        return (row for row in rows if self._process in (None, _process(row[2])))

    def kernels(self) -> None:
        sizes = [f"{part}{axis}" for part in ("grid", "block") for axis in "XYZ"]
        for start, end, _, device, stream, link, *facts in self._rows(
            _KERNELS, *_DEVICE_COLUMNS, "demangledName", "shortName", *sizes
        ):
            label = self._kernel(device, *facts)
            self._recording.add(_stream(device, stream), label, start, end, link)

    def _kernel_label(self, device: int, long: int, short: int, *sizes: int | None) -> Label:
        name = self._text(long) or self._text(short)
        grid, block = (tuple(size or 1 for size in part) for part in (sizes[:3], sizes[3:]))
        count = self._recording.devices.get(device, Device("")).multiprocessors
        blocks_per_sm = math.prod(grid) / count if count else None
        work = names.kernel_label(name).work
        return Label(name, work, grid=grid, block=block, blocks_per_sm=blocks_per_sm)

    def graphs(self) -> None:
        """By default a replayed CUDA graph is one row here, and its kernels have none."""
        row = None
        for row in self._rows(_GRAPHS, *_DEVICE_COLUMNS, "graphId"):
            start, end, _, device, stream, link, graph = row
            label = Label(f"CUDA graph {graph or ''}".strip(), Work.KERNEL)
            self._recording.add(_stream(device, stream), label, start, end, link)
        if row:
            self._recording.problems.note(
                "Each replay of a CUDA graph counts as one kernel. To see the kernels inside, "
                "record with --cuda-graph-trace=node."
            )

    def copies(self) -> None:
        for sort in ("Memcpy", "Memset"):
            for start, end, _, device, stream, link, size, way in self._rows(
                f"CUPTI_ACTIVITY_KIND_{sort.upper()}", *_DEVICE_COLUMNS, "bytes", "copyKind"
            ):
                label = Label(f"{sort} {_COPIES.get(way, '')}".strip(), Work.COPY)
                track = _stream(device, stream)
                self._recording.add(track, label, start, end, link, {"bytes": size})

    def calls(self) -> None:
        for start, end, thread, link, name in self._rows(
            _CALLS, "start", "end", "globalTid", "correlationId", "nameId"
        ):
            self._recording.add(_thread(thread), _call(self._text(name)), start, end, link)

    def ranges(self) -> None:
        for start, end, thread, sort, number, text in self._rows(
            "NVTX_EVENTS", "start", "end", "globalTid", "eventType", "textId", text=str
        ):
            text = text or self._text(number)
            if sort == _MARK:
                self._recording.add(_thread(thread), Label(text, Work.OTHER), start, start)
            elif sort in _RANGES:
                self._recording.add(_thread(thread), _range(text), start, end)


def _stream(device: int | None, number: int | None) -> Track:
    return Track(f"GPU {device or 0}", f"Stream {number}", device or 0, True)


def _thread(global_id: int | None) -> Track:
    return Track(f"Process {_process(global_id)}", f"Thread {(global_id or 0) % 2**_ID_BITS}")


def _call(name: str) -> Label:
    return names.host_label(_VERSIONED.sub("", name), Work.RUNTIME)


def _range(text: str) -> Label:
    """PyTorch's `emit_nvtx` puts numbers and shapes after the name, of users' own ranges too."""
    found = _OPERATOR.fullmatch(text)
    if not found:
        return names.host_label(text, Work.ANNOTATION)
    is_operator = re.match(r"[a-z]\w*::|\w+Backward\d*$", found[1])
    shapes = found[2][1:-1] if found[2] and re.search(r"\d", found[2]) else ""
    work = Work.OPERATOR if is_operator else Work.ANNOTATION
    return names.host_label(found[1], work, shapes=shapes)
