"""What recording costs a training, beside MindSpore's own recorders."""

from __future__ import annotations

import json
import statistics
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
    rounds = _measure("collector", scratch)
    ours, theirs = (
        statistics.median(r[name] - r["none"] for r in rounds) for name in ("ours", "theirs")
    )
    yield Result(
        "A training step without a collector", "ms", statistics.median(r["none"] for r in rounds)
    )
    yield Result("`SummaryCollector`: added to each step", "ms", ours, theirs, 10)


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
