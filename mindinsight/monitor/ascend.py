"""Ascend's NPUs, through the table that `npu-smi info` prints.

A chip takes two lines of three cells:

    | NPU  Name   | Health | Power(W)   Temp(C)           Hugepages-Usage(page) |
    | Chip Device | Bus-Id | AICore(%)  Memory-Usage(MB)  HBM-Usage(MB)         |

`Device` is `Phy-ID` on some models and absent on others, and only some have HBM.
"""

from __future__ import annotations

import re
import shutil
import subprocess

from mindinsight.core.errors import MindInsightError, reason
from mindinsight.core.text import decoded
from mindinsight.model.hardware import Accelerator

_MOST_SECONDS = 10
_USAGE = re.compile(r"(\d+)\s*/\s*(\d+)")


class Npus:
    def __init__(self) -> None:
        self._command = shutil.which("npu-smi")

    def read(self) -> list[Accelerator]:
        if not self._command:
            return []
        try:
            done = subprocess.run(
                [self._command, "info"],
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=_MOST_SECONDS,
                check=False,
            )
        except subprocess.TimeoutExpired:
            raise MindInsightError(f"npu-smi gave no answer within {_MOST_SECONDS} s.") from None
        except OSError as error:
            raise MindInsightError(f"npu-smi cannot be run: {reason(error)}.") from None
        chips = chips_in(decoded(done.stdout))
        if not chips:
            said = " ".join(decoded(done.stderr + done.stdout).split())[:200]
            raise MindInsightError(f"npu-smi lists no chip. It said: {said or 'nothing'}")
        return chips


def chips_in(table: str) -> list[Accelerator]:
    chips_part = re.split(r"Process id", table, maxsplit=1, flags=re.IGNORECASE)[0]
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in chips_part.splitlines()]
    rows = [row for row in rows if len(row) == 3 and re.match(r"\d{1,9}\b", row[0]) and row[2]]
    return [_chip(upper, lower) for upper, lower in zip(rows[::2], rows[1::2])]


def _chip(upper: list[str], lower: list[str]) -> Accelerator:
    card, *name = upper[0].split()
    device = lower[0].split()[1:]
    power, temperature, *_ = [*upper[2].split(), ""]
    # HBM comes last. A model that has it reports 0 / 0 for the other memory.
    usages = [(int(used) << 20, int(total) << 20) for used, total in _USAGE.findall(lower[2])]
    used, total = next((usage for usage in reversed(usages) if usage[1]), (None, None))
    return Accelerator(
        kind="npu",
        index=int(device[0] if device and device[0].isdecimal() else card),
        name=" ".join(name),
        utilization_percent=_number(lower[2].split()[0]),
        memory_used=used,
        memory_total=total,
        power_watts=_number(power),
        temperature_celsius=_number(temperature),
        health=upper[1],
    )


def _number(text: str) -> float | None:
    """What a chip does not report is `NA` or `-`."""
    return float(text) if re.fullmatch(r"-?\d+(\.\d+)?", text) else None
