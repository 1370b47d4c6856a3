"""The demo's sweep: a small network for each optimizer, learning rate and seed."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import mindspore as ms
from mindspore import dataset, nn
from mindspore.dataset import vision

from mindinsight.collect.collector import SummaryCollector
from mindinsight.demo.recipes import Setting
from mindinsight.demo.shapes import CLASSES, SIDE, shapes

_BATCH_SIZE = 64
_EPOCHS = 4
_WIDTH = 12


def train(setting: Setting, base_dir: Path) -> None:
    training, validation = shapes(20 * _BATCH_SIZE, seed=1), shapes(4 * _BATCH_SIZE, seed=2)
    ms.set_seed(setting.seed)
    network = nn.SequentialCell(
        nn.Conv2d(3, _WIDTH, 5, stride=2, has_bias=True, weight_init="he_normal"),
        nn.ReLU(),
        nn.MaxPool2d(4, 4),
        nn.Flatten(),
        nn.Dense(_WIDTH * (SIDE // 8) ** 2, len(CLASSES)),
    )
    weights, rate = network.trainable_params(), setting.learning_rate
    is_adam = setting.optimizer == "Adam"
    optimizer = nn.Adam(weights, rate) if is_adam else nn.Momentum(weights, rate, momentum=0.9)
    model = ms.Model(network, nn.CrossEntropyLoss(), optimizer, metrics={"accuracy"})
    switches = ("metric", "train_lineage", "eval_lineage", "dataset_graph", "origin")
    collector = SummaryCollector(
        base_dir / setting.name,
        collect_freq=2,
        collect_specified_data={f"collect_{name}": True for name in switches},
        keep_default_action=False,
        custom_lineage_data={"seed": setting.seed, "width": _WIDTH},
    )
    model.fit(_EPOCHS, _batches(training), _batches(validation), callbacks=[collector])


def _batches(data: Any) -> Any:
    samples = dataset.NumpySlicesDataset(data, ["image", "label"], shuffle=True)
    centred = vision.Normalize([0.25] * 3, [0.25] * 3, is_hwc=False)
    return samples.map(centred, "image", num_parallel_workers=1).batch(_BATCH_SIZE)
