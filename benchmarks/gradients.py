"""What the gradient monitor costs a training, and how long a large recording takes to judge."""

from __future__ import annotations

import statistics
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.report import Result
from mindinsight.accuracy import GradientMonitor, open_gradients

_ROUNDS, _PARAMETERS, _STEPS = 9, 300, 1000


def _milliseconds(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return 1000 * (time.perf_counter() - began)


def _costs(folder: Path) -> Iterator[Result]:
    """Only the optimizer's step is timed, since nothing else is touched."""
    import torch

    from tests.support.torch_models import ResNet

    network = ResNet()
    network(torch.randn(2, 3, 64, 64)).square().mean().backward()
    optimizer = torch.optim.Adam(network.parameters(), 1e-5)
    plain = statistics.median(_milliseconds(optimizer.step) for _ in range(_ROUNDS))
    with GradientMonitor(network, optimizer, folder, every=1, histogram_every=1000):
        recorded = statistics.median(_milliseconds(optimizer.step) for _ in range(_ROUNDS))
    yield Result("ResNet-50: a step of Adam without the gradient monitor", "ms", plain)
    yield Result("ResNet-50: added to a step whose gradients are recorded", "ms", recorded - plain)


def _judging(folder: Path, workspace: Path) -> Iterator[Result]:
    import torch

    network = torch.nn.ParameterList(torch.ones(4) for _ in range(_PARAMETERS))
    optimizer = torch.optim.SGD(network.parameters(), momentum=0.9)
    with GradientMonitor(network, optimizer, folder, every=1, histogram_every=_STEPS):
        for _ in range(_STEPS):
            for weight in network:
                weight.grad = torch.randn(4)
            optimizer.step()
    seconds = _milliseconds(lambda: open_gradients(folder, workspace).findings) / 1000
    what = f"Gradients of {_PARAMETERS} parameters × {_STEPS:,} steps"
    yield Result(f"{what}: from an empty cache to the findings", "s", seconds)
    yield Result(f"{what}: on disk", "MB", sum(f.stat().st_size for f in folder.iterdir()) / 1e6)


def gradient_monitor(scratch: Path) -> Iterator[Result]:
    yield from _costs(scratch / "resnet")
    yield from _judging(scratch / "many", scratch / "workspace")
