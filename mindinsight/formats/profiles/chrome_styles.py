"""What an event of a Chrome trace is, by the habits of the profiler that wrote it."""

from __future__ import annotations

import math
import re
from typing import Any, NamedTuple

from mindinsight.formats.profiles import names
from mindinsight.formats.profiles.ascend_tasks import STEP_TRACE, hccl_style, task_style
from mindinsight.formats.profiles.recording import Style
from mindinsight.model.communication import Exchange
from mindinsight.model.trace import Label, Platform, Track, Work

_HOST_WORK = {
    "user_annotation": Work.ANNOTATION,
    "python_function": Work.PYTHON,
    "python": Work.PYTHON,
    "gc": Work.GARBAGE,
    "enqueue": Work.RUNTIME,
    "dequeue": Work.RUNTIME,
    "overhead": Work.OTHER,
}
_COPIES = ("memcpy", "memset", "gpu_memcpy", "gpu_memset")
_BESIDE_STREAMS = {
    "gpu_user_annotation": ("Annotations", Work.SCOPE),
    "cuda_sync": ("Synchronisation", Work.OTHER),
    "cuda_profiler_range": ("Counter ranges", Work.OTHER),
}
# Each is worked out here from the events themselves, or only frames the recording.
_DERIVED = re.compile(r"Overlap Analysis|Scope Layer|Traces|Spans")
_DERIVED_THREADS = ("Steps", "Scope Name", "100000", "100001")
_DEVICE_PROCESS = re.compile(r"/device:[GT]PU:(\d+)")
_MINDSPORE_AI_CPU, _MINDSPORE_COMMUNICATION, _MINDSPORE_HOST = "9000", "10000", "11000"


class Sort(NamedTuple):
    """What many events share. `process` and `thread` are the names given to `pid` and `tid`."""

    pid: str
    tid: str
    process: str
    thread: str
    category: str
    name: str
    args: dict[str, Any]


def platform_of(sort: Sort) -> Platform | None:
    if sort.process == "Ascend Hardware":
        return Platform.ASCEND
    if sort.category.startswith(("mtia", "xpu")):
        return Platform.MTIA if sort.category.startswith("mtia") else Platform.OTHER
    if sort.category in ("runtime", "cuda_runtime", "cuda_driver"):
        return Platform.ROCM if sort.name.startswith("hip") else Platform.CUDA
    return None


def style_of(sort: Sort) -> Style | None:
    """For PyTorch's and Ascend's traces, and any other."""
    if _DERIVED.fullmatch(sort.process or sort.pid) or sort.category == "trace":
        return None
    if sort.process in ("Ascend Hardware", "Step Trace", "HCCL", "Communication"):
        return _ascend(sort)
    return _device(sort) or _host(sort)


def mindspore_style(sort: Sort, is_ascend: bool) -> Style | None:
    """For the timelines that MindSpore wrote up to 2.2, whose events have no category."""
    if sort.tid in _DERIVED_THREADS:
        return None
    name = _text(sort.args.get("fullname")) or sort.name
    if sort.tid.endswith("Ops") or sort.pid == _MINDSPORE_HOST or sort.args.get("type") == "cpu":
        return Style(Track("Host", sort.tid), names.host_label(name))
    stream = Track("NPU" if is_ascend else "GPU", f"Stream {sort.tid}", 0, True, sort.pid)
    if sort.pid == _MINDSPORE_COMMUNICATION:
        return Style(stream, Label(name, Work.COLLECTIVE))
    if sort.pid == _MINDSPORE_AI_CPU:
        label = names.kernel_label(name, type=name, unit=names.AI_CPU)
        return Style(Track("NPU", names.AI_CPU, 0), label)
    return Style(stream, names.kernel_label(name, unit="AI Core" * is_ascend))


