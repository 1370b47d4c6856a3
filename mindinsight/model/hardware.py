"""One look at a machine's hardware. Sizes are in bytes, and rates in bytes a second."""

from __future__ import annotations

from dataclasses import dataclass


@dataclass(frozen=True)
class Accelerator:
    """A GPU or an NPU. What the device does not report is None."""

    kind: str
    """`gpu` or `npu`."""
    index: int
    name: str
    utilization_percent: float | None
    memory_used: int | None
    memory_total: int | None
    power_watts: float | None
    temperature_celsius: float | None
    health: str | None = None

    @property
    def id(self) -> str:
        return f"{self.kind}{self.index}"


@dataclass(frozen=True)
class Hardware:
    """Percentages and rates are means over the time since the look before.

    `cpu_times` has, for each core, the percentage of its time in each of psutil's states. The
    disk's space is that of the file system that holds the runs.
    """

    time: float
    cpu_percent: float
    core_percent: tuple[float, ...]
    cpu_times: tuple[dict[str, float], ...]
    memory_used: int
    memory_available: int
    memory_total: int
    disk_used: int | None
    disk_total: int | None
    disk_read_rate: float | None
    disk_write_rate: float | None
    network_receive_rate: float | None
    network_send_rate: float | None
    accelerators: tuple[Accelerator, ...]
    problems: tuple[str, ...]
    """Why a device that seems to be there could not be read."""
