"""The tensors and operators of a model."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np

from mindinsight.model.series import Array

Size = Any
"""An int, or a SymPy expression of the sizes that only the inputs tell."""


class UnsupportedError(Exception):
    """An operator cannot be converted. The message says why, as the end of a sentence."""


@dataclass(eq=False)
class Value:
    """A tensor: an input, what a `producer` gives, a constant, or a short list of `sizes`.

    A constant is read by `load` each time, so that a model's weights are never all in memory.
    Two with one `key` are the same weight. `source` is the weight that it comes from, and
    `recipe` the operator that made it, if that does more than move its elements about.
    """

    name: str
    dtype: np.dtype[Any] | None
    shape: tuple[Size, ...] | None
    producer: Node | None = None
    load: Callable[[], Array] | None = None
    sizes: Array | None = None
    is_trained: bool = False
    key: str = ""
    source: Value | None = None
    recipe: Node | None = None

    @staticmethod
    def of(array: Any, name: str = "") -> Value:
        values = np.asarray(array)
        return Value(name, values.dtype, values.shape, load=lambda: values)

    @property
    def is_constant(self) -> bool:
        return self.load is not None

    @property
    def count(self) -> Size:
        return math.prod(self.known_shape)

    @property
    def known_shape(self) -> tuple[Size, ...]:
        if self.shape is None:
            raise UnsupportedError("the number of its input's dimensions cannot be worked out")
        return self.shape

    @property
    def array(self) -> Array:
        assert self.load
        return self.load()

    @property
    def scalar(self) -> Any:
        """Its one element, if it is a constant that has only one."""
        return self.array.item() if self.load and self.count == 1 else None

    def changed(self, how: str, change: Callable[[Array], Array]) -> Value:
        """A constant that is made from this one. `change` may only move elements about."""
        shape = change(np.broadcast_to(False, self.known_shape)).shape
        key = self.key and f"{self.key}|{how}".replace("|transposed|transposed", "")
        return replace(self, shape=shape, load=lambda: change(self.array), key=key)

    def transposed(self) -> Value:
        return self.changed("transposed", np.transpose)

    def reshaped(self, *shape: int) -> Value:
        is_same = shape == self.shape
        return self if is_same else self.changed(str(shape), lambda one: one.reshape(shape))


@dataclass(eq=False)
class Node:
    """An operator of ONNX. An input or output that is left out is None."""

    type: str
    name: str
    inputs: list[Any]
    outputs: list[Any]
    attributes: dict[str, Any]
    opset: int
    scope: tuple[str, ...] = ()
    place: str = ""
    """The line of the source that made it, if the exporter says."""


@dataclass
class Program:
    """`origins` has a tensor and an axis for each unknown size. `classes` are by scope."""

    inputs: list[Value] = field(default_factory=list)
    outputs: dict[str, Value] = field(default_factory=dict)
    nodes: list[Node] = field(default_factory=list)
    origins: dict[Size, tuple[Value, int]] = field(default_factory=dict)
    classes: dict[tuple[str, ...], str] = field(default_factory=dict)


def is_static(*sizes: Size) -> bool:
    return all(isinstance(size, int) for size in sizes)
