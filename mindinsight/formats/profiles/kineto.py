"""What PyTorch's profiler adds to Chrome's format: devices, memory events and hardware counters."""

from __future__ import annotations

import re
from collections import Counter
from contextlib import suppress
from typing import Any

import msgspec

from mindinsight.formats.profiles.recording import Recording
from mindinsight.formats.times import FARTHEST
from mindinsight.model.trace import HOST, NONE, Device, Label, Pool, Work

MEMORY = "[memory]"
COUNTER_RANGE = "cuda_profiler_range"

_INSTRUCTIONS = re.compile(r"smsp__sass_thread_inst_executed_op_[dfh](add|mul|fma)_pred_on\.sum")


class _Group(msgspec.Struct):
    pg_name: str
    ranks: list[int]


def read_header(header: dict[str, Any], recording: Recording) -> None:
    distributed = header.get("distributedInfo")
    if isinstance(distributed, dict):
        recording.rank = _integer(distributed.get("rank"))
        recording.communication.world_size = _integer(distributed.get("world_size"))
        groups = distributed.get("pg_config")
        for group in groups if isinstance(groups, list) else ():
            with suppress(msgspec.ValidationError):
                known = msgspec.convert(group, _Group)
                recording.communication.groups[known.pg_name] = known.ranks
    recording.clock_base = _integer(header.get("baseTimeNanoseconds")) or 0
    devices = header.get("deviceProperties") or header.get("computeProperties")
    for one in devices if isinstance(devices, list) else ():
        if isinstance(one, dict) and (number := _integer(one.get("id"))) is not None:
            multiprocessors = _integer(one.get("numSms", one.get("multiProcessorCount")))
            memory = _integer(one.get("totalGlobalMem"))
            recording.devices[number] = Device(str(one.get("name", "")), memory, multiprocessors)


def add_counters(recording: Recording, kernel: str, time: int, args: dict[str, Any]) -> None:
    """A fused multiply-add is two operations."""
    values = {k: v for k, v in args.items() if type(v) in (int, float) and abs(v) < 1e300}
    counts = [(found[1], values[key]) for key in values if (found := _INSTRUCTIONS.fullmatch(key))]
    flops = {"FLOPs": sum(n * (2 if sort == "fma" else 1) for sort, n in counts)} if counts else {}
    recording.add_metrics(Label(kernel, Work.KERNEL), time, {**flops, **values})


class MemoryEvents:
    """Before PyTorch 1.10 they have neither addresses nor totals."""

    def __init__(self, recording: Recording) -> None:
        self._recording = recording
        self._untotalled: list[tuple[int, int, int]] = []

    def add(self, time: int, style: int, args: dict[str, Any]) -> None:
        recording, size = self._recording, _integer(args.get("Bytes"))
        if size is None:
            recording.problems.count("memory event", "skipped for lack of a size")
            return
        device = f"GPU {args.get('Device Id', 0)}" if args.get("Device Type") else HOST
        pool, address = recording.pools[Pool(device)], _integer(args.get("Addr"))
        recording.changes.add(pool, time, size, abs(size) if address is None else address, style)
        allocated = _integer(args.get("Total Allocated"))
        if allocated is None:
            self._untotalled.append((time, pool, size))
        else:
            reserved = _integer(args.get("Total Reserved")) or NONE
            recording.levels.add(pool, time, allocated, reserved)

    def finish(self) -> None:
        levels, least = Counter[int](), Counter[int]()
        rows = []
        for time, pool, size in sorted(self._untotalled, key=lambda change: change[0]):
            levels[pool] += size
            least[pool] = min(least[pool], levels[pool])
            rows.append((pool, time, levels[pool]))
        for pool, time, level in rows:
            self._recording.levels.add(pool, time, min(level - least[pool], FARTHEST), NONE)
        if rows:
            self._recording.problems.note(
                "Its memory events have no totals and no addresses. Memory is counted from its "
                "lowest point, and a release is paired with the latest allocation of its size."
            )


def _integer(value: Any) -> int | None:
    return value if type(value) is int and abs(value) < FARTHEST else None
