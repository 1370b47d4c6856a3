"""The route of MindInsight 0.6's hardware monitor."""

from __future__ import annotations

from typing import Any

from mindinsight.model.hardware import Accelerator
from mindinsight.monitor.history import Monitor

# The driver's numbers for what npu-smi prints.
_HEALTH = {"OK": 0, "Warning": 1, "Alarm": 2, "Critical": 3}
_UNKNOWN_HEALTH = 0xFFFFFFFF
# An idle chip keeps some of its memory for the driver.
_IDLE_SHARE = 0.12


def sysmetric(monitor: Monitor) -> dict[str, Any]:
    """The cores' time by state, the memory, and the NPUs."""
    look = monitor.current()
    cores = look.cpu_times
    overall = {name: round(sum(c[name] for c in cores) / len(cores), 1) for name in cores[0]}
    others = max(look.memory_total - look.memory_available - look.memory_used, 0)
    return {
        "cpu": {"overall": overall, "percpu": cores},
        "memory": {
            "virtual": {
                "available": look.memory_available,
                "used": look.memory_used,
                "others": others,
            }
        },
        "npu": [_npu(device) for device in look.accelerators if device.kind == "npu"],
    }


def _npu(chip: Accelerator) -> dict[str, Any]:
    used, total = chip.memory_used or 0, chip.memory_total or 0
    is_read = None not in (chip.utilization_percent, chip.memory_total, chip.temperature_celsius)
    is_idle = not chip.utilization_percent and used <= _IDLE_SHARE * total
    return {
        "chip_name": chip.name,
        "device_id": chip.index,
        "available": is_read and chip.health == "OK" and is_idle,
        "health": _HEALTH.get(chip.health or "", _UNKNOWN_HEALTH),
        "ip_address": None,
        "aicore_rate": chip.utilization_percent,
        "hbm_info": {"memory_size": total >> 20, "memory_usage": used >> 20},
        "power": chip.power_watts,
        "temperature": chip.temperature_celsius,
        "success": is_read,
    }
