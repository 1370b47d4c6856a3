"""What the function for a TensorFlow operator is given, and the ONNX nodes that it leaves."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper

from mindinsight.converter.program.values import UnsupportedError
from mindinsight.core.text import decoded
from mindinsight.formats import tensorboard_tensors
from mindinsight.formats.value_types import TENSORFLOW_NAMES
from mindinsight.formats.wire import parse
from mindinsight.model.series import Array

OPSET = 18
_TO_CHANNELS_FIRST, _TO_CHANNELS_LAST = [0, 3, 1, 2], [0, 2, 3, 1]


def tensor_name(name: str) -> str:
    return name.removesuffix(":0")


@dataclass
class Graph:
    """`channels_first` has, for an image in TensorFlow's layout, the same in ONNX's.

    Operators go on in that layout where they can, so a chain of layers needs no transposing.
    `vectors` are known to have at most one axis, so they fit either layout.
    """

    nodes: list[Any] = field(default_factory=list)
    inputs: list[Any] = field(default_factory=list)
    constants: list[Any] = field(default_factory=list)
    arrays: dict[str, Array] = field(default_factory=dict)
    channels_first: dict[str, str] = field(default_factory=dict)
    vectors: set[str] = field(default_factory=set)

    def is_vector(self, name: str) -> bool:
        return name in self.vectors or (name in self.arrays and self.arrays[name].ndim <= 1)


class Node:
    def __init__(self, graph: Graph, proto: Any, inputs: list[str]) -> None:
        self.graph, self.inputs = graph, inputs
        self.name, self.type = decoded(proto.name), decoded(proto.op)
        self._attributes = {decoded(one.key): one.value for one in proto.attr}
        self._count = 0

    def __getitem__(self, place: int) -> str:
        return self.inputs[place]

    def attribute(self, name: str, default: Any = None) -> Any:
        if (value := self._attributes.get(name)) is None or not (kind := value.WhichOneof("value")):
            return default
        content = getattr(value, kind)
        return list(content.i) if kind == "list" else decoded(content) if kind == "s" else content

    def dtype(self, *names: str) -> np.dtype[Any]:
        number = next(filter(None, map(self.attribute, names or ["T"])), 1)
        return np.dtype(TENSORFLOW_NAMES.get(number, "?unknown").replace("string", "object"))

    def element_type(self, *names: str) -> int:
        return int(helper.np_dtype_to_tensor_dtype(self.dtype(*names)))

    @property
    def has_constant_inputs(self) -> bool:
        return all(name in self.graph.arrays for name in self.inputs)

    def array(self, place: int) -> Array:
        if self[place] not in self.graph.arrays:
            raise UnsupportedError
        return self.graph.arrays[self[place]]

    def constant(self, values: Any, dtype: Any = np.int64, name: str = "") -> str:
        """Only one with a `name` counts as a parameter."""
        name = name or f"/{self._fresh()}"
        self.graph.arrays[name] = np.asarray(values, dtype)
        self.graph.constants.append(numpy_helper.from_array(self.graph.arrays[name], name))
        return name

    def stored(self) -> str:
        tensor = parse("tb.Tensor", self.attribute("value").SerializeToString())
        values = tensorboard_tensors.numeric(tensor).values
        return self.constant(values, values.dtype, self.name)

    def number(self, value: float) -> str:
        return self.constant(value, self.dtype())

    def add(self, kind: str, *inputs: str, **attributes: Any) -> str:
        return self.several(kind, 1, *inputs, **attributes)[0]

    def several(self, kind: str, count: int, *inputs: str, **attributes: Any) -> list[str]:
        outputs = [self._fresh() for _ in range(count)]
        self.graph.nodes.append(helper.make_node(kind, inputs, outputs, outputs[0], **attributes))
        return outputs

    def long(self, place: int) -> str:
        """ONNX wants sizes and axes as int64."""
        return self.add("Cast", self[place], to=TensorProto.INT64)

    def axes(self, place: int) -> str:
        return self.constant(self.array(place).ravel())

    def image(self) -> str:
        """Its first input, with the channels first."""
        if self.attribute("data_format") == "NCHW":
            return self[0]
        known = self.graph.channels_first.get(self[0])
        return known or self.add("Transpose", self[0], perm=_TO_CHANNELS_FIRST)

    def as_image(self, result: str) -> str:
        """A result with the channels first, as TensorFlow would have it."""
        if self.attribute("data_format") == "NCHW":
            return result
        last = self.add("Transpose", result, perm=_TO_CHANNELS_LAST)
        self.graph.channels_first[last] = result
        return last

    def as_channels_first(self) -> list[str] | None:
        """Its inputs in that layout, if they are images that are at hand so, and vectors."""
        known, arrays = self.graph.channels_first, self.graph.arrays
        if not any(name in known for name in self.inputs):
            return None
        if not all(name in known or self.graph.is_vector(name) for name in self.inputs):
            return None
        scalars = [name for name in self.inputs if name in arrays and not arrays[name].ndim]
        spread = self.constant([-1, 1, 1])
        return [
            known.get(name) or (name if name in scalars else self.add("Reshape", name, spread))
            for name in self.inputs
        ]

    def declare_input(self) -> None:
        told = self.attribute("shape")
        # Old releases write no sizes both for a scalar and for an unknown shape.
        shape = [one.size if one.size >= 0 else None for one in told.dim] if told else []
        kind = self.element_type("dtype", "T")
        self.graph.inputs.append(helper.make_tensor_value_info(self.name, kind, shape or None))

    def finish(self, results: str | list[str]) -> None:
        """Gives the results TensorFlow's names."""
        for slot, result in enumerate([results] if isinstance(results, str) else results):
            if (name := tensor_name(f"{self.name}:{slot}")) != result:
                self.graph.nodes.append(helper.make_node("Identity", [result], [name]))
                if result in self.graph.vectors:
                    self.graph.vectors.add(name)
                known: Any
                for known in (self.graph.arrays, self.graph.channels_first):
                    known.update({name: known[result]} if result in known else {})

    def leave_unconverted(self, outputs: int) -> None:
        names = [tensor_name(f"{self.name}:{slot}") for slot in range(max(outputs, 1))]
        node = helper.make_node(self.type, self.inputs, names, self.name, domain="tensorflow")
        self.graph.nodes.append(node)

    def _fresh(self) -> str:
        self._count += 1
        return f"{self.name}#{self._count}"
