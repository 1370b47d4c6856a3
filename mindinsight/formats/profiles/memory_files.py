"""Files that are only about memory: PyTorch's snapshots and timelines, and MindSpore's."""

from collections import Counter, defaultdict
from collections.abc import Callable
from operator import length_hint
from pathlib import Path
from typing import Annotated, Any, Optional

import msgspec

from mindinsight.core.errors import FormatError
from mindinsight.formats.plain_pickle import read_plain
from mindinsight.formats.profiles.ascend_text import add_block
from mindinsight.formats.profiles.recording import Recording
from mindinsight.formats.text_files import document
from mindinsight.formats.text_tables import Row, each_row
from mindinsight.formats.times import FARTHEST, MICROSECOND
from mindinsight.model.trace import HOST, NONE, Label, Platform, Pool, Work

_Size = Annotated[int, msgspec.Meta(gt=-(2**52), lt=2**52)]
_Time = Annotated[int, msgspec.Meta(gt=-FARTHEST, lt=FARTHEST)]
_Gibibytes = Annotated[float, msgspec.Meta(ge=0, lt=2**22)]

_MOST_FRAMES = 1000
_CATEGORIES = (
    "Parameters",
    "Optimizer state",
    "Inputs",
    "Temporaries",
    "Activations",
    "Gradients",
    "Autograd",
)
_GROWTH = {"alloc": (1, 0), "free_completed": (-1, 0), "free": (-1, 0)}
_GROWTH |= {f"segment_{way}": (0, 1) for way in ("alloc", "map")}
_GROWTH |= {f"segment_{way}": (0, -1) for way in ("free", "unmap")}


class _Frame(msgspec.Struct, frozen=True):
    filename: str = ""
    line: int = 0
    name: str = ""


_Frames = Any
"""A list of them, as it was pickled. Many entries share one, so it is looked into only once."""


class _Block(msgspec.Struct):
    size: _Size
    state: str
    address: Optional[int] = None
    requested_size: Optional[_Size] = None
    frames: _Frames = ()


class _Segment(msgspec.Struct):
    total_size: _Size
    blocks: list[_Block]
    address: int = 0
    device: int = 0


class _Action(msgspec.Struct):
    action: str
    size: _Size = 0
    addr: int = 0
    time_us: Optional[_Size] = None
    frames: _Frames = ()


class _Snapshot(msgspec.Struct):
    segments: list[_Segment]
    device_traces: list[list[_Action]] = []


class _SegmentOutline(msgspec.Struct):
    blocks: Any


class _Outline(msgspec.Struct):
    segments: list[_SegmentOutline]
    device_traces: list[Any] = []


def read_snapshot(path: Path, recording: Recording) -> None:
    """It has the allocator's last state, and the last of the actions that led there."""
    with recording.problems.reading(path):
        snapshot, segments = _snapshot(path), defaultdict(list)
        recording.platform, traces = Platform.CUDA, dict(enumerate(snapshot.device_traces))
        for segment in snapshot.segments:
            segments[segment.device].append(segment)
        for device in sorted({*traces, *segments}):
            if segments[device] or traces.get(device):
                _replay(f"GPU {device}", segments[device], traces.get(device, []), recording)


def _snapshot(path: Path) -> _Snapshot:
    """A pickle can name one list again and again, and so stand for far more than it holds."""
    data = read_plain(path)
    data = {"segments": data} if isinstance(data, list) else data
    outline = msgspec.convert(data, _Outline)
    lists = [*outline.device_traces, *(segment.blocks for segment in outline.segments)]
    if sum(map(length_hint, lists)) > path.stat().st_size:
        raise FormatError("it repeats its entries more often than it has bytes")
    return msgspec.convert(data, _Snapshot)


