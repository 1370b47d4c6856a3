"""Parameters and estimated FLOPs for each node. NaN stands for what the file does not tell."""

from __future__ import annotations

import math
import re
from collections.abc import Collection, Sequence

import numpy as np

from mindinsight.graph.flow import Flow
from mindinsight.graph.operators import UNSIZED_PRODUCTS, Family, family, stem
from mindinsight.model.graph import Graph, Node, Origin, Role, TensorType
from mindinsight.model.series import Floats

_FREE = (Family.BOOKKEEPING, Family.MOVEMENT, Family.CAST, Family.EMBEDDING)
_SCHEDULE = re.compile(r"(?<![^./])(learning_rate(_group_\d+)?|global_step)$")
_MOST = 1e200
"""Keeps sums finite, whatever sizes a file claims."""


def parameters(flow: Flow) -> Floats:
    """A weight counts once, for its first user. Running statistics and an optimizer's do not."""

    def is_state(number: int) -> bool:
        return family(nodes[number].type) is Family.STATE

    nodes = flow.graph.nodes
    counts = np.zeros(len(nodes))
    weights = {number: own for number in flow.tucked if (own := flow.weights(number))}
    counted = {
        statistic
        for number, own in weights.items()
        if len(own) == 4 and "batchnorm" in stem(nodes[number].type)
        for statistic in own[2:]
    }
    counted |= {one for own in weights.values() for one in own if _SCHEDULE.search(nodes[one].name)}
    for number, own in weights.items():
        users = flow.users[number]
        if not is_state(number) and not (users and all(map(is_state, users))):
            sizes = [nodes[one].output().size for one in own if one not in counted]
            counts[number] = sum(math.nan if size is None else min(size, _MOST) for size in sizes)
            counted.update(own)
    if flow.graph.origin is Origin.KERAS:
        counts[[node.role is Role.OPERATOR for node in nodes]] = math.nan
    return counts


def flops(graph: Graph, functions: Collection[str]) -> Floats:
    """Products count two for each multiply-add. Other arithmetic counts one for each element."""
    estimates = [
        math.nan if _calls_another(node, functions) else _estimate(graph, node)
        for node in graph.nodes
    ]
    return np.minimum(estimates, _MOST)


def output_bytes(graph: Graph) -> Floats:
    def size(kind: TensorType) -> float:
        bits = 8 if kind.dtype == "bool" else bits_of(kind.dtype)
        return math.nan if kind.size is None or not bits else min(kind.size, _MOST) * bits / 8

    return np.array(
        [sum(map(size, n.outputs)) if n.role is Role.OPERATOR else 0 for n in graph.nodes],
        np.float64,
    )


def bits_of(dtype: str) -> int:
    """0 if the type has no size."""
    found = re.search(r"\d{1,3}", dtype)
    return int(found[0]) if found else 0


def _calls_another(node: Node, functions: Collection[str]) -> bool:
    """Whether its work is in a graph other than this one."""
    if node.role is not Role.OPERATOR or (node.type and not functions):
        return False
    named = (node.type, *(value for value in node.attributes.values() if isinstance(value, str)))
    return not node.type or any(name in functions for name in named)


def _is_elementwise(operands: Sequence[TensorType]) -> bool:
    """An unknown operator on matrices that do not fit each other may be a product of any cost."""
    matrices = [_sizes(kind)[::-1] for kind in operands if len(kind.shape or ()) > 1]
    return all(len(set(sizes) - {1}) <= 1 for sizes in zip(*matrices))


def _estimate(graph: Graph, node: Node) -> float:
    sort = family(node.type)
    if node.role is not Role.OPERATOR or sort in _FREE:
        return 0
    operands = graph.operands(node)
    try:
        if sort is Family.OTHER and len(operands) > 1 and not _is_elementwise(operands):
            return math.nan
        if sort not in _PRODUCTS:
            sizes = (kind.size or 0 for kind in operands)
            return float(max(_size(node.output()), *sizes) if operands else 0)
        return 2.0 * _PRODUCTS[sort](graph.origin, node, operands)
    except (LookupError, ArithmeticError):
        return 0 if sort is Family.STATE else math.nan


def _sizes(kind: TensorType) -> list[int]:
    if kind.shape is None:
        raise LookupError
    return [size if isinstance(size, int) else 1 for size in kind.shape]


def _size(kind: TensorType) -> int:
    return math.prod(_sizes(kind))


def _convolution(origin: Origin, node: Node, operands: Sequence[TensorType]) -> int:
    """Each element on the side of the result meets one filter."""
    name, is_tensorflow = stem(node.type), origin is Origin.TENSORFLOW
    result, kernel = node.output(), operands[1]
    if "backprop" in name or "transpose" in name:
        result = operands[2 if is_tensorflow else 0]
        kernel = node.output() if "filter" in name else kernel
    sizes = _sizes(kernel)
    if not is_tensorflow:
        return _size(result) * math.prod(sizes[1:])
    return _size(result) * math.prod(sizes[: -2 if "depthwise" in name else -1])


def _product(_: Origin, node: Node, operands: Sequence[TensorType]) -> int:
    name, result = stem(node.type), _sizes(node.output())
    if name in UNSIZED_PRODUCTS.split():
        raise LookupError
    if name == "einsum":
        return _einsum(node, operands)
    left = _sizes(operands[1 if name in ("addmm", "baddbmm") else 0])
    # Whether or not it is transposed, the left matrix holds the result's rows times the depth.
    is_matrix = name not in ("linear", "dense") and 2 <= len(left) <= len(result)
    return math.prod(result) * (left[-1] * left[-2] // result[-2] if is_matrix else left[-1])


def _einsum(node: Node, operands: Sequence[TensorType]) -> int:
    terms = str(node.attributes["equation"]).replace(" ", "").partition("->")[0].split(",")
    sizes: dict[str, int] = {}
    for term, kind in zip(terms, operands):
        before, _, after = term.partition("...")
        shape = _sizes(kind)
        sizes.update([*zip(before, shape), *zip(after[::-1], shape[::-1])])
        sizes["."] = max(math.prod(shape[len(before) : len(shape) - len(after)]), sizes.get(".", 1))
    return math.prod(sizes.values())


def _attention(_: Origin, node: Node, operands: Sequence[TensorType]) -> int:
    query, key, value = (_sizes(operands[place]) for place in range(3))
    if stem(node.type) != "multiheadattentionforward":
        return math.prod(query[:-1]) * key[-2] * (query[-1] + value[-1])
    # PyTorch's takes the sequence first, and includes the four projections.
    projected = 2 * math.prod(query) + math.prod(key) + math.prod(value)
    return projected * query[-1] + 2 * math.prod(query) * key[0]


def _recurrent(origin: Origin, node: Node, operands: Sequence[TensorType]) -> int:
    """Each position of the sequence meets each matrix of weights."""
    name = stem(node.type)
    if origin is Origin.ONNX:
        matrices = list(operands[1:3])
    else:
        states = 2 if "lstm" in name else 1
        matrices = [kind for kind in operands[1 + states :] if len(_sizes(kind)) != 1]
    if not matrices:
        raise LookupError
    return math.prod(_sizes(operands[0])[:-1]) * sum(map(_size, matrices))


_PRODUCTS = {
    Family.CONVOLUTION: _convolution,
    Family.PRODUCT: _product,
    Family.ATTENTION: _attention,
    Family.RECURRENT: _recurrent,
}
