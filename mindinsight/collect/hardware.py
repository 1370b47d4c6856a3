"""The hardware's load as scalars, recorded at a training's own steps."""

from __future__ import annotations

import logging
import time
from pathlib import Path

import psutil

from mindinsight.core.errors import reason
from mindinsight.model.hardware import Hardware
from mindinsight.monitor.sampler import Sampler

_log = logging.getLogger("mindinsight")

_INTERVAL_SECONDS = 1.0
# Where a look is slow, as with npu-smi, it may take this share of that thread's time.
_MOST_SHARE = 0.1


class HardwareLog:
    """Used by the thread that encodes, so that the training never waits for a device."""

    def __init__(self, folder: Path) -> None:
        self._sampler = Sampler(folder)
        self._due = time.monotonic() + _INTERVAL_SECONDS / 4
        self._step: int | None = None
        self._reported: set[str] = set()

    def scalars(self, step: int) -> dict[tuple[str, str], float]:
        """Values for a step, if it is time. No step gets two."""
        began = time.monotonic()
        if began < self._due or (self._step is not None and step <= self._step):
            return {}
        try:
            look = self._sampler.look()
            values, problems = _values(look), look.problems
        except Exception as error:  # noqa: BLE001 - recording must never end a training
            values, problems = {}, (reason(error),)
        for problem in set(problems) - self._reported:
            self._reported.add(problem)
            _log.warning("MindInsight cannot record all of the hardware: %s", problem)
        self._step = step
        self._due = began + max(_INTERVAL_SECONDS, (time.monotonic() - began) / _MOST_SHARE)
        return {("scalar", f"hardware/{name}"): value for name, value in values.items()}


def _values(look: Hardware) -> dict[str, float]:
    figures: list[tuple[str, float | None, float]] = [
        ("cpu_percent", look.cpu_percent, 1),
        ("busiest_core_percent", max(look.core_percent, default=None), 1),
        ("memory_used_gb", look.memory_total - look.memory_available, 1e9),
        ("process_memory_gb", psutil.Process().memory_info().rss, 1e9),
        ("disk_read_mb_per_s", look.disk_read_rate, 1e6),
        ("disk_write_mb_per_s", look.disk_write_rate, 1e6),
        ("network_receive_mb_per_s", look.network_receive_rate, 1e6),
        ("network_send_mb_per_s", look.network_send_rate, 1e6),
    ]
    for device in look.accelerators:
        figures += [
            (f"{device.id}/utilization_percent", device.utilization_percent, 1),
            (f"{device.id}/memory_used_gb", device.memory_used, 1e9),
            (f"{device.id}/power_w", device.power_watts, 1),
            (f"{device.id}/temperature_c", device.temperature_celsius, 1),
        ]
    return {name: value / unit for name, value, unit in figures if value is not None}
