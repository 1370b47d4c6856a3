"""A ResNet-50 and a transformer, whose graphs the demo shows."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import mindspore as ms
import numpy as np
from mindspore import nn, ops

from mindinsight.collect.record import SummaryRecord

LENGTH, WORDS = 16, 100
_HEADS = 4


def _convolution(given: int, width: int, size: int, stride: int = 1) -> Any:
    return nn.Conv2d(given, width, size, stride, weight_init="zeros")


class Bottleneck(nn.Cell):  # type: ignore[misc]
    def __init__(self, given: int, width: int, stride: int) -> None:
        super().__init__()
        self.conv1, self.bn1 = _convolution(given, width, 1), nn.BatchNorm2d(width)
        self.conv2, self.bn2 = _convolution(width, width, 3, stride), nn.BatchNorm2d(width)
        self.conv3, self.bn3 = _convolution(width, 4 * width, 1), nn.BatchNorm2d(4 * width)
        self.relu = nn.ReLU()
        self.downsample = None
        if given != 4 * width:
            projection = _convolution(given, 4 * width, 1, stride)
            self.downsample = nn.SequentialCell(projection, nn.BatchNorm2d(4 * width))

    def construct(self, x: Any) -> Any:
        y = self.relu(self.bn1(self.conv1(x)))
        y = self.relu(self.bn2(self.conv2(y)))
        y = self.bn3(self.conv3(y))
        return self.relu(y + (x if self.downsample is None else self.downsample(x)))


class ResNet50(nn.Cell):  # type: ignore[misc]
    def __init__(self) -> None:
        super().__init__()
        self.conv1, self.bn1 = _convolution(3, 64, 7, 2), nn.BatchNorm2d(64)
        self.relu, self.maxpool = nn.ReLU(), nn.MaxPool2d(3, 2, "same")
        for stage, depth in enumerate((3, 4, 6, 3)):
            width = 64 << stage
            first = Bottleneck(2 * width if stage else 64, width, 2 if stage else 1)
            others = [Bottleneck(4 * width, width, 1) for _ in range(depth - 1)]
            setattr(self, f"layer{stage + 1}", nn.SequentialCell(first, *others))
        self.fc = nn.Dense(2048, 1000, weight_init="zeros")

    def construct(self, images: Any) -> Any:
        x = self.maxpool(self.relu(self.bn1(self.conv1(images))))
        x = self.layer4(self.layer3(self.layer2(self.layer1(x))))
        return self.fc(x.mean((2, 3)))


class Attention(nn.Cell):  # type: ignore[misc]
    def __init__(self, width: int) -> None:
        super().__init__()
        self.query, self.key, self.value, self.out = (nn.Dense(width, width) for _ in range(4))

    def construct(self, x: Any) -> Any:
        heads = (x.shape[0], x.shape[1], _HEADS, -1)
        query = self.query(x).reshape(heads).transpose(0, 2, 1, 3)
        key = self.key(x).reshape(heads).transpose(0, 2, 3, 1)
        value = self.value(x).reshape(heads).transpose(0, 2, 1, 3)
        weights = ops.softmax(ops.matmul(query, key) * 0.25)
        return self.out(ops.matmul(weights, value).transpose(0, 2, 1, 3).reshape(x.shape))


class Layer(nn.Cell):  # type: ignore[misc]
    def __init__(self, width: int, is_mixed: bool) -> None:
        super().__init__()
        self.attention, self.norm1 = Attention(width), nn.LayerNorm((width,))
        wide = nn.Dense(width, 4 * width)
        self.feed_forward = nn.SequentialCell(wide, nn.GELU(), nn.Dense(4 * width, width))
        self.norm2 = nn.LayerNorm((width,))
        if is_mixed:
            self.feed_forward.to_float(ms.float16)

    def construct(self, x: Any) -> Any:
        x = self.norm1(x + self.attention(x))
        return self.norm2(x + self.feed_forward(x).float())


class Transformer(nn.Cell):  # type: ignore[misc]
    """If `is_mixed`, its feed-forward layers compute in float16."""

    def __init__(self, depth: int = 6, width: int = 64, is_mixed: bool = False) -> None:
        super().__init__()
        self.embedding = nn.Embedding(WORDS, width)
        self.positions = ms.Parameter(np.zeros((LENGTH, width), np.float32), "positions")
        self.layers = nn.CellList([Layer(width, is_mixed) for _ in range(depth)])
        self.head = nn.Dense(width, WORDS)

    def construct(self, tokens: Any) -> Any:
        x = self.embedding(tokens) + self.positions
        for layer in self.layers:
            x = layer(x)
        return self.head(x)


def examples() -> dict[str, tuple[Any, Any]]:
    """Each network with its input."""
    tokens = ms.Tensor(np.zeros((2, LENGTH), np.int32))
    return {
        "resnet50": (ResNet50(), ms.Tensor(np.zeros((1, 3, 224, 224), np.float32))),
        "transformer": (Transformer(), tokens),
        "transformer-float16": (Transformer(is_mixed=True), tokens),
    }


def record_graphs(folder: Path) -> None:
    ms.set_context(mode=ms.PYNATIVE_MODE)
    with SummaryRecord(folder) as record:
        for name, (network, example) in examples().items():
            record.add_graph(network, example, name)
