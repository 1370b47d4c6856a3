"""The process that recording.py measures in. Times include writing everything out."""

from __future__ import annotations

import json
import statistics
import sys
import time
from pathlib import Path
from typing import Any

import mindspore as ms
import numpy as np
from mindspore import dataset, nn

import mindinsight as mi
from mindinsight.demo.shapes import CLASSES, shapes

_STEPS, _SKIPPED_STEPS, _ROUNDS = 300, 10, 9
_RECORDS = 20_000
# Both record the loss, five histograms and the input batch at each step.
_SAME_DATA = {"collect_metric": True, "collect_input_data": True, "histogram_regular": None}


def _step_ms(model: Any, columns: Any, collectors: list[Any]) -> float:
    """From after the first steps, which start processes and pipelines, until `train` returns."""
    stamps: list[float] = []
    clock = ms.LambdaCallback(on_train_step_end=lambda _: stamps.append(time.perf_counter()))
    batches = dataset.GeneratorDataset([columns] * _STEPS, ["x", "y"], shuffle=False)
    model.train(1, batches, callbacks=[*collectors, clock])
    return (time.perf_counter() - stamps[_SKIPPED_STEPS - 1]) / (_STEPS - _SKIPPED_STEPS) * 1000


def collector(scratch: Path) -> list[dict[str, float]]:
    ms.set_context(mode=ms.GRAPH_MODE)
    network = nn.SequentialCell(
        *(nn.Conv2d(3, 8, 3, has_bias=True), nn.ReLU(), nn.MaxPool2d(2, 2)),
        *(nn.Conv2d(8, 16, 3, has_bias=True), nn.ReLU(), nn.MaxPool2d(2, 2)),
        *(nn.Flatten(), nn.Dense(256, len(CLASSES))),
    )
    model = ms.Model(network, nn.CrossEntropyLoss(), nn.SGD(network.trainable_params(), 0.001))
    columns = shapes(32, seed=0)

    def timed(owner: Any, folder: Path) -> float:
        options = {
            "collect_freq": 1,
            "collect_specified_data": _SAME_DATA,
            "keep_default_action": False,
        }
        return _step_ms(
            model, columns, [owner.SummaryCollector(str(folder), **options)] if owner else []
        )

    owners = {"none": None, "ours": mi, "theirs": ms}
    return [
        {name: timed(owner, scratch / f"{name}{n}") for name, owner in owners.items()}
        for n in range(_ROUNDS)
    ]


def record(scratch: Path) -> dict[str, float]:
    floats = np.random.default_rng(0).random(_RECORDS).tolist()
    tensors = [ms.Tensor(value, ms.float32) for value in floats]

    def microseconds(owner: Any, values: list[Any], folder: Path) -> float:
        with owner.SummaryRecord(str(folder)) as summary:
            began = time.perf_counter()
            for step, value in enumerate(values):
                summary.add_value("scalar", "loss", value)
                summary.record(step)
        return (time.perf_counter() - began) / len(values) * 1e6

    cases = {"theirs": (ms, tensors), "tensors": (mi, tensors), "floats": (mi, floats)}
    return {
        name: statistics.median(microseconds(*case, scratch / f"{name}{n}") for n in range(3))
        for name, case in cases.items()
    }


if __name__ == "__main__":
    print(json.dumps({"collector": collector, "record": record}[sys.argv[1]](Path(sys.argv[2]))))
