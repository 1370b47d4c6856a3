"""Explaining beside Captum, a landscape beside MindSpore's own, and a log of 50,000 samples."""

from __future__ import annotations

import statistics
import sys
import time
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any

import numpy as np

from benchmarks.report import Result
from tests.support.browser import chromium
from tests.support.explanation_logs import write_many
from tests.support.processes import ROOT, checked, serving

_BATCH, _ROUNDS = 16, 5


def _alternately(*works: Callable[[], Any]) -> list[float]:
    times: list[list[float]] = [[] for _ in works]
    for _ in range(_ROUNDS):
        for work, own in zip(works, times):
            began = time.perf_counter()
            work()
            own.append(time.perf_counter() - began)
    return list(map(statistics.median, times))


def attribution(_: Path) -> Iterator[Result]:
    import torch
    from captum import attr
    from transformers import ResNetConfig, ResNetForImageClassification

    from mindinsight.explainer import IntegratedGradients, Occlusion

    torch.manual_seed(0)
    sizes = {"depths": [2] * 4, "hidden_sizes": [64, 128, 256, 512], "layer_type": "basic"}
    network = ResNetForImageClassification(ResNetConfig(num_labels=1000, **sizes)).eval()
    image = torch.randn(1, 3, 224, 224)

    def logits(batch: Any) -> Any:
        return network(batch).logits

    ours, theirs = Occlusion(network, None, _BATCH, window=28), attr.Occlusion(logits)
    window = {"sliding_window_shapes": (3, 28, 28), "strides": (3, 28, 28)}
    times = _alternately(
        lambda: ours(image, 1),
        lambda: theirs.attribute(image, target=1, perturbations_per_eval=_BATCH, **window),
    )
    yield Result("Occlusion, ResNet-18, 64 windows, against Captum", "s", *times, least_ratio=1)
    integrated, peer = (
        IntegratedGradients(network, 32, batch_size=_BATCH),
        attr.IntegratedGradients(logits),
    )
    options = {"n_steps": 32, "internal_batch_size": _BATCH, "return_convergence_delta": True}
    times = _alternately(
        lambda: integrated(image, 1), lambda: peer.attribute(image, target=1, **options)
    )
    yield Result("Integrated Gradients, 32 steps, against Captum", "s", *times, least_ratio=1)


def landscape(scratch: Path) -> Iterator[Result]:
    command = (sys.executable, "-m", "benchmarks.landscapes")
    for mode, title in (("pynative", "PyNative mode"), ("graph", "graph mode")):
        output = checked(scratch / mode, mode, command=command, cwd=ROOT).stdout
        times = map(float, output.split()[-2:])
        yield Result(
            f"A landscape of LeNet-5 in {title}, against MindSpore", "s", *times, least_ratio=3
        )


def gallery(scratch: Path) -> Iterator[Result]:
    write_many(scratch / "runs", 50_000)
    with serving(scratch / "runs", "--workspace", scratch) as server, chromium() as browser:
        server.wait_until_loaded()
        page, began, times = browser.new_page(), time.perf_counter(), []
        page.goto(f"{server.url}/#/explain")
        page.get_by_text("50,000 found").wait_for()
        yield Result("The gallery of 50,000 samples, first view", "s", time.perf_counter() - began)
        page.get_by_role("radio", name="Uncertainty").click()
        for count in ["5,000", "50,000"] * 5:
            began = time.perf_counter()
            page.get_by_role("button", name="False positive").click()
            page.get_by_text(f"{count} found", exact=True).wait_for()
            times.append(time.perf_counter() - began)
        yield Result("Filtering and sorting it", "ms", 1000 * float(np.median(times)))
