"""Following 1,000 runs of which 10 grow."""

from __future__ import annotations

import time
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np

from benchmarks import data
from benchmarks.report import Result
from benchmarks.tools import MindInsight, TensorBoard, Tool

_RELOAD_SECONDS = 3
_IDLE_SECONDS = 21
_STEPS, _ROUNDS, _STEPS_PER_ROUND = 1000, 8, 300
_RUNS, _TAGS = data.run_names(1000), data.tag_names(10)


class _Followed(NamedTuple):
    idle_percent: float
    delay_seconds: float
    read_per_new_byte: float


def _follow(tool: Tool, folder: Path) -> _Followed:
    growing, random = _RUNS[::100], np.random.default_rng(0)
    with tool:
        tool.wait_for_step(_RUNS, _TAGS[-1], _STEPS - 1)
        cpu = tool.cpu_seconds()
        time.sleep(_IDLE_SECONDS)
        idle = (tool.cpu_seconds() - cpu) / _IDLE_SECONDS * 100

        read, written, delays = tool.bytes_read(), 0, []
        for steps in _STEPS + np.arange(_ROUNDS * _STEPS_PER_ROUND).reshape(_ROUNDS, -1):
            new = data.records("tensorboard", _TAGS, steps, random.random((len(steps), len(_TAGS))))
            # Each round begins just after a reload, which is the worst moment.
            for run in growing:
                with open(folder / run / data.FILE_NAMES["tensorboard"], "ab") as file:
                    written += file.write(new)
            began = time.perf_counter()
            tool.wait_for_step(growing, _TAGS[-1], int(steps[-1]))
            delays.append(time.perf_counter() - began)
        return _Followed(idle, max(delays), (tool.bytes_read() - read) / written)


def thousand_runs(scratch: Path) -> Iterator[Result]:
    ours_at, peer_at = scratch / "ours", scratch / "peer"
    for folder in (ours_at, peer_at):
        data.write_scalars(folder, "tensorboard", len(_RUNS), len(_TAGS), _STEPS)
    ours = _follow(MindInsight(ours_at, scratch / "workspace"), ours_at)
    peer = _follow(TensorBoard(peer_at), peer_at)
    yield Result(
        "Following 1,000 runs: the longest wait for a new point",
        "s",
        ours.delay_seconds,
        peer.delay_seconds,
        limit=2 * _RELOAD_SECONDS,
    )
    yield Result(
        "Following: bytes read for each new byte",
        "",
        ours.read_per_new_byte,
        peer.read_per_new_byte,
    )
    yield Result("Following: idle", "% of a core", ours.idle_percent, peer.idle_percent, limit=2)
