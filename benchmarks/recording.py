"""What recording costs a training, beside MindSpore's own recorders."""

from __future__ import annotations

import json
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks.report import Result


def _measure(what: str, scratch: Path) -> Any:
    """MindSpore forks its writers, so it gets a process that has started no threads of ours."""
    command = [sys.executable, "-m", "benchmarks.trainings", what, str(scratch)]
    output = subprocess.run(command, check=True, capture_output=True, text=True).stdout
    return json.loads(output.splitlines()[-1])


def collector(scratch: Path) -> Iterator[Result]:
    costs = _measure("collector", scratch)
    yield Result("A training step without a collector", "ms", costs["plain"])
    yield Result(
        "`SummaryCollector`: added to each step",
        "ms",
        costs["ours"],
        costs["theirs"],
        10,
    )


def record(scratch: Path) -> Iterator[Result]:
    times = _measure("record", scratch)
    yield Result(
        "`SummaryRecord`: a scalar from a MindSpore tensor",
        "µs",
        times["tensors"],
        times["theirs"],
        20,
    )
    yield Result(
        "`SummaryRecord`: a scalar from a float", "µs", times["floats"], times["theirs"], 20
    )
