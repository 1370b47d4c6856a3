"""From launch until all data is served, and one chart after that."""

from __future__ import annotations

import os
import shutil
import statistics
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import mindinsight
from benchmarks import data
from benchmarks.report import Result
from benchmarks.tools import MindInsight, TensorBoard, Tool

RUNS, TAGS = data.run_names(10), data.tag_names(10)
_CHART_REPEATS = 21


class Launch(NamedTuple):
    seconds: float
    peak_mb: float
    hidden_spikes: float


def _served(tool: Tool, steps: int) -> Launch:
    """The last tag's last point is the last record of each file. Then a chart is fetched."""
    tool.wait_for_step(RUNS, TAGS[-1], steps - 1)
    hidden = sum(peak != data.SPIKE for peak in tool.peaks(RUNS, TAGS[0]))
    return Launch(tool.seconds, tool.peak_mb, hidden)


def _launch(tool: Tool, steps: int) -> Launch:
    with tool:
        return _served(tool, steps)


def _cold(dialect: str, steps: int, workspace: Path, cwd: Path | None = None) -> Launch:
    shutil.rmtree(workspace, ignore_errors=True)
    os.sync()  # No launch is to pay for writing out what an earlier one left.
    folder = data.warm(data.scalars(dialect, 10, 10, steps))
    return _launch(MindInsight(folder, workspace, cwd), steps)


def _median(launches: list[Launch]) -> Launch:
    return Launch(*map(statistics.median, zip(*launches)))


def _compared(
    size: str, ours: dict[str, Launch], peer: Launch, ratio: float, limit: float | None
) -> Iterator[Result]:
    for dialect, launch in ours.items():
        yield Result(
            f"Launch, {size} points, {dialect} files", "s", launch.seconds, peer.seconds, ratio
        )
    worst = Launch(*map(max, zip(*ours.values())))
    yield Result(
        f"Spikes not shown, of 10, at {size}", "", worst.hidden_spikes, peer.hidden_spikes, limit=0
    )
    yield Result(f"Peak memory at {size}", "MB", worst.peak_mb, peer.peak_mb, limit=limit)


def ten_million(scratch: Path) -> Iterator[Result]:
    steps, workspace = 100_000, scratch / "workspace"
    folder = data.warm(data.scalars("tensorboard", 10, 10, steps))
    peer = _median([_launch(TensorBoard(folder), steps) for _ in range(5)])
    ours = {d: _median([_cold(d, steps, workspace) for _ in range(5)]) for d in data.FILE_NAMES}
    yield from _compared("10 million", ours, peer, 2, None)


def without_compiler(scratch: Path) -> Iterator[Result]:
    package = Path(mindinsight.__file__).parent
    shutil.copytree(
        package, scratch / "mindinsight", ignore=shutil.ignore_patterns("*.so", "*.pyd")
    )
    steps = 100_000
    # An editable install would find the compiled module again, wherever the package is.
    (scratch / "mindinsight" / "formats" / "_scan.py").write_text("raise ImportError")
    ours = _cold("tensorboard", steps, scratch / "workspace", cwd=scratch)
    peer = _launch(TensorBoard(data.scalars("tensorboard", 10, 10, steps)), steps)
    yield Result(
        "Launch, 10 million points, without the C scanner", "s", ours.seconds, peer.seconds
    )


def _chart_ms(tool: Tool, **view: Any) -> float:
    times = []
    for repeat in range(_CHART_REPEATS):
        began = time.perf_counter()
        tool.chart(RUNS, TAGS[repeat % len(TAGS)], **view)
        times.append(time.perf_counter() - began)
    return statistics.median(times) * 1000


def hundred_million(scratch: Path) -> Iterator[Result]:
    steps, workspace = 1_000_000, scratch / "workspace"
    folder = data.warm(data.scalars("tensorboard", 10, 10, steps))
    with TensorBoard(folder) as tensorboard:
        peer, peer_chart = _served(tensorboard, steps), _chart_ms(tensorboard)
    ours = {
        d: _median([_cold(d, steps, workspace) for _ in range(5)])
        for d in ("mindspore", "tensorboard")
    }
    yield from _compared("100 million", ours, peer, 4, 1000)
    cache_mb = sum(path.stat().st_size for path in workspace.rglob("*.index")) / 1e6
    yield Result("The cache's size at 100 million", "MB", cache_mb)

    again = _median([_launch(MindInsight(folder, workspace), steps) for _ in range(5)])
    yield Result(
        "Launch again with the cache, 100 million points", "s", again.seconds, peer.seconds, 30
    )

    with MindInsight(folder, workspace) as tool:
        _served(tool, steps)
        spans = [steps, 300_000, 100_000, 47_000, 10_000, 3000, 100]
        zooms = [_chart_ms(tool, low=(steps - span) / 2, high=(steps + span) / 2) for span in spans]
        yield Result("One chart, zoomed out", "ms", zooms[0], peer_chart, 1)
        yield Result("One chart, the slowest of 7 zooms", "ms", max(zooms), peer_chart, 1)
        yield Result("One chart, smoothed", "ms", _chart_ms(tool, smoothing=0.9), peer_chart)
        for axis in ("relative", "wall"):
            yield Result(f"One chart, by {axis} time", "ms", _chart_ms(tool, axis=axis), peer_chart)


def images(scratch: Path) -> Iterator[Result]:
    def peaks(count: int) -> tuple[float, float]:
        folder = data.warm(data.images(count))
        series = {"run": "run0", "tag": "noise"}
        with MindInsight(folder, scratch / "workspace") as ours:
            ours.wait_until(
                lambda: len(ours.get("/api/entries", kind="image", **series)["step"]) == count
            )
            for position in range(count):
                ours.request(f"/api/image?run=run0&tag=noise&position={position}")
        with TensorBoard(folder) as peer:
            path = "/data/plugin/images/images"
            peer.wait_until(
                lambda: count - 1 in [image["step"] for image in peer.get(path, **series)]
            )
        return ours.peak_mb, peer.peak_mb

    small, large = peaks(500), peaks(5000)
    yield Result("Peak memory, 0.5 GB of images", "MB", *small)
    yield Result(
        "Peak memory, 5 GB of images (target: at most 10 % more)",
        "MB",
        *large,
        limit=small[0] * 1.1,
    )
