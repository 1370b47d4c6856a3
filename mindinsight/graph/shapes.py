"""Working out the shapes that a file leaves out, for the common operators of ONNX and TensorFlow.

What no rule covers stays unknown, and so does all that follows from it.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from itertools import zip_longest
from typing import Any

from mindinsight.graph.folding import folded, sliced
from mindinsight.graph.operators import stem
from mindinsight.model.graph import CONTROL, Dimension, Graph, Node, Origin, Shape, TensorType


class _Call:
    """A node with its operands. What is not known raises, which ends the rule."""

    def __init__(self, graph: Graph, node: Node) -> None:
        self.node, self.is_onnx = node, graph.origin is Origin.ONNX
        self.types = graph.operands(node)
        self.values = [graph.nodes[n].value for n, slot in node.inputs if slot != CONTROL]

    def shape(self, place: int = 0) -> list[Any]:
        if (shape := self.types[place].shape) is None:
            raise LookupError
        return list(shape)

    def shapes(self) -> list[list[Any]]:
        return [self.shape(place) for place in range(len(self.types))]

    def setting(self, name: str, default: Any = None, place: int | None = None) -> Any:
        """An attribute, or the constant operand that took its place in later versions."""
        if name in self.node.attributes or place is None or place >= len(self.values):
            return self.node.attributes.get(name, default)
        return list(self.values[place])


Rule = Callable[[_Call], "Sequence[Dimension]"]


def infer_shapes(graph: Graph, order: Iterable[int]) -> None:
    if graph.origin not in (Origin.ONNX, Origin.TENSORFLOW):
        return
    for number in order:
        node = graph.nodes[number]
        if node.inputs and node.outputs and (rule := _RULES.get(name := stem(node.type))):
            call = _Call(graph, node)
            try:
                if node.outputs[0].shape is None:
                    _complete(call, name, rule)
                if node.value is None and node.outputs[0].dtype.startswith("int"):
                    node.value = folded(name, call.types, call.values, call.setting)
            except (LookupError, TypeError, ValueError, ArithmeticError):
                continue  # An operand is unknown, or the file contradicts itself.


def _complete(call: _Call, name: str, rule: Rule) -> None:
    node = call.node
    dtype = node.outputs[0].dtype or _dtype(call, name)
    node.outputs = (TensorType(dtype), *node.outputs[1:])
    shapes = _split(call) if name == "split" else [rule(call)]
    if all(size >= 0 for shape in shapes for size in shape if isinstance(size, int)):
        known = tuple(TensorType(dtype, tuple(shape)) for shape in shapes)
        node.outputs = known + node.outputs[len(known) :]


def _dtype(call: _Call, name: str) -> str:
    if name in _TESTS.split():
        return "bool"
    if name == "shape":
        return "int64"
    if name in ("cast", "constantofshape"):
        return ""  # The reader has set it, if the file names it.
    return call.types[1 if name in ("where", "castlike") else 0].dtype


def _broadcast(shapes: Iterable[Sequence[Dimension]]) -> Shape:
    def joint(sizes: Sequence[Dimension]) -> Dimension:
        others = {size for size in sizes if size != 1}
        fixed = [size for size in others if isinstance(size, int)]
        return max(fixed) if fixed else None if len(others) > 1 else next(iter(others), 1)

    return tuple(map(joint, zip_longest(*map(reversed, map(list, shapes)), fillvalue=1)))[::-1]


def _product(sizes: Sequence[Any]) -> Dimension:
    others = [size for size in sizes if size != 1]
    if all(isinstance(size, int) for size in others):
        return int(math.prod(others))
    return others[0] if len(others) == 1 else None


def _window(call: _Call, kernel: Sequence[int], channels: Dimension) -> list[Dimension]:
    """After a convolution or a pooling."""
    shape, rank = call.shape(), len(kernel)
    is_last = not call.is_onnx and call.setting("data_format", "NHWC") == "NHWC"
    spatial = slice(1, -1) if is_last else slice(2, None)
    own = slice(None) if call.is_onnx else spatial
    strides, dilations = (
        call.setting(name, [1] * len(shape))[own] for name in ("strides", "dilations")
    )
    pads = call.setting("pads", [0] * 2 * rank)
    padding = call.setting("auto_pad" if call.is_onnx else "padding", "")
    if padding == "EXPLICIT":
        raise LookupError
    sizes: list[Dimension] = []
    for axis, size in enumerate(shape[spatial]):
        if not isinstance(size, int):
            sizes.append(None)
        elif padding.startswith("SAME"):
            sizes.append(-(-size // strides[axis]))
        else:
            room = size + pads[axis] + pads[rank + axis] - dilations[axis] * (kernel[axis] - 1) - 1
            rounded = math.ceil if call.setting("ceil_mode") else math.floor
            sizes.append(rounded(room / strides[axis]) + 1)
    channels = shape[-1 if is_last else 1] if channels is None else channels
    return [shape[0], *sizes, channels] if is_last else [shape[0], channels, *sizes]


def _pool(call: _Call) -> list[Dimension]:
    if call.is_onnx:
        return _window(call, call.setting("kernel_shape"), None)
    is_first = call.setting("data_format") == "NCHW"
    return _window(call, call.setting("ksize")[slice(2, None) if is_first else slice(1, -1)], None)


def _matmul(call: _Call) -> list[Dimension]:
    a, b = call.shape(0), call.shape(1)
    if any(map(call.setting, ("transA", "transpose_a", "adj_x"))):
        a[-2:] = a[-1], a[-2]
    if any(map(call.setting, ("transB", "transpose_b", "adj_y"))):
        b[-2:] = b[-1], b[-2]
    return [*_broadcast([a[:-2], b[:-2]]), *a[-2:-1], *(b[-1:] if len(b) > 1 else [])]


def _reshape(call: _Call) -> list[Dimension]:
    wanted, old = call.setting("shape", place=1), call.types[0].shape
    keeps = call.is_onnx and not call.setting("allowzero")
    sizes = [call.shape()[i] if size == 0 and keeps else size for i, size in enumerate(wanted)]
    if -1 in sizes:
        rest, given = list(old or [None]), [size for size in sizes if size != -1]
        for size in [size for size in given if size is not None and size in rest]:
            if size in rest:
                rest.remove(size)
                given.remove(size)
        total, part = _product(rest), _product(given)
        is_fixed = isinstance(total, int) and isinstance(part, int)
        sizes[sizes.index(-1)] = total // part if is_fixed else total if part == 1 else None  # type: ignore[operator]
    return sizes


def _flatten(call: _Call) -> list[Dimension]:
    shape, axis = call.shape(), call.setting("axis", 1)
    return [_product(shape[:axis]), _product(shape[axis:])]


def _concat(call: _Call) -> list[Dimension]:
    shapes = call.shapes() if call.is_onnx else call.shapes()[:-1]
    axis = call.setting("axis") if call.is_onnx else call.values[-1][0]
    sizes = [shape[axis] for shape in shapes]
    shapes[0][axis] = sum(sizes) if all(isinstance(size, int) for size in sizes) else None
    return shapes[0]


def _split(call: _Call) -> list[list[Dimension]]:
    if call.is_onnx:
        shape, axis, count = call.shape(), call.setting("axis", 0), len(call.node.outputs)
    else:
        shape, axis, count = call.shape(1), call.values[0][0], min(call.setting("num_split"), 1000)
    sizes = call.setting("split", place=1) if call.is_onnx else None
    if sizes is None:
        each = -(-shape[axis] // count)
        sizes = [min(each, shape[axis] - each * part) for part in range(count)]
    axis %= len(shape)
    return [[*shape[:axis], size, *shape[axis + 1 :]] for size in sizes]


def _transpose(call: _Call) -> list[Dimension]:
    shape = call.shape()
    return [shape[axis] for axis in call.setting("perm", range(len(shape))[::-1], 1)]


def _unsqueeze(call: _Call) -> list[Dimension]:
    shape, axes = call.shape(), call.setting("axes", place=1)
    for axis in sorted(axis % (len(shape) + len(axes)) for axis in axes):
        shape.insert(axis, 1)
    return shape


def _squeeze(call: _Call) -> list[Dimension]:
    shape = call.shape()
    axes = {a % len(shape) for a in call.setting("squeeze_dims") or call.setting("axes", [], 1)}
    return [size for i, size in enumerate(shape) if (i not in axes if axes else size != 1)]


def _reduce(call: _Call) -> list[Dimension]:
    shape = call.shape()
    axes = {axis % len(shape) for axis in call.setting("axes", [], 1)} or range(len(shape))
    keeps = call.setting("keepdims", 1) if call.is_onnx else call.setting("keep_dims")
    return [1 if i in axes else size for i, size in enumerate(shape) if keeps or i not in axes]


def _gather(call: _Call) -> list[Dimension]:
    shape = call.shape()
    axis = (call.values[2][0] if len(call.values) > 2 else call.setting("axis", 0)) % len(shape)
    return [*shape[:axis], *call.shape(1), *shape[axis + 1 :]]


def _slice(call: _Call) -> list[Dimension]:
    if not call.is_onnx:
        raise LookupError
    shape = call.shape()
    for axis, part in sliced(call.setting):
        is_fixed = isinstance(shape[axis], int) and part is not None
        shape[axis] = len(range(shape[axis])[part or slice(0)]) if is_fixed else None
    return shape


def _shape(call: _Call) -> list[Dimension]:
    return [len(call.shape()[call.setting("start") : call.setting("end")])]


_TESTS = "equal less greater lessorequal greaterorequal and or not isnan isinf"
_FAMILIES: dict[str, Rule] = {
    "relu relu6 leakyrelu prelu elu selu gelu sigmoid hardsigmoid hardswish tanh erf exp log sqrt "
    "rsqrt neg abs floor reciprocal sin cos square softmax logsoftmax softplus clip dropout "
    "identity cast castlike lrn batchnormalization layernormalization instancenormalization "
    "biasadd fusedbatchnorm trilu cumsum readvariableop stopgradient split": _Call.shape,
    f"add addn sub mul div realdiv pow maximum minimum where {_TESTS}": (
        lambda call: _broadcast(call.shapes())
    ),
    "sum max min mean": lambda call: _broadcast(call.shapes()) if call.is_onnx else _reduce(call),
    "conv": lambda call: _window(call, call.shape(1)[2:], call.shape(1)[0]),
    "conv2d": lambda call: _window(call, call.shape(1)[:2], call.shape(1)[3]),
    "depthwiseconv2dnative": (
        lambda call: _window(call, call.shape(1)[:2], _product(call.shape(1)[2:]))
    ),
    "maxpool averagepool avgpool": _pool,
    "globalaveragepool globalmaxpool": lambda call: call.shape()[:2] + [1] * len(call.shape()[2:]),
    "matmul gemm batchmatmul": _matmul,
    "reshape": _reshape,
    "flatten": _flatten,
    "concat": _concat,
    "transpose": _transpose,
    "unsqueeze expanddims": _unsqueeze,
    "squeeze": _squeeze,
    "reducemean reducesum reducemax reducemin": _reduce,
    "gather": _gather,
    "slice": _slice,
    "shape": _shape,
    "expand": lambda call: _broadcast([call.shape(), call.values[1]]),
    "constantofshape fill": lambda call: list(call.values[0]),
}
_RULES = {name: rule for names, rule in _FAMILIES.items() for name in names.split()}
