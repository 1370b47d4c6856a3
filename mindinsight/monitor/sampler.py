"""Taking looks at the hardware."""

from __future__ import annotations

import os
import re
import time
from collections.abc import Callable
from typing import Any, NamedTuple

import psutil

from mindinsight.core.errors import MindInsightError
from mindinsight.model.hardware import Accelerator, Hardware
from mindinsight.monitor.ascend import Npus
from mindinsight.monitor.nvidia import Gpus

LEAST_SECONDS = 0.2
"""The system counts a core's time in hundredths of a second, so shorter spans are mostly noise."""

# Linux counts a guest's time as the user's too.
_COUNTED_TWICE = ("guest", "guest_nice")
_WAITING = ("idle", "iowait")
# Traffic on these is the machine's own, or is counted again on a real device.
_VIRTUAL_NETWORKS = re.compile(r"lo\d*$|veth|docker|br-|virbr|cni|flannel|cali")
_STACKED_DISKS = re.compile(r"loop|ram|zram|dm-|md\d")


class _Counters(NamedTuple):
    time: float
    cores: list[Any]
    disk: tuple[int, int] | None
    network: tuple[int, int] | None


class Sampler:
    """Each look covers the time since the one before, or since the sampler was made."""

    def __init__(self, folder: str | os.PathLike[str]) -> None:
        self._folder = os.fspath(folder)
        self._sources = (Gpus(), Npus())
        self._before = _counters()

    def look(self, least_seconds: float = 0) -> Hardware:
        """Waits until the span is long enough."""
        due = self._before.time + max(least_seconds, LEAST_SECONDS)
        time.sleep(max(due - time.monotonic(), 0))
        before, now = self._before, _counters()
        self._before, seconds = now, now.time - before.time
        times = tuple(map(_shares, before.cores, now.cores))
        busy = tuple(_busy(shares) for shares in times)
        memory, disk = psutil.virtual_memory(), _available(psutil.disk_usage, self._folder)
        accelerators: list[Accelerator] = []
        problems = []
        for source in self._sources:
            try:
                accelerators += source.read()
            except MindInsightError as error:
                problems.append(str(error))
        read, written = _rates(before.disk, now.disk, seconds)
        received, sent = _rates(before.network, now.network, seconds)
        return Hardware(
            time=time.time(),
            cpu_percent=round(sum(busy) / max(len(busy), 1), 1),
            core_percent=busy,
            cpu_times=times,
            memory_used=memory.used,
            memory_available=memory.available,
            memory_total=memory.total,
            disk_used=disk.used if disk else None,
            disk_total=disk.used + disk.free if disk else None,
            disk_read_rate=read,
            disk_write_rate=written,
            network_receive_rate=received,
            network_send_rate=sent,
            accelerators=tuple(accelerators),
            problems=tuple(problems),
        )


def _available(query: Callable[..., Any], *arguments: Any) -> Any:
    """Containers and sandboxes hide some of the system's counters."""
    try:
        return query(*arguments)
    except (OSError, NotImplementedError, ValueError):
        return None


def _counters() -> _Counters:
    disks = _available(psutil.disk_io_counters, True) or {}
    networks = _available(psutil.net_io_counters, True) or {}
    return _Counters(
        time.monotonic(),
        psutil.cpu_times(percpu=True),
        _totals([(d.read_bytes, d.write_bytes) for n, d in disks.items() if _is_whole_disk(n)]),
        _totals(
            [
                (n.bytes_recv, n.bytes_sent)
                for k, n in networks.items()
                if not _VIRTUAL_NETWORKS.match(k)
            ]
        ),
    )


def _is_whole_disk(name: str) -> bool:
    return not _STACKED_DISKS.match(name) and not os.path.exists(
        f"/sys/class/block/{name}/partition"
    )


def _totals(pairs: list[tuple[int, int]]) -> tuple[int, int] | None:
    return (sum(a for a, _ in pairs), sum(b for _, b in pairs)) if pairs else None


def _rates(
    before: tuple[int, int] | None, now: tuple[int, int] | None, seconds: float
) -> list[float | None]:
    if before is None or now is None:
        return [None, None]
    return [max(later - earlier, 0) / seconds for earlier, later in zip(before, now)]


def _shares(before: Any, now: Any) -> dict[str, float]:
    spent = {name: max(b - a, 0) for name, a, b in zip(now._fields, before, now)}
    total = sum(seconds for name, seconds in spent.items() if name not in _COUNTED_TWICE)
    return {
        name: round(100 * seconds / total, 1) if total else 0.0 for name, seconds in spent.items()
    }


def _busy(shares: dict[str, float]) -> float:
    working = (share for name, share in shares.items() if name not in _WAITING + _COUNTED_TWICE)
    return min(round(sum(working), 1), 100.0)
