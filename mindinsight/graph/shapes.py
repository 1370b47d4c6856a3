"""Working out the shapes that a file leaves out, for the common operators of ONNX and TensorFlow.

What no rule covers stays unknown, and so does all that follows from it.
"""

from __future__ import annotations

from collections.abc import Iterable

from mindinsight.graph.folding import folded
from mindinsight.graph.operators import stem
from mindinsight.graph.shape_rules import RULES, SEVERAL, TESTS, Call, Rule
from mindinsight.model.graph import Graph, Origin, TensorType


def infer_shapes(graph: Graph, order: Iterable[int]) -> None:
    if graph.origin not in (Origin.ONNX, Origin.TENSORFLOW):
        return
    for number in order:
        node = graph.nodes[number]
        if node.inputs and node.outputs and (rule := RULES.get(name := stem(node.type))):
            call = Call(graph, node)
            try:
                if node.outputs[0].shape is None:
                    _complete(call, name, rule)
                if node.value is None and node.outputs[0].dtype.startswith("int"):
                    node.value = folded(name, call.types, call.values, call.setting)
            except (LookupError, TypeError, ValueError, ArithmeticError, AttributeError):
                continue  # An operand is unknown, or the file contradicts itself.


def _complete(call: Call, name: str, rule: Rule) -> None:
    node = call.node
    dtype = node.outputs[0].dtype or _dtype(call, name)
    node.outputs = (TensorType(dtype), *node.outputs[1:])
    shapes = SEVERAL[name](call) if name in SEVERAL else [rule(call)]
    if all(size >= 0 for shape in shapes for size in shape if isinstance(size, int)):
        known = tuple(TensorType(dtype, tuple(shape)) for shape in shapes)
        node.outputs = known + node.outputs[len(known) :]


def _dtype(call: Call, name: str) -> str:
    if name in TESTS.split():
        return "bool"
    if name == "shape":
        return "int64"
    if name in ("cast", "constantofshape"):
        return ""  # The reader has set it, if the file names it.
    return call.types[1 if name in ("where", "castlike") else 0].dtype
