"""Filtering and sorting the run table, beside TensorBoard's HParams route."""

from __future__ import annotations

import json
import statistics
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

from benchmarks import data
from benchmarks.report import Result
from benchmarks.tools import MindInsight, TensorBoard

_RUNS, _PARAMETERS, _METRICS = 10_000, 130, 20
_PAGE = 100
_ROUNDS = 5

Ask = Callable[[int], list[str]]


def _ours(tool: MindInsight, tags: list[str]) -> Ask:
    columns = [*data.parameter_names(_PARAMETERS), *(f"last:{tag}" for tag in tags)]

    def ask(turn: int) -> list[str]:
        request = {
            "where": [f'{columns[1 + turn]} <= 0.5 and {columns[0]} == "Adam"'],
            "sort": [f"last:{tags[turn]}"],
            "columns": columns,
            "limit": _PAGE,
        }
        rows = json.loads(tool.request("/api/table/rows", json.dumps(request)))["rows"]
        assert all(len(row["values"]) == len(columns) for row in rows)
        return [row["run"] for row in rows]

    return ask


def _peers(tool: TensorBoard, tags: list[str]) -> Ask:
    names = data.parameter_names(_PARAMETERS)

    def ask(turn: int) -> list[str]:
        request: dict[str, Any] = {
            "colParams": [
                {"hparam": names[1 + turn], "filterInterval": {"minValue": 0, "maxValue": 0.5}},
                {"hparam": names[0], "filterDiscrete": ["Adam"]},
                {"metric": {"tag": tags[turn]}, "order": "ORDER_ASC"},
            ],
            "allowedStatuses": ["STATUS_UNKNOWN"],
            "sliceSize": _PAGE,
        }
        answer = json.loads(
            tool.request("/data/plugin/hparams/session_groups", json.dumps(request))
        )
        return [group["sessions"][0]["name"] for group in answer["sessionGroups"]]

    return ask


def _timed(ask: Ask) -> tuple[list[float], list[list[str]]]:
    """Each turn filters and sorts by columns that no turn before it has."""
    seconds, answers = [], []
    for turn in range(1 + _ROUNDS):
        began = time.perf_counter()
        answers.append(ask(turn))
        seconds.append(time.perf_counter() - began)
    return seconds, answers


def run_table(scratch: Path) -> Iterator[Result]:
    folder, tags = data.warm(data.sweep(_RUNS, _PARAMETERS, _METRICS)), data.tag_names(_METRICS)
    with TensorBoard(folder) as peer:
        peer.wait_for_step(data.run_names(_RUNS), tags[-1], data.SWEEP_STEPS - 1)
        theirs, expected = _timed(_peers(peer, tags))
    with MindInsight(folder, scratch) as tool:
        tool.wait_until(lambda: not tool.get("/api/status")["is_loading"])
        loaded = tool.seconds
        ours, answers = _timed(_ours(tool, tags))
        began = time.perf_counter()
        tool.request("/api/table/importance", json.dumps({"metric": f"last:{tags[0]}"}))
        importance = time.perf_counter() - began
    assert answers == expected, "The two tools disagree about which runs come first."
    assert len(answers[0]) == _PAGE

    what = "10,000 runs × 150 columns"
    later = statistics.median(ours[1:]), statistics.median(theirs[1:])
    yield Result(f"{what}: filter and sort", "s", *later, least_ratio=10)
    yield Result(f"{what}: the first request after a launch", "s", ours[0], theirs[0])
    yield Result(f"{what}: all loaded, with an empty cache", "s", loaded)
    yield Result(f"{what}: importance", "s", importance)
    yield Result(f"{what}: peak memory", "MB", tool.peak_mb, peer.peak_mb)
