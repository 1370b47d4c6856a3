"""What capturing costs a step, beside msprobe, and watchpoints beside reading their dump."""

from __future__ import annotations

import itertools
import json
import os
import shutil
import statistics
import sys
import time
from collections.abc import Iterator
from pathlib import Path

import numpy as np

from benchmarks import data
from benchmarks.report import Result
from benchmarks.tools import measured
from tests.support.dumps import step_folder, tensor_path
from tests.support.environments import msprobe
from tests.support.processes import ROOT, checked

_MODELS, _ROUNDS = ("Small transformer", "Transformer", "ResNet-50"), 3
_STEPS, _TENSORS, _ELEMENTS = 10, 250, 1_000_000
_BY_STATISTICS = ("tensor_overflow", "tensor_too_large:abs_mean_gt=9", "tensor_all_zero")
_BY_ELEMENTS = (
    "tensor_range:range_start_inclusive=-1,range_end_inclusive=1,range_percentage_lt=1",
)


def _added_ms(tool: str, model: str, scratch: Path, *choices: str) -> tuple[float, float]:
    """What the tool adds to a step, and what that takes without it."""
    python = msprobe() if tool == "msprobe" else sys.executable
    command = python, "-m", "benchmarks.captured"
    checked(tool, model, scratch / "dump", *choices, command=command, cwd=ROOT)
    shutil.rmtree(scratch / "dump", ignore_errors=True)
    os.sync()
    plain, slowed = json.loads((scratch / "dump.seconds").read_text())
    return (slowed - plain) * 1000, plain * 1000


def capture(scratch: Path) -> Iterator[Result]:
    """The two take turns, so that a busy machine slows both."""
    for model in _MODELS:
        added, plain = _added_ms("idle", model, scratch)
        yield Result(f"{model}: a step without capture", "ms", plain)
        yield Result(f"{model}: added to a step that is not chosen", "ms", added)
        for choices in itertools.product(("operator", "module"), ("statistics", "tensor")):
            rounds = [
                [_added_ms(tool, model, scratch, *choices)[0] for tool in ("ours", "msprobe")]
                for _ in range(_ROUNDS)
            ]
            ours, peer = map(statistics.median, zip(*rounds))
            what = "statistics" if choices[1] == "statistics" else "tensors"
            yield Result(f"{model}: added for {what} of each {choices[0]}", "ms", ours, peer, 3)


def _large_dump() -> Path:
    """10 GB in MindSpore's layout. Unlike ours, it comes without statistics."""
    folder, chance = data.FOLDER / "dump", np.random.default_rng(0)
    if not (folder / "whole").exists():
        values = chance.standard_normal(_ELEMENTS, np.float32)
        for step, number in itertools.product(range(_STEPS), range(_TENSORS)):
            np.save(
                tensor_path(step_folder(folder, step), f"add{number}", time=number),
                values * chance.uniform(0.5, 2),
            )
        (folder / "whole").touch()
    return folder


def watchpoints(scratch: Path) -> Iterator[Result]:
    """The peer reads every file once. All of them are in the page cache, which favours it."""
    folder = _large_dump()

    def read() -> float:
        began = time.perf_counter()
        for path in folder.rglob("*.npy"):
            data.read_through(path)
        return time.perf_counter() - began

    def checked_by(conditions: tuple[str, ...], workspace: str) -> tuple[float, float]:
        flags = [part for condition in conditions for part in ("--watch", condition)]
        command = "-m", "mindinsight", "debug", folder, "--workspace", scratch / workspace
        return measured(sys.executable, *command, *flags)

    peer = min(read() for _ in range(3))
    first, again = checked_by(_BY_STATISTICS, "a"), checked_by(_BY_STATISTICS, "a")
    every = checked_by(_BY_STATISTICS + _BY_ELEMENTS, "b")
    yield Result(
        "10 GB dump, watchpoints on statistics, empty cache", "s", first[0], peer, limit=3 * peer
    )
    yield Result("10 GB dump, the same again", "s", again[0], peer)
    yield Result(
        "10 GB dump, and one that needs every element, empty cache",
        "s",
        every[0],
        peer,
        limit=3 * peer,
    )
    yield Result("10 GB dump, peak memory", "MB", max(first[1], every[1]), limit=1000)
