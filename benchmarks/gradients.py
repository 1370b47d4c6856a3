"""What the gradient monitor costs a training, and how long a large recording takes to judge.

Times are the processor's.
"""

from __future__ import annotations

import statistics
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from benchmarks.report import Result
from mindinsight.accuracy import GradientMonitor, open_gradients

_ROUNDS, _PARAMETERS, _STEPS = 9, 300, 1000


def _processor_seconds(work: Callable[[], object]) -> float:
    began = time.process_time()
    work()
    return time.process_time() - began


def _costs(folder: Path) -> Iterator[Result]:
    """Only the optimizer's step is timed. Recorded steps and others take turns."""
    import torch

    from tests.support.monitored import one_thread
    from tests.support.torch_models import ResNet

    network = ResNet()
    network(torch.randn(2, 3, 64, 64)).square().mean().backward()
    optimizer = torch.optim.Adam(network.parameters(), 1e-5)
    with one_thread(), GradientMonitor(network, optimizer, folder, every=2, histogram_every=1000):
        times = [1000 * _processor_seconds(optimizer.step) for _ in range(2 * _ROUNDS)]
    plain, recorded = statistics.median(times[2::2]), statistics.median(times[3::2])
    yield Result("ResNet-50: a step of Adam whose gradients are not recorded", "ms", plain)
    yield Result("ResNet-50: added to one whose gradients are", "ms", recorded - plain)


def _judging(folder: Path, workspace: Path) -> Iterator[Result]:
    import torch

    network = torch.nn.ParameterList(torch.ones(4) for _ in range(_PARAMETERS))
    optimizer = torch.optim.SGD(network.parameters(), momentum=0.9)
    with GradientMonitor(network, optimizer, folder, every=1, histogram_every=_STEPS):
        for _ in range(_STEPS):
            for weight in network:
                weight.grad = torch.randn(4)
            optimizer.step()
    seconds = _processor_seconds(lambda: open_gradients(folder, workspace).findings)
    what = f"Gradients of {_PARAMETERS} parameters × {_STEPS:,} steps"
    yield Result(f"{what}: from an empty cache to the findings", "s", seconds)
    yield Result(f"{what}: on disk", "MB", sum(f.stat().st_size for f in folder.iterdir()) / 1e6)


def gradient_monitor(scratch: Path) -> Iterator[Result]:
    yield from _costs(scratch / "resnet")
    yield from _judging(scratch / "many", scratch / "workspace")
