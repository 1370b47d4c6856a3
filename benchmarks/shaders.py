"""How much each analysis slows a Vulkan application down, on the driver that the tests use."""

from __future__ import annotations

import os
import statistics
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any
from unittest import mock

from benchmarks.report import Result
from mindinsight.model.shaders import ANALYSES
from mindinsight.vulkan import run
from tests.support.vulkan import RAY_SHADERS, Bench, environment, plain

_WORKS = {
    "A matrix product": (
        ("compute", "product.comp", 1024),
        ("efficiency", "divergence", "executions"),
    ),
    "The Mandelbrot set": (
        ("draw", "cover.vert", "mandelbrot.frag", 256),
        ("efficiency", "divergence", "executions"),
    ),
    "Rays": (("trace", *RAY_SHADERS, 256), ("efficiency", "divergence", "executions", "rays")),
}
"""`counts` and `entries` add the same code as `efficiency`."""
_FEW, _MANY, _ROUNDS = 2, 202, 3
_MOST_SLOWDOWN = 3


def _submit_ms(start: Callable[[list[Any]], Any], command: list[Any]) -> float:
    """The difference of two runs leaves out starting and compiling."""

    def seconds(submits: int) -> float:
        began = time.perf_counter()
        start(["sh", "-c", '"$@" >/dev/null', "sh", *command, f"submits={submits}"])
        return time.perf_counter() - began

    differences = [seconds(_MANY) - seconds(_FEW) for _ in range(_ROUNDS)]
    return 1000 * statistics.median(differences) / (_MANY - _FEW)


def shaders(scratch: Path) -> Iterator[Result]:
    with mock.patch.dict(os.environ, environment()):
        bench = Bench(scratch)
        counted = partial(run, output=scratch / "capture", overwrite=True, workspace=scratch)
        counted(["true"])  # This compiles the layer.
        for title, (words, analyses) in _WORKS.items():
            command = list(map(str, bench.command(*words)))
            alone = _submit_ms(plain, command)
            for name, chosen in [*((f"`{one}`", [one]) for one in analyses), ("all", ANALYSES)]:
                ours = _submit_ms(partial(counted, analyses=chosen), command)
                limit = _MOST_SLOWDOWN if chosen == ["efficiency"] else None
                yield Result(
                    f"{title}, {alone:.3g} ms alone, slowdown by {name}",
                    "×",
                    ours / alone,
                    limit=limit,
                )
