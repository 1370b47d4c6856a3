"""The doctor over ten million points, each of which some rule reads. The peer is indexing them."""

from __future__ import annotations

import shutil
import statistics
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks import data
from benchmarks.report import Result
from mindinsight.doctor.choices import Choices
from mindinsight.doctor.doctor import Doctor
from mindinsight.doctor.watching import Watch
from mindinsight.store.store import unloaded_store

_TAGS = ("train/loss", "valid/loss", "optim/lr_0", "throughput", "gpu/memory")
_FILE = data.FILE_NAMES["tensorboard"]
_RUNS, _STEPS, _AT_ONCE, _NEW_STEPS = 10, 200_000, 20_000, 20


def _append(folder: Path, start: int, stop: int, seed: int) -> None:
    """A healthy training, but for one spike in its loss."""
    folder.mkdir(parents=True, exist_ok=True)
    random = np.random.default_rng([seed, start])
    with open(folder / _FILE, "ab") as file:
        for first in range(start, stop, _AT_ONCE):
            steps = np.arange(first, min(first + _AT_ONCE, stop))
            values = random.normal(1, 0.05, (len(steps), len(_TAGS)))
            values[:, :3] *= np.exp(-3 * steps / _STEPS)[:, None]
            values[steps == 10_000 + seed, 0] = data.SPIKE
            file.write(data.records("tensorboard", _TAGS, steps, values))


def doctor(scratch: Path) -> Iterator[Result]:
    for seed, name in enumerate(data.run_names(_RUNS)):
        _append(scratch / "runs" / name, 0, _STEPS, seed)
    indexing, diagnosing = [], []
    for _ in range(5):
        began = time.perf_counter()
        (store := unloaded_store(scratch / "runs", scratch / "empty")).load()
        indexing.append(time.perf_counter() - began)
        found = Doctor(store).diagnose(Choices()).findings
        diagnosing.append(time.perf_counter() - began - indexing[-1])
        assert [one.step for one in found] == list(range(10_000, 10_000 + _RUNS)), found
        shutil.rmtree(scratch / "empty")
    times = map(statistics.median, (diagnosing, indexing))
    yield Result("The doctor, 10 million points, against indexing them", "s", *times, least_ratio=1)
    looks = (_look(scratch / str(steps), steps) for steps in (_RUNS * _STEPS, _STEPS // 10))
    yield Result("Watching: 100 new points after 10 million, against after 100,000", "ms", *looks)


def _look(folder: Path, steps: int) -> float:
    _append(folder / "run", 0, steps, 0)
    watch = Watch(Doctor(unloaded_store(folder / "run", folder / "workspace")), Choices())
    times = []
    for start in range(steps, steps + 31 * _NEW_STEPS, _NEW_STEPS):
        _append(folder / "run", start, start + _NEW_STEPS, 0)
        began = time.perf_counter()
        watch.look()
        times.append(time.perf_counter() - began)
    return 1000 * statistics.median(times)
