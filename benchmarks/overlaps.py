"""Steps that repeat or overlap, beside as many points in as many files whose steps only rise.

Each figure is from a process of its own, which opens the folder and asks for one chart through the
server's route: cold with an empty cache, and warm with the cache that this left.
"""

from __future__ import annotations

import json
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from benchmarks import data
from benchmarks.report import Result

_POINTS = 10_000_000
_FIRST_STEP = 1 << 28
"""All steps then take five bytes, which `data.records` needs to keep them in their order."""
_SECONDS_PER_POINT = 0.1
_COLD_ROUNDS, _WARM_ROUNDS, _CHARTS = 3, 7, 7

Steps = NDArray[np.int64]


class _Case(NamedTuple):
    name: str
    files: Sequence[Steps]


def _launches(count: int, points: int, overlap: float) -> list[Steps]:
    size = points // count
    return [round(number * size * (1 - overlap)) + np.arange(size) for number in range(count)]


def _cases() -> Iterator[_Case]:
    steps = np.arange(_POINTS)
    yield _Case("10 million points, 50 resumes", _launches(51, _POINTS, 0.1))
    yield _Case("10 million points, one repeated step", [steps - (steps >= _POINTS // 2)])
    yield _Case("10 million points, four at each step", [steps // 4])
    yield _Case("10 million points in 50 epochs", [steps % (_POINTS // 50)])
    yield _Case(
        "10 million points, going back 50 times", [np.concatenate(_launches(51, _POINTS, 0.1))]
    )
    yield _Case("2,000 overlapping files of 500 points", _launches(2000, 1_000_000, 0.5))
    yield _Case("2,000 overlapping files of 5,000 points", _launches(2000, _POINTS, 0.5))


def _write(folder: Path, files: Sequence[Steps]) -> None:
    folder.mkdir()
    random, written = np.random.default_rng(0), 0
    for steps in files:
        began = data.EPOCH + round(written * _SECONDS_PER_POINT)
        with open(folder / f"events.out.tfevents.{began}.host", "wb") as file:
            for part in np.array_split(steps, -(-len(steps) // 100_000)):
                times = data.EPOCH + (written + np.arange(len(part))) * _SECONDS_PER_POINT
                values = random.random((len(part), 1))
                file.write(data.records("tensorboard", ["loss"], part + _FIRST_STEP, values, times))
                written += len(part)


def _measure(folder: Path, workspace: Path) -> dict[str, float]:
    """The best of some processes. Warm ones are so short that they need more to be steady."""
    command = [sys.executable, "-m", __spec__.name, str(folder), str(workspace)]
    cold = []
    for _ in range(_COLD_ROUNDS):
        shutil.rmtree(workspace, ignore_errors=True)
        cold.append(json.loads(subprocess.check_output(command)))
    warm = [json.loads(subprocess.check_output(command)) for _ in range(_WARM_ROUNDS)]
    return {
        "cold, s": min(figures["first"] for figures in cold),
        "warm, s": min(figures["first"] for figures in warm),
        "each further chart, s": min(figures["further"] for figures in warm),
        "peak memory when cold, MB": min(figures["peak"] for figures in cold),
        "peak memory when warm, MB": min(figures["peak"] for figures in warm),
    }


def overlaps(scratch: Path) -> Iterator[Result]:
    for name, files in _cases():
        plain = np.split(np.arange(sum(map(len, files))), np.cumsum(list(map(len, files)))[:-1])
        measured = []
        for steps in (files, plain):
            _write(scratch / "run", steps)
            measured.append(_measure(scratch / "run", scratch / "workspace"))
            shutil.rmtree(scratch / "run")
        ours, peer = measured
        for figure, value in ours.items():
            what, _, unit = figure.rpartition(", ")
            yield Result(f"{name}: {what}", unit, value, peer[figure], least_ratio=0.5)


def _open_and_chart(folder: str, workspace: str) -> dict[str, float]:
    from mindinsight.core.settings import ServerSettings
    from mindinsight.server.app import create_app
    from mindinsight.store.store import unloaded_store

    began = time.perf_counter()
    store = unloaded_store(folder, workspace)
    store.load()
    loading = time.perf_counter() - began
    client, charts = create_app(store, ServerSettings(folder, workspace)).test_client(), []
    for _ in range(_CHARTS):
        began = time.perf_counter()
        answer = client.post("/api/scalars/chart", json={"runs": ["."], "tags": ["loss"]})
        charts.append(time.perf_counter() - began)
    assert list(store.runs) == ["."]
    assert answer.status_code == 200
    with open("/proc/self/status") as status:  # `getrusage` would start from the parent's peak.
        peak_kib = next(int(line.split()[1]) for line in status if line.startswith("VmHWM"))
    return {"first": loading + charts[0], "further": min(charts[1:]), "peak": peak_kib * 1024 / 1e6}


if __name__ == "__main__":
    print(json.dumps(_open_and_chart(*sys.argv[1:])))
