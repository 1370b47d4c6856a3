"""Times both makers of landscapes on one training, set up as in MindSpore's guide to them."""

from __future__ import annotations

import sys
import time
from typing import Any

import mindspore as ms
import numpy as np
from mindspore import dataset, nn
from mindspore.dataset import vision

import mindinsight as mi

_PLAN = {
    "unit": "epoch",
    "intervals": [[1, 2, 3]],
    "landscape_size": 12,
    "num_samples": 256,
    "create_landscape": {"train": True, "result": False},
}


def _digits() -> Any:
    random = np.random.default_rng(0)
    columns = (
        random.integers(256, size=(512, 28, 28, 1), dtype=np.uint8),
        np.arange(512, dtype=np.int32) % 10,
    )
    steps = [vision.Resize((32, 32)), vision.Rescale(1 / 255, 0), vision.HWC2CHW()]
    rows = dataset.NumpySlicesDataset(columns, ["image", "label"], shuffle=False)
    return rows.map(steps, "image", num_parallel_workers=1).batch(32)


def _lenet() -> Any:
    layers = []
    for inputs, outputs in ((1, 6), (6, 16)):
        layers += [nn.Conv2d(inputs, outputs, 5, pad_mode="valid"), nn.ReLU(), nn.MaxPool2d(2, 2)]
    layers += [nn.Flatten(), nn.Dense(400, 120), nn.ReLU(), nn.Dense(120, 84), nn.ReLU()]
    return nn.SequentialCell(*layers, nn.Dense(84, 10))


def _prepare() -> tuple[Any, ...]:
    """Without an optimizer, which MindSpore's would run at every point."""
    network, metrics = _lenet(), {"Loss": ms.train.Loss()}
    return ms.Model(network, nn.CrossEntropyLoss(), metrics=metrics), network, _digits(), metrics


def main(folder: str, mode: str) -> None:
    ms.set_context(mode=ms.GRAPH_MODE if mode == "graph" else ms.PYNATIVE_MODE)
    optimizer = nn.Momentum((network := _lenet()).trainable_params(), 0.01, 0.9)
    wanted = {"collect_specified_data": {"collect_landscape": _PLAN}, "keep_default_action": False}
    model = ms.Model(network, nn.CrossEntropyLoss(), optimizer)
    model.train(3, _digits(), callbacks=[mi.SummaryCollector(folder, **wanted)])
    times = []
    for maker in (mi.SummaryLandscape, ms.SummaryLandscape):
        began = time.perf_counter()
        maker(folder).gen_landscapes_with_multi_process(_prepare, device_ids=[0])
        times.append(time.perf_counter() - began)
    print(*times)


if __name__ == "__main__":
    main(*sys.argv[1:])
