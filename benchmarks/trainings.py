"""The process that recording.py measures in."""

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

_BLOCK, _PAIRS, _WARM_UP_BLOCKS = 5, 100, 4
_TRAINING_STEPS, _TRAINING_PAIRS = 80, 4
_RECORDS = 10_000
# Both record the loss, five histograms and the input batch at each step.
_SAME_DATA = {"collect_metric": True, "collect_input_data": True, "histogram_regular": None}


class _Alternating(mi.SummaryCollector):
    """Our collector, at work in every other block of steps. It writes all within its block."""

    def on_train_step_end(self, run_context: Any) -> None:
        block, step = divmod(run_context.original_args().cur_step_num - 1, _BLOCK)
        if block % 2 == 0:
            super().on_train_step_end(run_context)
        if step == _BLOCK - 1:
            self._recorder.flush()


def _step_ends(model: Any, steps: int, *collectors: Any) -> list[float]:
    """When each step ended, in milliseconds."""
    stamps: list[float] = []
    clock = ms.LambdaCallback(on_train_step_end=lambda _: stamps.append(time.perf_counter()))
    batches = dataset.GeneratorDataset([shapes(32, seed=0)] * steps, ["x", "y"], shuffle=False)
    model.train(1, batches, callbacks=[*collectors, clock])
    return [stamp * 1000 for stamp in stamps]


def _added(times: Any) -> float:
    """Of times that are without and with a collector in turn, how much it adds."""
    plain, collected = np.array(times[0::2]), np.array(times[1::2])
    return float(np.median(collected - (plain[:-1] + plain[1:]) / 2))


def collector(scratch: Path) -> dict[str, float]:
    """A step's time drifts by more than ours adds, so ours is switched within one training.

    That cannot be done with MindSpore's, whose writing process slows the steps that it does not
    record too. It is switched from one training to the next.
    """
    ms.set_context(mode=ms.GRAPH_MODE)
    network = nn.SequentialCell(
        *(nn.Conv2d(3, 8, 3, has_bias=True), nn.ReLU(), nn.MaxPool2d(2, 2)),
        *(nn.Conv2d(8, 16, 3, has_bias=True), nn.ReLU(), nn.MaxPool2d(2, 2)),
        *(nn.Flatten(), nn.Dense(256, len(CLASSES))),
    )
    model = ms.Model(network, nn.CrossEntropyLoss(), nn.SGD(network.trainable_params(), 0.001))
    options = {
        "collect_freq": 1,
        "collect_specified_data": _SAME_DATA,
        "keep_default_action": False,
    }
    ends = _step_ends(model, _BLOCK * 2 * _PAIRS, _Alternating(scratch / "ours", **options))
    blocks = np.diff(ends[_BLOCK - 1 :: _BLOCK])[_WARM_UP_BLOCKS:] / _BLOCK

    trainings = []
    for number in range(2 * _TRAINING_PAIRS + 1):
        theirs = [ms.SummaryCollector(str(scratch / str(number)), **options)] if number % 2 else []
        ends = _step_ends(model, _TRAINING_STEPS, *theirs)[_WARM_UP_BLOCKS * _BLOCK :]
        trainings.append(np.diff(ends).mean())
    return {
        "plain": float(np.median(blocks[0::2])),
        "ours": _added(blocks),
        "theirs": _added(trainings),
    }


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
