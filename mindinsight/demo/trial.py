"""One trial of the demo's study. It is plain NumPy, so that a trial takes about a second."""

from __future__ import annotations

from typing import Any

import numpy as np

from mindinsight.collect.record import SummaryRecord
from mindinsight.demo.shapes import CLASSES, shapes
from mindinsight.optimizer import HyperConfig

_STEPS, _BATCH_SIZE = 600, 64


def _forward(weights: list[Any], pictures: Any) -> tuple[Any, Any]:
    """The hidden layer, and each class's probability."""
    hidden = np.maximum(pictures @ weights[0], 0)
    logits = hidden @ weights[1]
    odds = np.exp(logits - logits.max(axis=1, keepdims=True))
    return hidden, odds / odds.sum(axis=1, keepdims=True)


def _data(count: int, seed: int) -> tuple[Any, Any]:
    pictures, labels = shapes(count, seed)
    return 4 * pictures.mean(axis=1).reshape(count, -1) - 1, labels


def main() -> None:
    config, random = HyperConfig(), np.random.default_rng(0)
    rate, width = config.params.learning_rate, config.params.width
    (pictures, labels), (held, truth) = _data(4000, seed=1), _data(500, seed=2)
    sizes = (pictures.shape[1], width), (width, len(CLASSES))
    weights = [random.normal(0, size[0] ** -0.5, size).astype(np.float32) for size in sizes]
    speeds = [np.zeros_like(matrix) for matrix in weights]
    with SummaryRecord(config.summary_dir) as record, np.errstate(all="ignore"):
        for step in range(1, _STEPS + 1):
            batch = random.integers(len(labels), size=_BATCH_SIZE)
            hidden, chances = _forward(weights, pictures[batch])
            is_right = np.eye(len(CLASSES), dtype=np.float32)[labels[batch]]
            slope = (chances - is_right) / _BATCH_SIZE
            gradients = pictures[batch].T @ (slope @ weights[1].T * (hidden > 0)), hidden.T @ slope
            for matrix, speed, gradient in zip(weights, speeds, gradients):
                speed[...] = config.params.momentum * speed + gradient
                matrix -= rate * speed
            if step % 20 == 0:
                accuracy = np.mean(_forward(weights, held)[1].argmax(axis=1) == truth)
                record.add_value("scalar", "loss/auto", -np.log(chances[is_right > 0]).mean())
                record.add_value("scalar", "eval/accuracy", accuracy)
                record.record(step)


if __name__ == "__main__":
    main()
