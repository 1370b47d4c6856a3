"""A computation graph. Every format that holds one is read into these types."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from enum import Enum
from typing import Any, NamedTuple, Union

Dimension = Union[int, str, None]
"""A size, the name of one that is not fixed, or None if nothing is known of it."""
Shape = tuple[Dimension, ...]

ROOT = 0
"""The scope that holds all others."""
CONTROL = -1
"""In place of a slot: the edge only says what must run first."""
MAX_QUOTE_LENGTH = 200
"""How many characters of a source line are quoted."""


class Role(str, Enum):
    """What a node is to the computation."""

    OPERATOR = "operator"
    INPUT = "input"
    OUTPUT = "output"
    PARAMETER = "parameter"
    CONSTANT = "constant"
    MISSING = "missing"
    """It stands for an input that the graph names, but does not define."""


STORED = (Role.PARAMETER, Role.CONSTANT)
"""The roles of nodes whose values the model itself holds."""


class Origin(str, Enum):
    """Whose conventions a graph's operators follow."""

    MINDSPORE = "MindSpore"
    ONNX = "ONNX"
    TENSORFLOW = "TensorFlow"
    TORCHSCRIPT = "TorchScript"
    KERAS = "Keras"
    TRACE = "traced"


class TensorType(NamedTuple):
    """`dtype` is empty, and `shape` None, where the file does not say."""

    dtype: str = ""
    shape: Shape | None = None

    @property
    def size(self) -> int | None:
        """The number of elements. A dimension that is not fixed counts as 1."""
        if self.shape is None:
            return None
        return math.prod(size for size in self.shape if isinstance(size, int))

    @property
    def is_float(self) -> bool:
        return "float" in self.dtype

    def __str__(self) -> str:
        if self.shape is None:
            return self.dtype or "?"
        sizes = ", ".join("?" if size is None else str(size) for size in self.shape)
        return f"{self.dtype}[{sizes}]"


UNKNOWN = TensorType()


class Input(NamedTuple):
    """An output of another node, by their numbers."""

    node: int
    slot: int = 0


class Scope(NamedTuple):
    """A cell, a module or a name's prefix. `type` is its class. Its parent has a lower number."""

    name: str
    type: str
    parent: int


@dataclass(eq=False)
class Node:
    """`name` need not be unique: a node is known by its number."""

    name: str
    type: str
    role: Role = Role.OPERATOR
    scope: int = ROOT
    outputs: tuple[TensorType, ...] = ()
    attributes: dict[str, Any] = field(default_factory=dict)
    source: tuple[str, ...] = ()
    """The lines of code that made it, the innermost first."""
    inputs: list[Input] = field(default_factory=list)
    value: Any = None
    """What a small constant holds. A tensor is a flat list."""
    is_counted: bool = True
    """Whether the format counts it as a node. Some list inputs and weights apart."""

    def output(self, slot: int = 0) -> TensorType:
        return self.outputs[slot] if 0 <= slot < len(self.outputs) else UNKNOWN


@dataclass(eq=False)
class Graph:
    """`problems` says what the file got wrong. It may have cycles."""

    origin: Origin
    nodes: list[Node] = field(default_factory=list)
    scopes: list[Scope] = field(default_factory=lambda: [Scope("", "", ROOT)])
    problems: list[str] = field(default_factory=list)

    def type_of(self, source: Input) -> TensorType:
        return self.nodes[source.node].output(source.slot)

    def operands(self, node: Node) -> list[TensorType]:
        return [self.type_of(source) for source in node.inputs if source.slot != CONTROL]


@dataclass(frozen=True)
class Model:
    """What a file or a record holds: a graph, under the name "", and the functions that it calls.

    Each is built only when it is asked for. `default` names the one that does the model's work.
    """

    format: str
    parts: dict[str, Callable[[], Graph]]
    default: str = ""


def joined(graphs: Iterable[tuple[str, Graph]]) -> Graph:
    """Several graphs as one, each in a scope of its name. It takes over their nodes."""
    whole = Graph(Origin.MINDSPORE)
    for name, graph in graphs:
        first_node, first_scope = len(whole.nodes), len(whole.scopes)
        whole.origin = graph.origin
        whole.scopes.append(Scope(name, "", ROOT))
        whole.scopes += [s._replace(parent=s.parent + first_scope) for s in graph.scopes[1:]]
        for node in graph.nodes:
            node.scope += first_scope
            node.inputs = [Input(source + first_node, slot) for source, slot in node.inputs]
        whole.nodes += graph.nodes
        whole.problems += [f"{name}: {problem}" for problem in graph.problems]
    return whole