def _replay(
    device: str, segments: list[_Segment], trace: list[_Action], recording: Recording
) -> None:
    """Backwards from the last state, since the trace may have lost its beginning."""
    is_timed = bool(trace) and all(action.time_us for action in trace)
    pool = recording.pools[Pool(device, is_ordered=not is_timed)]
    alive = {address: (FARTHEST, size, frames) for address, size, frames in _in_use(segments)}
    allocated = sum(size for _, size, _ in alive.values())
    reserved = sum(segment.total_size for segment in segments)
    levels, time, add = [], 1, _block_adder(recording, pool)
    for place, action in reversed(list(enumerate(trace, 1))):
        time = (action.time_us or 0) * MICROSECOND if is_timed else place
        to_allocated, to_reserved = _GROWTH.get(action.action, (0, 0))
        if action.action == "oom":
            recording.problems.note(f"{device} ran out of memory asking for {action.size:,} bytes.")
        if to_allocated or to_reserved:
            levels.append((time, allocated, reserved))
        if to_allocated < 0:
            alive[action.addr] = time, action.size, ()
        elif to_allocated and action.addr in alive:
            end, action.size, _ = alive.pop(action.addr)
            add(time, end, action.size, action.frames)
        elif to_allocated:
            recording.problems.count("allocation", "neither released nor there at the end")
            continue
        allocated -= to_allocated * action.size
        reserved -= to_reserved * action.size
    for end, size, frames in alive.values():
        add(-FARTHEST, end, size, frames)
    for level in reversed([*levels, (time - 1, allocated, reserved)]):
        recording.levels.add(pool, *level)


def _block_adder(recording: Recording, pool: int) -> Callable[[int, int, int, _Frames], None]:
    labels: dict[int, int] = {}

    def add(start: int, end: int, size: int, frames: _Frames) -> None:
        if id(frames) not in labels:
            stack = msgspec.convert(frames, tuple[_Frame, ...])
            labels[id(frames)] = recording.labels[_allocator(stack[:_MOST_FRAMES])]
        recording.blocks.add(pool, start, end, size, labels[id(frames)])

    return add


def _in_use(segments: list[_Segment]) -> list[tuple[int, int, _Frames]]:
    """The trace counts the bytes that were asked for, so these do too."""
    used = []
    for segment in segments:
        address = segment.address
        for block in segment.blocks:
            address = address if block.address is None else block.address
            if block.state.startswith("active"):
                used.append((address, block.requested_size or block.size, block.frames))
            address += block.size
    return used


def _allocator(frames: tuple[_Frame, ...]) -> Label:
    """Named after the innermost line of Python that is not PyTorch's own."""
    python = [frame for frame in frames if frame.filename.endswith(".py")] or list(frames)
    lines = [f"{frame.filename}({frame.line}): {frame.name}" for frame in python]
    own = next((line for line in lines if "/torch/" not in line), lines[0] if lines else "")
    return Label(own.rpartition("/")[2], Work.OPERATOR, stack="\n".join(lines))


def read_timeline(path: Path, recording: Recording) -> None:
    """`export_memory_timeline`'s raw rows: time, action, bytes, category. -1 is before it all."""
    with recording.problems.reading(path):
        rows = document(path, list[tuple[_Time, int, _Size, int]])
        start = min((time for time, *_ in rows if time >= 0), default=1) - 1
        levels, last = Counter[str](), dict[tuple[str, int], int]()
        for time, _, size, category in rows:
            for name in (
                "",
                _CATEGORIES[category] if 0 <= category < len(_CATEGORIES) else "Other",
            ):
                levels[name] += size
                last[name, max(time, start)] = levels[name]
        for (name, time), level in last.items():
            recording.levels.add(recording.pools[Pool("Device", name)], time, level, NONE)


def read_host_levels(path: Path, recording: Recording) -> None:
    """MindSpore's pool on the CPU."""

    def take(row: Row) -> None:
        sizes = [row.integer(f"Total {one}(Byte)") or 0 for one in ("Allocated", "Reserved")]
        time = row.time(1, "Timestamp(ns)")
        recording.levels.add(recording.pools[Pool(HOST)], time, *sizes)

    each_row(path, recording.problems, ["Timestamp(ns)"], take)


class _Tensor(msgspec.Struct, frozen=True):
    tensor_name: str
    size: _Gibibytes


class _Plan(msgspec.Struct):
    lines: list[_Gibibytes]
    breakdowns: list[list[_Tensor]] = []


def read_plans(path: Path, recording: Recording) -> None:
    """The memory of MindSpore 1.x's graphs, and the tensors alive, at each node. Sizes are GiB."""
    with recording.problems.reading(path):
        for graph, plan in document(path, dict[str, _Plan]).items():
            pool = Pool(f"Graph {graph}", is_ordered=True)
            for node, level in enumerate(plan.lines):
                recording.levels.add(recording.pools[pool], node, round(level * 2**30), NONE)
            lives: dict[_Tensor, tuple[int, int]] = {}
            for node, tensors in enumerate(plan.breakdowns):
                for tensor in tensors:
                    lives[tensor] = lives.get(tensor, (node, node))[0], node + 1
            for tensor, life in lives.items():
                add_block(recording, pool, tensor.tensor_name, *life, round(tensor.size * 2**30))
