"""Training one of the demo's recipes, with a collector attached as in any user's script."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import Any

import mindspore as ms
import numpy as np
from mindspore import dataset, nn, ops

from mindinsight.collect.capture_collector import CaptureCollector
from mindinsight.collect.collector import SummaryCollector
from mindinsight.collect.record import SummaryRecord
from mindinsight.demo.recipes import BATCH_SIZE, DUMP, LIVE, STEPS_PER_EPOCH, Recipe
from mindinsight.demo.shapes import CLASSES, SIDE, shapes

_VALIDATION_SIZE, _KEPT_STEPS = 8 * BATCH_SIZE, 8


class ShapeNet(nn.Cell):  # type: ignore[misc]
    """Two convolutions and a linear layer, with summary operators."""

    def __init__(self) -> None:
        super().__init__()
        self.conv1 = nn.Conv2d(3, 8, 3, has_bias=True, weight_init="he_normal")
        self.conv2 = nn.Conv2d(8, 16, 3, has_bias=True, weight_init="he_normal")
        self.head = nn.Dense(16 * (SIDE // 4) ** 2, len(CLASSES))
        self.relu, self.pool, self.flatten = nn.LeakyReLU(0.1), nn.MaxPool2d(2, 2), nn.Flatten()
        self.scalar, self.tensor = ops.ScalarSummary(), ops.TensorSummary()
        self.image = ops.ImageSummary()

    def construct(self, x: Any) -> Any:
        edges = self.relu(self.conv1(x))
        features = self.pool(self.relu(self.conv2(self.pool(edges))))
        logits = self.head(self.flatten(features))
        self.image("conv1/first_three_channels", edges[:, :3])
        self.tensor("conv1/output", edges[:2])
        self.tensor("head/logits", logits)
        self.scalar("activations/conv1", edges.mean())
        self.scalar("activations/conv2", features.mean())
        return logits


class Trainer:
    """Holds the data that all runs share."""

    def __init__(self) -> None:
        ms.set_context(mode=ms.GRAPH_MODE)
        self._training = shapes(BATCH_SIZE * STEPS_PER_EPOCH, seed=1)
        self._validation = shapes(_VALIDATION_SIZE, seed=2)

    def train(self, recipe: Recipe, base_dir: Path, on_step: Callable[[int], None]) -> None:
        ms.set_seed(7)
        network, folder = ShapeNet(), base_dir / recipe.name
        total = recipe.epochs * STEPS_PER_EPOCH
        rates = [recipe.learning_rate((step + 1) / total) for step in range(total)]
        optimizer = self._optimizer(recipe, network, rates)
        model = ms.Model(network, nn.CrossEntropyLoss(), optimizer, metrics={"accuracy"})
        state = list(model.train_network.get_parameters())
        saved: list[Any] = []

        def after_epoch(context: Any) -> None:
            if context.original_args().cur_epoch_num == recipe.resumes_after_epoch:
                saved.extend(parameter.asnumpy().copy() for parameter in state)

        def after_step(context: Any) -> None:
            on_step(step := context.original_args().cur_step_num)
            ms.set_context(mode=ms.PYNATIVE_MODE if step + 1 in recipe.captured else ms.GRAPH_MODE)

        def fit(initial_epoch: int) -> None:
            collector = SummaryCollector(
                folder,
                collect_freq=2,
                collect_specified_data={
                    "histogram_regular": ".*weight",
                    "collect_hardware": recipe is LIVE,
                },
                custom_lineage_data={"seed": 7, "classes": len(CLASSES)},
            )
            hooks = ms.LambdaCallback(on_train_step_end=after_step, on_train_epoch_end=after_epoch)
            data = _batches(self._training, shuffle=True), _batches(self._validation, shuffle=False)
            callbacks = [collector, hooks]
            if recipe.captured:
                kept = {"tensors": True, "keep_last": _KEPT_STEPS, "overwrite": True}
                callbacks.insert(1, CaptureCollector(folder / DUMP, steps=recipe.captured, **kept))
            model.fit(recipe.epochs, *data, callbacks=callbacks, initial_epoch=initial_epoch)

        _write_note(folder, 0, recipe.note)
        fit(0)
        if recipe.resumes_after_epoch:
            for parameter, value in zip(state, saved):
                parameter.set_data(ms.Tensor(value))
            fit(recipe.resumes_after_epoch)
        _write_note(folder, total, self._report(model))

    def _optimizer(self, recipe: Recipe, network: Any, rates: list[float]) -> Any:
        if recipe.optimizer == "Adam":
            return nn.Adam(network.trainable_params(), rates)
        return nn.Momentum(network.trainable_params(), rates, momentum=0.9)

    def _report(self, model: Any) -> str:
        pictures, labels = self._validation
        is_right = model.predict(ms.Tensor(pictures)).asnumpy().argmax(axis=1) == labels
        lines = (
            f"{name:<10}{np.mean(is_right[labels == i]):6.1%}" for i, name in enumerate(CLASSES)
        )
        return "Validation accuracy by class\n\n" + "\n".join(lines)


def _batches(data: tuple[Any, Any], shuffle: bool) -> Any:
    return dataset.NumpySlicesDataset(data, ["image", "label"], shuffle=shuffle).batch(BATCH_SIZE)


def _write_note(folder: Path, step: int, text: str) -> None:
    with SummaryRecord(folder) as record:
        record.set_mode("eval")
        record.add_value("text", "notes", text)
        record.record(step)
