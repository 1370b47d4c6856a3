"""Reading a million points from Python. Each figure is a whole process, imports included."""

from __future__ import annotations

import statistics
import subprocess
import sys
import time
from collections.abc import Iterator
from pathlib import Path

from benchmarks import data
from benchmarks.report import Result

_OURS = """
import sys, mindinsight as mi
run = mi.open(sys.argv[1], sys.argv[2]).runs["."]
assert sum(len(run.scalars(tag).value) for tag in run.tags()) == 1_000_000
"""
_PEER = """
import sys, numpy as np
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator
run = EventAccumulator(sys.argv[1], size_guidance={"scalars": 0}).Reload()
series = map(run.Scalars, run.Tags()["scalars"])
arrays = [np.array([(e.step, e.wall_time, e.value) for e in events]) for events in series]
assert sum(map(len, arrays)) == 1_000_000
"""


def _seconds(*arguments: object) -> float:
    began = time.perf_counter()
    subprocess.run([sys.executable, *map(str, arguments)], check=True)
    return time.perf_counter() - began


def python_reading(scratch: Path) -> Iterator[Result]:
    run = data.warm(data.scalars("tensorboard", 10, 10, 100_000)) / "run0"
    peer = _seconds("-c", _PEER, run)
    export = ("-m", "mindinsight", "export", run, "-o", scratch / "out.parquet", "--workspace")
    for number, (work, arguments) in enumerate(
        {"`open()` to arrays": ("-c", _OURS, run), "`export` to Parquet": export}.items()
    ):
        times = [_seconds(*arguments, scratch / f"empty-{number}-{repeat}") for repeat in range(5)]
        yield Result(f"{work}, 1 million points", "s", statistics.median(times), peer, 20)
