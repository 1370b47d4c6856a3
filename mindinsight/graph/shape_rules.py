"""The shapes of the results of the common operators of ONNX and TensorFlow."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable, Sequence
from itertools import zip_longest
from typing import Any

from mindinsight.graph.folding import sliced
from mindinsight.model.graph import CONTROL, Dimension, Graph, Node, Origin, Shape


class Call:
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


Rule = Callable[[Call], "Sequence[Dimension]"]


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


def _window(call: Call, kernel: Sequence[int], channels: Dimension) -> list[Dimension]:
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


def _pool(call: Call) -> list[Dimension]:
    if call.is_onnx:
        return _window(call, call.setting("kernel_shape"), None)
    is_first = call.setting("data_format") == "NCHW"
    return _window(call, call.setting("ksize")[slice(2, None) if is_first else slice(1, -1)], None)


def _matmul(call: Call) -> list[Dimension]:
    a, b = call.shape(0), call.shape(1)
    if any(map(call.setting, ("transA", "transpose_a", "adj_x"))):
        a[-2:] = a[-1], a[-2]
    if any(map(call.setting, ("transB", "transpose_b", "adj_y"))):
        b[-2:] = b[-1], b[-2]
    return [*_broadcast([a[:-2], b[:-2]]), *a[-2:-1], *(b[-1:] if len(b) > 1 else [])]


def _reshape(call: Call) -> list[Dimension]:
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


def _flatten(call: Call) -> list[Dimension]:
    shape, axis = call.shape(), call.setting("axis", 1)
    return [_product(shape[:axis]), _product(shape[axis:])]


def _concat(call: Call) -> list[Dimension]:
    shapes = call.shapes() if call.is_onnx else call.shapes()[:-1]
    axis = call.setting("axis") if call.is_onnx else call.values[-1][0]
    sizes = [shape[axis] for shape in shapes]
    shapes[0][axis] = sum(sizes) if all(isinstance(size, int) for size in sizes) else None
    return shapes[0]


def _split(call: Call) -> list[list[Dimension]]:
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


def _recurrent(call: Call) -> list[list[Dimension]]:
    """The whole sequence, and then the last states."""
    if not call.is_onnx or call.setting("layout"):
        raise LookupError
    (steps, batch, _), (directions, _, width) = call.shape(), call.shape(2)
    states = [[directions, batch, width]] * (len(call.node.outputs) - 1)
    return [[steps, directions, batch, width], *states]


def _spread(call: Call) -> list[Dimension]:
    """After a transposed convolution."""
    (batch, _, *sizes), (_, filters, *kernel) = call.shape(), call.shape(1)
    if call.setting("output_shape") or call.setting("auto_pad", "NOTSET") != "NOTSET":
        raise LookupError
    rank = len(kernel)
    strides, dilations = (call.setting(name, [1] * rank) for name in ("strides", "dilations"))
    pads, extra = call.setting("pads", [0] * 2 * rank), call.setting("output_padding", [0] * rank)
    for axis, size in enumerate(sizes):
        reach = dilations[axis] * (kernel[axis] - 1) + 1 + extra[axis] - sum(pads[axis::rank])
        sizes[axis] = strides[axis] * (size - 1) + reach if isinstance(size, int) else None
    return [batch, filters * call.setting("group", 1), *sizes]


def _resize(call: Call) -> list[Dimension]:
    """Its last operand is the sizes, or the factors."""
    shape, wanted = call.shape(), list(call.values[-1])
    if len(wanted) != len(shape) or not call.types[-1].is_float:
        return wanted if len(wanted) == len(shape) else [None] * len(shape)
    return [
        size if factor == 1 else math.floor(size * factor) if isinstance(size, int) else None
        for size, factor in zip(shape, wanted)
    ]


def _pad(call: Call) -> list[Dimension]:
    shape, pads = call.shape(), call.setting("pads", place=1)
    if len(pads) != 2 * len(shape):
        raise LookupError
    ends = zip(pads, pads[len(shape) :]) if call.is_onnx else zip(pads[::2], pads[1::2])
    return [
        size + sum(own) if isinstance(size, int) else None if any(own) else size
        for size, own in zip(shape, ends)
    ]


def _transpose(call: Call) -> list[Dimension]:
    shape = call.shape()
    return [shape[axis] for axis in call.setting("perm", range(len(shape))[::-1], 1)]


def _unsqueeze(call: Call) -> list[Dimension]:
    shape, axes = call.shape(), call.setting("axes", place=1)
    for axis in sorted(axis % (len(shape) + len(axes)) for axis in axes):
        shape.insert(axis, 1)
    return shape


def _squeeze(call: Call) -> list[Dimension]:
    shape = call.shape()
    axes = {a % len(shape) for a in call.setting("squeeze_dims") or call.setting("axes", [], 1)}
    return [size for i, size in enumerate(shape) if (i not in axes if axes else size != 1)]


def _reduce(call: Call) -> list[Dimension]:
    shape = call.shape()
    axes = {axis % len(shape) for axis in call.setting("axes", [], 1)} or range(len(shape))
    keeps = call.setting("keepdims", 1) if call.is_onnx else call.setting("keep_dims")
    return [1 if i in axes else size for i, size in enumerate(shape) if keeps or i not in axes]


def _gather(call: Call) -> list[Dimension]:
    shape = call.shape()
    axis = (call.values[2][0] if len(call.values) > 2 else call.setting("axis", 0)) % len(shape)
    return [*shape[:axis], *call.shape(1), *shape[axis + 1 :]]


def _slice(call: Call) -> list[Dimension]:
    if not call.is_onnx:
        raise LookupError
    shape = call.shape()
    for axis, part in sliced(call.setting):
        is_fixed = isinstance(shape[axis], int) and part is not None
        shape[axis] = len(range(shape[axis])[part or slice(0)]) if is_fixed else None
    return shape


def _shape(call: Call) -> list[Dimension]:
    return [len(call.shape()[call.setting("start") : call.setting("end")])]


TESTS = "equal less greater lessorequal greaterorequal and or not isnan isinf"
_FAMILIES: dict[str, Rule] = {
    "relu relu6 leakyrelu prelu elu selu gelu sigmoid hardsigmoid hardswish tanh erf exp log sqrt "
    "rsqrt neg abs floor reciprocal sin cos square softmax logsoftmax softplus clip dropout "
    "identity cast castlike lrn batchnormalization layernormalization instancenormalization "
    "biasadd fusedbatchnorm trilu cumsum readvariableop stopgradient "
    "split lstm gru rnn": Call.shape,
    f"add addn sub mul div realdiv pow maximum minimum where {TESTS}": (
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
    "convtranspose": _spread,
    "resize upsample": _resize,
    "pad": _pad,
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
SEVERAL = {"split": _split, "lstm": _recurrent, "gru": _recurrent, "rnn": _recurrent}
"""For operators with several outputs."""
RULES = {name: rule for names, rule in _FAMILIES.items() for name in names.split()}
