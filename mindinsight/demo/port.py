"""A small transformer, and its port to MindSpore with a fault in it: `python -m` this module.

MindSpore's `nn.GELU` is the tanh approximation unless it is told otherwise, and PyTorch's is exact.
"""

from __future__ import annotations

import importlib.util
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np

from mindinsight.accuracy.operators.trying import replay
from mindinsight.collect.capturing import capture
from mindinsight.collect.gradient_monitor import GradientMonitor
from mindinsight.collect.record import SummaryRecord
from mindinsight.demo.recipes import GOLDEN, PORTED
from mindinsight.demo.shapes import CLASSES, SIDE, shapes
from mindinsight.model.series import Array

_STEPS, _CAPTURED, _BATCH, _RATE = 20, (1, 2), 8, 0.01
_DEPTH, _WIDTH, _PATCH = 2, 32, 4

Training = tuple[Any, Any, Callable[[Array, Array], float]]
"""A network, its optimizer, and a step, which gives the loss."""


def _initial(place: int, shape: tuple[int, ...], name: str) -> Array:
    """Both networks have their weights in one order, and so get the same."""
    values = np.random.default_rng(place).normal(size=shape) / np.sqrt(np.prod(shape[1:]))
    is_scale = len(shape) == 1 and name.endswith(("weight", "gamma"))
    return np.asarray(values if shape[1:] else values / 20 + is_scale, np.float32)


def _in_torch() -> Training:
    import torch
    from torch import nn

    class Block(nn.Module):  # type: ignore[misc]
        def __init__(self) -> None:
            super().__init__()
            self.norm1, self.norm2 = nn.LayerNorm(_WIDTH), nn.LayerNorm(_WIDTH)
            self.query, self.key, self.value = (nn.Linear(_WIDTH, _WIDTH) for _ in range(3))
            self.up, self.down = nn.Linear(_WIDTH, 4 * _WIDTH), nn.Linear(4 * _WIDTH, _WIDTH)

        def forward(self, x: Any) -> Any:
            h = self.norm1(x)
            scores = self.query(h) @ self.key(h).transpose(1, 2) * _WIDTH**-0.5
            x = x + torch.softmax(scores, -1) @ self.value(h)
            h = nn.functional.gelu(self.up(self.norm2(x)))
            return x + self.down(h)

    class Classifier(nn.Module):  # type: ignore[misc]
        def __init__(self) -> None:
            super().__init__()
            self.patches = nn.Conv2d(3, _WIDTH, _PATCH, _PATCH)
            self.blocks = nn.Sequential(*(Block() for _ in range(_DEPTH)))
            self.head = nn.Linear(_WIDTH, len(CLASSES))

        def forward(self, pictures: Any, labels: Any) -> Any:
            tokens = self.patches(pictures).flatten(2).transpose(1, 2)
            return nn.functional.cross_entropy(self.head(self.blocks(tokens).mean(1)), labels)

    network = Classifier()
    for place, (name, weight) in enumerate(network.named_parameters()):
        weight.data = torch.from_numpy(_initial(place, weight.shape, name))
    optimizer = torch.optim.SGD(network.parameters(), _RATE)

    def train(pictures: Array, labels: Array) -> float:
        optimizer.zero_grad()
        loss = network(torch.from_numpy(pictures), torch.from_numpy(labels.astype(np.int64)))
        loss.backward()
        optimizer.step()
        return float(loss.item())

    return network, optimizer, train


def _in_mindspore(is_faulty: bool) -> Training:
    import mindspore as ms
    from mindspore import nn, ops

    ms.set_context(pynative_synchronize=True, runtime_num_threads=1)  # Small steps gain nothing.

    class Block(nn.Cell):  # type: ignore[misc]
        def __init__(self) -> None:
            super().__init__()
            self.norm1, self.norm2 = (nn.LayerNorm([_WIDTH], epsilon=1e-5) for _ in range(2))
            self.query, self.key, self.value = (nn.Dense(_WIDTH, _WIDTH) for _ in range(3))
            self.up, self.down = nn.Dense(_WIDTH, 4 * _WIDTH), nn.Dense(4 * _WIDTH, _WIDTH)
            self.act = nn.GELU() if is_faulty else nn.GELU(approximate=False)

        def construct(self, x: Any) -> Any:
            h = self.norm1(x)
            scores = self.query(h) @ self.key(h).swapaxes(1, 2) * _WIDTH**-0.5
            x = x + ops.softmax(scores, -1) @ self.value(h)
            h = self.act(self.up(self.norm2(x)))
            return x + self.down(h)

    class Classifier(nn.Cell):  # type: ignore[misc]
        def __init__(self) -> None:
            super().__init__()
            self.patches = nn.Conv2d(3, _WIDTH, _PATCH, _PATCH, "valid", has_bias=True)
            self.blocks = nn.SequentialCell([Block() for _ in range(_DEPTH)])
            self.head = nn.Dense(_WIDTH, len(CLASSES))

        def construct(self, pictures: Any, labels: Any) -> Any:
            tokens = (
                self.patches(pictures).reshape(-1, _WIDTH, (SIDE // _PATCH) ** 2).swapaxes(1, 2)
            )
            return ops.cross_entropy(self.head(self.blocks(tokens).mean(1)), labels)

    network = Classifier()
    for place, (name, weight) in enumerate(network.parameters_and_names()):
        weight.set_data(ms.Tensor(_initial(place, weight.shape, name)))
    optimizer = nn.SGD(network.trainable_params(), _RATE)
    step = nn.TrainOneStepCell(network, optimizer)
    return network, optimizer, lambda *batch: float(step(*map(ms.Tensor, batch)).asnumpy())


def _record(folder: Path, training: Training) -> None:
    network, optimizer, train = training
    batches = zip(*(np.split(part, _STEPS) for part in shapes(_STEPS * _BATCH, seed=1)))
    with (
        SummaryRecord(folder) as record,
        GradientMonitor(network, optimizer, record, every=1),
        capture(network, folder, tensors=True, steps=_CAPTURED, overwrite=True),
    ):
        for step, batch in enumerate(batches, 1):
            record.add_value("scalar", "loss", train(*batch))
            record.record(step)


if __name__ == "__main__":
    has_torch = importlib.util.find_spec("torch") is not None
    _record(Path(sys.argv[1], GOLDEN), _in_torch() if has_torch else _in_mindspore(False))
    _record(port := Path(sys.argv[1], PORTED), _in_mindspore(True))
    replay(port, steps=[1], output=port, parallel=False)
