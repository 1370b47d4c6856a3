"""Importing Kineto traces, beside Holistic Trace Analysis, and serving their timelines."""

from __future__ import annotations

import json
import random
import shutil
import statistics
import sys
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from benchmarks import data, traces
from benchmarks.report import Result
from benchmarks.tools import MindInsight, measured
from tests.support.environments import holistic_trace_analysis

# What its tutorial calls the breakdowns. Our command prints these, and more.
_PEER = """
import sys
from hta.trace_analysis import TraceAnalysis
analysis = TraceAnalysis(trace_dir=sys.argv[1])
assert analysis.get_temporal_breakdown(visualize=False)["compute_time(us)"][0] > 0
analysis.get_gpu_kernel_breakdown(visualize=False)
analysis.get_comm_comp_overlap(visualize=False)
analysis.get_idle_time_breakdown(visualize=False)
"""
_ROUNDS, _OURS_IN_A_ROUND = 3, 3
_PIXELS, _ROWS, _PLACES = 1500, 40, 15


def _imported(trace: Path, scratch: Path) -> tuple[float, float]:
    workspace = scratch / "empty"
    shutil.rmtree(workspace, ignore_errors=True)
    command = ("-m", "mindinsight", "profile", trace, "--json", "--workspace", workspace)
    return measured(sys.executable, *command)


def _warm(megabytes: int) -> Path:
    trace = traces.kineto(megabytes)
    data.read_through(trace)
    return trace


def profile_overview(scratch: Path) -> Iterator[Result]:
    """The two take turns, so that a busy machine slows both."""
    trace, python = _warm(233), holistic_trace_analysis()
    ours, peer = [], []
    for _ in range(_ROUNDS):
        peer.append(measured(python, "-c", _PEER, trace.parent))
        ours += [_imported(trace, scratch) for _ in range(_OURS_IN_A_ROUND)]
    seconds, memory = zip(*(map(statistics.median, zip(*own)) for own in (ours, peer)))
    yield Result("233 MB trace, from an empty cache to the overview", "s", *seconds, least_ratio=15)
    yield Result("233 MB trace, peak memory", "MB", *memory)


def _viewports(server: MindInsight, name: str) -> dict[int, float]:
    """For each length of a viewport, its median time in ms. Lengths go from 10 µs to all."""
    layout = server.get("/api/profile/tracks", name=name)
    tracks, span = layout["tracks"], layout["span"]
    rows = [one["first_row"] + row for one in tracks for row in range(one["rows"])][:_ROWS]
    places, times = random.Random(0), {}
    for length in [*(10**power for power in range(4, len(str(span)))), span]:
        taken = []
        for start in (places.randint(0, span - length) for _ in range(_PLACES)):
            asked = {"name": name, "start": start, "end": start + length, "rows": rows}
            began = time.perf_counter()
            server.request("/api/profile/viewport", json.dumps({**asked, "pixels": _PIXELS}))
            taken.append((time.perf_counter() - began) * 1000)
        times[length] = statistics.median(taken)
    return times


def _served(megabytes: int, scratch: Path) -> tuple[float, float, int, dict[int, float]]:
    """Seconds for each GB until the overview, peak MB, steps of the progress, and viewports."""
    trace, shares = _warm(megabytes), set()
    with MindInsight(trace.parent, scratch / str(megabytes)) as server:
        server.wait_until(lambda: server.get("/api/profiles")["profiles"])
        began, job = server.seconds, dict[str, Any]()

        def is_open() -> bool:
            job.update(json.loads(server.request("/api/profile/open", json.dumps(name))))
            assert not job["error"], job["error"]
            shares.add(round(job["progress"], 2))
            return bool(job["facts"])

        name = {"name": trace.name}
        server.wait_until(is_open)
        server.get("/api/profile/summary", **name)
        pace = (server.seconds - began) / (trace.stat().st_size / 1e9)
        times = _viewports(server, trace.name)
        return pace, server.peak_mb, len(shares), times


def large_trace(scratch: Path) -> Iterator[Result]:
    """Here the peer is our own figure for a smaller trace."""
    small, middle, large = (_served(megabytes, scratch) for megabytes in (50, 500, 5000))
    yield Result(
        "5 GB trace, peak memory of all the server's processes", "MB", large[1], limit=1500
    )
    yield Result("5 GB trace, time for each GB, against a 500 MB one", "s", large[0], middle[0])
    yield Result("5 GB trace, values that its progress bar showed", "", large[2])
    slowest = [max(one[3].values()) for one in (large, small)]
    yield Result("5 GB trace, slowest viewport, against a 50 MB one", "ms", *slowest, 0.5)
    worst = max(small[3].keys() & large[3].keys(), key=lambda n: large[3][n] / small[3][n])
    work = "5 GB trace, least favourable length of viewport, against a 50 MB one"
    yield Result(work, "ms", large[3][worst], small[3][worst], 0.5)
