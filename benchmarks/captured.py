"""One PyTorch training under one tool. It notes a step's seconds without it, and with it."""

from __future__ import annotations

import json
import statistics
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch

from tests.support.torch_models import ResNet, Transformer

_STEPS, _IDLE_ROUNDS = 8, 20


def training(model: str) -> tuple[Any, Callable[[], None]]:
    torch.manual_seed(0)
    if model == "ResNet-50":
        network, inputs = ResNet(), (torch.randn(4, 3, 96, 96),)
    else:
        width = 256 if model == "Transformer" else 64
        network, inputs = (
            Transformer(6, width),
            (torch.randint(100, (width // 8, 16)), torch.zeros(16, 16)),
        )
    optimizer = torch.optim.SGD(network.parameters(), 1e-4)

    def step() -> None:
        optimizer.zero_grad()
        network(*inputs).square().mean().backward()
        optimizer.step()

    return network, step


def _seconds(step: Callable[[], None], count: int = _STEPS) -> float:
    times = []
    for _ in range(count):
        began = time.perf_counter()
        step()
        times.append(time.perf_counter() - began)
    return statistics.median(times)


def ours(network: Any, step: Callable[[], None], folder: Path, level: str, task: str) -> float:
    import mindinsight as mi

    with mi.capture(
        network, folder, level=level, tensors=task == "tensor", auto_step=False
    ) as capture:
        return _seconds(lambda: (step(), capture.step()))


def msprobe(network: Any, step: Callable[[], None], folder: Path, level: str, task: str) -> float:
    from msprobe.pytorch import PrecisionDebugger

    debugger = PrecisionDebugger(
        task=task, dump_path=str(folder), level="L0" if level == "module" else "L1"
    )
    return _seconds(lambda: (debugger.start(network), step(), debugger.stop(), debugger.step()))


def idle(network: Any, step: Callable[[], None], folder: Path) -> tuple[float, float]:
    """Steps with and without a capture that waits for a later one take turns."""
    import mindinsight as mi

    plain, waiting = [], []
    for _ in range(_IDLE_ROUNDS):
        plain.append(_seconds(step, 3))
        with mi.capture(network, folder, steps=[10**6]):
            waiting.append(_seconds(step, 3))
    return statistics.median(plain), statistics.median(waiting)


def main(tool: str, model: str, folder: str, *choices: str) -> None:
    network, step = training(model)
    _seconds(step, 3)
    if tool == "idle":
        seconds = idle(network, step, Path(folder))
    else:
        measure = ours if tool == "ours" else msprobe
        seconds = _seconds(step), measure(network, step, Path(folder), *choices)
    Path(f"{folder}.seconds").write_text(json.dumps(seconds))


if __name__ == "__main__":
    main(*sys.argv[1:])