def _ascend(sort: Sort) -> Style | None:
    if sort.category in ("iteration time", "fp_bp time"):
        work = Work.STEP if sort.category == "iteration time" else Work.PASSES
        return Style(STEP_TRACE, Label(sort.name, work))
    if sort.process in ("HCCL", "Communication"):
        size = names.byte_count(_number(sort.args.get("count")), _text(sort.args.get("data_type")))
        return hccl_style(sort.name, sort.thread or sort.tid, Exchange(size=size))
    if sort.process == "Step Trace" or sort.thread.startswith("Step Trace"):
        return None
    return task_style(sort.name, _text(sort.args.get("Task Type")), sort.tid)


def _device(sort: Sort) -> Style | None:
    category, named = sort.category, _DEVICE_PROCESS.search(sort.process)
    if category in _COPIES or (category == "mtia_ccp_events" and sort.name.startswith("dma")):
        label = Label(sort.name, Work.COPY)
    elif category in _BESIDE_STREAMS:
        label = Label(sort.name, _BESIDE_STREAMS[category][1])
    elif category in ("kernel", "mtia_ccp_events") or (named and "Stream" in sort.thread):
        label = _kernel(sort)
    elif named:
        label = Label(sort.name, Work.SCOPE)
    else:
        return None
    device = int((named[1] if named else "".join(re.findall("[0-9]", sort.pid)))[:9] or 0)
    group = f"{'Device' if category == 'mtia_ccp_events' else 'GPU'} {device}"
    if category in _BESIDE_STREAMS:
        return Style(Track(group, _BESIDE_STREAMS[category][0], device), label)
    name = sort.thread if named else f"Stream {sort.tid.removeprefix('stream ')}"
    return Style(Track(group, name, device, label.work is not Work.SCOPE), label)


def _kernel(sort: Sort) -> Label:
    occupancy = _number(sort.args.get("est. achieved occupancy %"))
    label = names.kernel_label(sort.name)
    return Label(
        sort.name,
        label.work,
        grid=_sizes(sort.args.get("grid")),
        block=_sizes(sort.args.get("block")),
        blocks_per_sm=_number(sort.args.get("blocks per SM")),
        occupancy=None if occupancy is None else occupancy / 100,
        exchange=_exchange(sort.args) if label.work is Work.COLLECTIVE else None,
    )


def _exchange(args: dict[str, Any]) -> Exchange:
    """Of a kernel of NCCL. Its size is the larger of what goes in and what comes out."""
    elements = max(_number(args.get(f"{way} msg nelems")) or 0 for way in ("In", "Out"))
    peers = (_number(args.get(f"{way} Rank")) for way in ("Dst", "Src"))
    return Exchange(
        _text(args.get("Collective name")),
        _text(args.get("Process Group Name")),
        _text(args.get("Process Group Ranks")),
        names.byte_count(elements, _text(args.get("dtype"))),
        next((int(peer) for peer in peers if peer is not None), None),
    )


def _host(sort: Sort) -> Style:
    args, work = sort.args, _HOST_WORK.get(sort.category, Work.OPERATOR)
    if sort.category.endswith(("runtime", "driver")) or sort.process in ("CANN", "MindSpore"):
        work = Work.RUNTIME
    if sort.process == "MindSpore" and names.STEP.fullmatch(sort.name):
        work = Work.STEP
    label = names.host_label(
        sort.name,
        work,
        shapes=names.shapes_text(args.get("Input Dims") or args.get("Input dims")),
        dtypes=names.listed_text(args.get("Input type")),
        stack=names.listed_text(args.get("Call stack"), "\n"),
        flops=_number(args.get("flops")),
    )
    group, name = sort.process or f"Process {sort.pid}", sort.thread or f"Thread {sort.tid}"
    return Style(Track(group, name, key=f"{sort.pid} {sort.tid}"), label)


def _text(value: Any) -> str:
    return value if isinstance(value, str) else ""


def _number(value: Any) -> float | None:
    is_number = type(value) in (int, float) and abs(value) < 1e30 and math.isfinite(value)
    return float(value) if is_number and value >= 0 else None


def _sizes(value: Any) -> tuple[int, ...]:
    return tuple(size for size in value if type(size) is int) if isinstance(value, list) else ()
