"""Jobs of many ranks: beside Holistic Trace Analysis, at a thousand ranks, and on Dask."""

from __future__ import annotations

import json
import os
import shutil
import statistics
import sys
from collections.abc import Iterator
from pathlib import Path

from benchmarks import data, traces
from benchmarks.report import Result
from benchmarks.tools import MindInsight, measured
from tests.support.dask import dask_cluster
from tests.support.environments import holistic_trace_analysis
from tests.support.simulator import Fault, Plan, Simulation

# It reads the ranks on all cores. Our command prints these figures, and more.
_PEER = """
import sys
from hta.trace_analysis import TraceAnalysis
analysis = TraceAnalysis(trace_dir=sys.argv[1])
assert len(analysis.get_temporal_breakdown(visualize=False)) == 16
analysis.get_comm_comp_overlap(visualize=False)
analysis.get_potential_stragglers(visualize=False)
"""
_SMALLER, _LARGER = "nccl-metadata", "diff-pair/control"
_ROUNDS = 3
_SLOW_RANK = 77


def _summarised(folder: Path, scratch: Path, *options: str) -> float:
    shutil.rmtree(workspace := scratch / "empty", ignore_errors=True)
    command = ("-m", "mindinsight", "cluster", folder, "--json", "--workspace", workspace)
    return measured(sys.executable, *command, *options)[0]


def _warm(folder: Path) -> Path:
    for path in folder.iterdir():
        data.read_through(path)
    return folder


def sixteen_ranks(scratch: Path) -> Iterator[Result]:
    """The two take turns, so that a busy machine slows both."""
    for case in (_LARGER, _SMALLER):
        folder, python = _warm(traces.ranks(16, case)), holistic_trace_analysis()
        ours, peer = [], []
        for _ in range(_ROUNDS):
            peer.append(measured(python, "-c", _PEER, folder)[0])
            ours += [_summarised(folder, scratch) for _ in range(_ROUNDS)]
        work = f"16 ranks of {_bytes(folder) / 16e6:.0f} MB, from an empty cache to the verdict"
        yield Result(work, "s", statistics.median(ours), statistics.median(peer), least_ratio=15)


def _simulated(size: int) -> Path:
    if not (folder := data.FOLDER / f"simulated-{size}").exists():
        fault = Fault(_SLOW_RANK, "device", 0.1)
        plan = Plan(size // 64, 8, 8, "transformer", 10, 16, 1, 2e7, 5e-5, fault)
        Simulation(plan).save(folder.with_suffix(".partial")).replace(folder)
    return _warm(folder)


def _served(size: int, scratch: Path) -> tuple[float, float, float]:
    """Seconds for each GB until the verdict, peak MB with all views, and the cache's MB."""
    folder, workspace = _simulated(size), scratch / str(size)
    with MindInsight(folder, workspace) as server:
        server.wait_until(lambda: server.get("/api/profiles")["jobs"])
        asked = json.dumps({"name": folder.name})
        server.wait_until(lambda: json.loads(server.request("/api/job/open", asked))["facts"])
        assert (
            server.get("/api/job/summary", name=folder.name)["stragglers"][0]["rank"] == _SLOW_RANK
        )
        pace = server.seconds / (_bytes(folder) / 1e9)
        for route in ("heat-map", "clocks", "communication", "stages"):
            server.get(f"/api/job/{route}", name=folder.name)
        server.get("/api/job/journeys", name=folder.name, step=5)
        return pace, server.peak_mb, _bytes(workspace) / 1e6


def _bytes(folder: Path) -> int:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.is_file())


def thousand_ranks(scratch: Path) -> Iterator[Result]:
    """Here the peer is our own figure for a smaller job."""
    small, large = (_served(size, scratch) for size in (128, 1024))
    yield Result("1,024 ranks, time for each GB, against 128", "s", large[0], small[0], 0.8)
    work = "1,024 ranks, peak memory of all the server's processes, against 128"
    yield Result(work, "MB", large[1], small[1], limit=2000)
    sizes = large[2], _bytes(_simulated(1024)) / 1e6
    yield Result("1,024 ranks, their summaries, against their traces", "MB", *sizes)


def dask_workers(scratch: Path) -> Iterator[Result]:
    """A worker stands for a machine, so each gets a core of its own."""
    folder, times = _warm(traces.ranks(256, _SMALLER)), dict[int, list[float]]({1: [], 2: []})
    with dask_cluster(1) as one, dask_cluster(2) as two:
        for cluster in (one, two):
            for worker, core in zip(cluster.workers, sorted(os.sched_getaffinity(0))):
                for thread in os.listdir(f"/proc/{worker.pid}/task"):
                    os.sched_setaffinity(int(thread), {core})
        for count, cluster in [(1, one), (2, two)] * _ROUNDS:
            times[count].append(_summarised(folder, scratch, "--scheduler", cluster.address))
    seconds = (statistics.median(times[count]) for count in (2, 1))
    work = f"256 ranks, {_bytes(folder) / 1e9:.1f} GB, two Dask workers, against one"
    yield Result(work, "s", *seconds, least_ratio=1.6)
