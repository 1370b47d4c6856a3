"""`mindinsight hardware`"""

from __future__ import annotations

import click

from mindinsight.cli import options
from mindinsight.cli.output import figure, print_json, print_table, warn
from mindinsight.model.hardware import Accelerator
from mindinsight.monitor.sampler import Sampler

_SECONDS = 1


@click.command("hardware")
@options.as_json
def command(as_json: bool) -> None:
    """Show this machine's load over one second: CPU, memory, disk, network, GPUs and NPUs.

    Example: mindinsight hardware --json
    """
    look = Sampler(".").look(_SECONDS)
    if as_json:
        print_json(look)
        return
    cores = " ".join(f"{share:.0f}" for share in look.core_percent)
    disk = f"read {_rate(look.disk_read_rate)}, write {_rate(look.disk_write_rate)}"
    network = f"receive {_rate(look.network_receive_rate)}, send {_rate(look.network_send_rate)}"
    rows = [
        ["cpu", f"{look.cpu_percent:.0f} %; by core: {cores}"],
        ["memory", _share(look.memory_total - look.memory_available, look.memory_total)],
        ["disk", f"{_share(look.disk_used, look.disk_total)}; {disk}"],
        ["network", network],
        *([device.id, _described(device)] for device in look.accelerators),
    ]
    print_table(["part", "load"], rows, left=2)
    for problem in look.problems:
        warn(problem)


def _described(device: Accelerator) -> str:
    parts = (
        f"{device.name}: {figure(device.utilization_percent, '.0f')} %",
        _share(device.memory_used, device.memory_total),
        f"{figure(device.power_watts, '.0f')} W",
        f"{figure(device.temperature_celsius, '.0f')} °C",
        device.health,
    )
    return ", ".join(filter(None, parts))


def _share(used: int | None, total: int | None) -> str:
    return "–" if used is None or not total else f"{used / 1e9:.1f} of {total / 1e9:.1f} GB"


def _rate(value: float | None) -> str:
    return "–" if value is None else f"{value / 1e6:.2f} MB/s"
