"""Putting back together what exporters take apart.

A pattern looks at the last operator of a group, and rewrites that one in place. The others are
then no longer needed, unless something else reads them.
"""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from itertools import permutations
from typing import Any

import numpy as np

from mindinsight.converter.program.values import Node, Program, Value

_MODERN = 20
_RECURRENT = ("GRU", "LSTM", "RNN")
_LAYERS = (
    *_RECURRENT,
    "BatchNormalization",
    "Conv",
    "ConvTranspose",
    "Dense",
    "GroupNorm",
    "LayerNormalization",
)


def _by(value: Value | None, kind: str) -> Any:
    """The inputs of the operator that gives a value, if it is of this type."""
    return (
        value.producer.inputs if value and value.producer and value.producer.type == kind else None
    )


def _near(number: float | None, expected: float) -> bool:
    return number is not None and math.isclose(number, expected, rel_tol=1e-4)


def _number(value: Value) -> float | None:
    is_plain = value.is_constant and value.dtype is not None and value.dtype.kind == "f"
    return value.scalar if is_plain and len(value.known_shape) <= 1 else None


def _factors(value: Value, stop: Value | None = None) -> tuple[list[Value], float]:
    """A product's tensors and its constant, however it is bracketed. `stop` is not looked into."""
    if (number := _number(value)) is not None:
        return [], number
    if value is not stop and (pair := _by(value, "Mul")):
        (first, a), (second, b) = (_factors(one, stop) for one in pair)
        return first + second, a * b
    if value is not stop and (pair := _by(value, "Div")) and (divisor := _number(pair[1])):
        tensors, scale = _factors(pair[0], stop)
        return tensors, scale / divisor
    return [value], 1.0


def _scaled(value: Value) -> tuple[Value, float]:
    tensors, scale = _factors(value)
    return (tensors[0], scale) if len(tensors) == 1 else (value, 1.0)


def _with_constant(value: Value | None, kind: str) -> tuple[Any, Any]:
    """The tensor and the constant of a sum or a product."""
    pairs = permutations(_by(value, kind) or ())
    return next(
        (
            pair
            for pair in pairs
            if len(pair) == 2 and pair[1].is_constant and not pair[0].is_constant
        ),
        (None, None),
    )


def _become(node: Node, kind: str, inputs: list[Any], **attributes: Any) -> None:
    node.type, node.inputs, node.attributes, node.opset = kind, inputs, attributes, _MODERN


def _is_cubic(value: Value, x: Value) -> bool:
    """x + 0.044715 x³"""
    for own, term in permutations(_by(value, "Add") or [None, None]):
        if own is x:
            tensors, scale = _factors(term, x)
            power = _by(tensors[0], "Pow") if len(tensors) == 1 else None
            is_cube = tensors == [x] * 3 or (power and power[0] is x and power[1].scalar == 3)
            return bool(is_cube) and _near(scale, 0.044715)
    return False


def _gelu(node: Node, _: Counter[Value]) -> None:
    tensors, scale = _factors(node.outputs[0])
    for x, gate in permutations(tensors) if len(tensors) == 2 and _near(scale, 0.5) else ():
        inner, one = _with_constant(gate, "Add")
        if not one or one.scalar != 1:
            continue
        if (
            (erf := _by(inner, "Erf"))
            and _scaled(erf[0])[0] is x
            and _near(_scaled(erf[0])[1], 0.5**0.5)
        ):
            _become(node, "Gelu", [x], approximate="none")
        elif tanh := _by(inner, "Tanh"):
            cubic, slope = _scaled(tanh[0])
            if _is_cubic(cubic, x) and _near(slope, (2 / math.pi) ** 0.5):
                _become(node, "Gelu", [x], approximate="tanh")


def _swish(node: Node, _: Counter[Value]) -> None:
    for x, gate in permutations(node.inputs):
        if _by(gate, "Sigmoid") == [x]:
            _become(node, "Swish", [x], alpha=1.0)


def _last_mean(value: Value | None) -> Any:
    """The tensor whose mean over its last axis this is."""
    if (
        not value
        or not value.producer
        or not (inputs := _by(value, "ReduceMean"))
        or not inputs[0].shape
    ):
        return None
    own = value.producer.attributes
    axes = [inputs[1].scalar] if inputs[1:] and inputs[1] else own.get("axes")
    return inputs[0] if own["keepdims"] and axes in ([-1], [len(inputs[0].shape) - 1]) else None


def _layer_norm(node: Node, _: Counter[Value]) -> None:
    weighted, bias = _with_constant(node.outputs[0], "Add")
    normal, gain = _with_constant(weighted, "Mul")
    centred, root = _by(normal, "Div") or (None, None)
    x, mean = _by(centred, "Sub") or (None, None)
    variance, epsilon = _with_constant((_by(root, "Sqrt") or [None])[0], "Add")
    if not x or not x.shape or _last_mean(mean) is not x or not (squares := _last_mean(variance)):
        return
    power = _by(squares, "Pow")
    squared = power[:1] * 2 if power and power[1].scalar == 2 else _by(squares, "Mul") or []
    is_square = bool(squared) and all(
        (pair := _by(one, "Sub")) and pair[0] is x and _last_mean(pair[1]) is x for one in squared
    )
    if is_square and gain.shape == bias.shape == x.shape[-1:] and epsilon.scalar is not None:
        _become(node, "LayerNormalization", [x, gain, bias], axis=-1, epsilon=epsilon.scalar)


def _group_norm(node: Node, _: Counter[Value]) -> None:
    """PyTorch writes it as an instance norm without weights, between two reshapings."""
    weighted, bias = _with_constant(node.outputs[0], "Add")
    whole, gain = _with_constant(weighted, "Mul")
    normal = (_by(whole, "Reshape") or [None])[0]
    grouped, ones, zeros = _by(normal, "InstanceNormalization") or [None] * 3
    x = (_by(grouped, "Reshape") or [None])[0]
    if not (x and x.shape and len(x.shape) > 1 and ones.is_constant and zeros.is_constant):
        return
    channels, is_bare = x.shape[1], (ones.array == 1).all() and not zeros.array.any()
    is_undone = x.shape == whole.shape and (grouped.shape or ())[:2] == (x.shape[0], ones.count)
    is_by_channel = gain.shape == bias.shape == (channels, *[1] * (len(x.shape) - 2))
    if is_bare and is_undone and is_by_channel and channels % ones.count == 0:
        inputs = [x, gain.reshaped(channels), bias.reshaped(channels)]
        epsilon = normal.producer.attributes["epsilon"]
        _become(node, "GroupNorm", inputs, groups=ones.count, epsilon=epsilon)


def _dense(node: Node, _: Counter[Value]) -> None:
    x, weight, *rest = node.inputs
    own, bias = node.attributes, rest[0] if rest else None
    is_plain = not own.get("transA") and own.get("alpha", 1) == 1 and (not bias or own["beta"] == 1)
    if not (
        is_plain and weight.is_constant and len(weight.shape) == 2 and weight.dtype.kind == "f"
    ):
        return
    weight = weight if own.get("transB") else weight.transposed()
    if bias and not (bias.is_constant and bias.shape in (weight.shape[:1], (1, weight.shape[0]))):
        return
    if x.shape and len(x.shape) > 1 and weight.count:
        _become(node, "Dense", [x, weight, *([bias.reshaped(bias.count)] if bias else [])])


def _bias(node: Node, readers: Counter[Value]) -> None:
    product, bias = _with_constant(node.outputs[0], "Add")
    layer = product and product.producer
    if (
        not layer
        or layer.type not in ("Dense", "Conv")
        or len(layer.inputs) > 2
        or readers[product] > 1
    ):
        return
    width, *kernel = layer.inputs[1].shape
    along = (width, *[1] * (len(kernel) - 1))
    if (
        bias.count == width
        and bias.shape[-len(along) :] == along
        and len(bias.shape) <= len(product.shape or ())
    ):
        _become(node, layer.type, [*layer.inputs, bias.reshaped(width)], **layer.attributes)
        node.scope = layer.scope


def _unflattened_dense(node: Node, readers: Counter[Value]) -> None:
    """A dense layer takes any number of axes, so it needs no reshaping around it."""
    dense, shape = _by(node.inputs[0], "Dense"), node.outputs[0].shape
    flat = dense and readers[node.inputs[0]] == 1 and _by(dense[0], "Reshape")
    if flat and shape and flat[0].shape == (*shape[:-1], dense[1].shape[1]):
        _become(node, "Dense", [flat[0], *dense[1:]])


def _transposes(node: Node, _: Counter[Value]) -> None:
    """Two in a row are one. So is one of the last two axes between a flattening and its undoing."""
    inner, shape = node.inputs[0].producer, node.outputs[0].shape
    if not inner or inner.type != "Transpose" or not (order := inner.attributes.get("perm")):
        return
    if node.type == "Transpose" and (second := node.attributes.get("perm")):
        _become(node, "Transpose", inner.inputs, perm=[order[axis] for axis in second])
    elif (
        node.type == "Reshape" and order == [0, 2, 1] and (flat := _by(inner.inputs[0], "Reshape"))
    ):
        old: Any = flat[0].shape or ()
        if (
            len(old) == 4
            and shape == (*old[:2], old[3], old[2])
            and inner.inputs[0].shape[1:] == old[2:]
        ):
            _become(node, "Transpose", flat[:1], perm=[0, 1, 3, 2])
            _transposes(node, _)


def _flat_sequence(node: Node, readers: Counter[Value]) -> None:
    """ONNX gives a recurrent layer's directions an axis, which exporters then take away again."""
    first, result = node.inputs[0], node.outputs[0]
    turn = first.producer if _by(first, "Transpose") and readers[first] == 1 else None
    sequence = turn.inputs[0] if turn and turn.attributes.get("perm") == [0, 2, 1, 3] else first
    layer = sequence.producer
    if (
        not layer
        or layer.type not in _RECURRENT
        or layer.outputs[0] is not sequence
        or not sequence.shape
    ):
        return
    steps, directions, count, size = sequence.shape if len(sequence.shape) == 4 else [None] * 4
    is_private = readers[sequence] == 1 and (sequence is not first or directions == 1)
    if is_private and directions and result.shape == (steps, count, directions * size):
        layer.outputs[0], result.producer, layer.attributes["is_flat"] = result, layer, True
        node.outputs = [Value("", None, None)]


def _attention(node: Node, readers: Counter[Value]) -> None:
    weights, values = node.inputs
    guard = _by(weights, "Where")
    is_guarded = bool(guard) and _by(guard[0], "IsNaN") == guard[2:] and guard[1].scalar == 0
    weights = guard[2] if is_guarded else weights
    if (
        not (softmax := _by(weights, "Softmax"))
        or not weights.shape
        or readers[weights] > 1 + is_guarded
    ):
        return
    if weights.producer.attributes["axis"] not in (-1, len(weights.shape) - 1):
        return
    terms = _by(softmax[0], "Add")
    for scores, mask in permutations(terms) if terms else [(softmax[0], None)]:
        product, scale = _scaled(scores)
        if not (pair := _by(product, "MatMul")):
            continue
        (queries, first), (keys, second) = map(_scaled, pair)
        is_private = all(readers[one] == 1 for one in (softmax[0], scores, product, pair[1], keys))
        if is_private and _turn_back(keys):
            is_blank = mask is not None and mask.is_constant and not np.any(mask.array)
            inputs = [queries, keys, values, None if is_blank else mask]
            _become(node, "ScaledAttention", inputs, scale=scale * first * second, guard=is_guarded)
            return


def _guarded_softmax(node: Node, _: Counter[Value]) -> None:
    """The model expects a row to be wholly masked."""
    [weights] = _by(node.inputs[2], "Cast") or node.inputs[2:]
    if _by(weights, "Softmax"):
        weights.producer.attributes["is_guarded"] = True


def _turn_back(keys: Value) -> bool:
    """Swaps the last two axes of what a transposition gives."""
    order: Any = keys.producer.attributes.get("perm", ()) if keys.producer else ()
    if not keys.producer or not _by(keys, "Transpose") or not keys.shape or len(order) < 2:
        return False
    keys.producer.attributes["perm"] = [*order[:-2], order[-1], order[-2]]
    keys.shape = (*keys.shape[:-2], keys.shape[-1], keys.shape[-2])
    keys.name = ""  # It is no longer the source's tensor of that name.
    return True


_PATTERNS: dict[str, list[Callable[[Node, Counter[Value]], None]]] = {
    "Add": [_layer_norm, _group_norm, _bias],
    "Gemm": [_dense],
    "MatMul": [_dense],
    "Mul": [_swish, _gelu],
    "Reshape": [_transposes, _unflattened_dense, _flat_sequence],
    "Where": [_guarded_softmax],
    "Squeeze": [_flat_sequence],
    "Transpose": [_transposes],
}


def _is_idle(node: Node) -> bool:
    if node.type == "Transpose" and (order := node.attributes.get("perm")):
        return bool(order == sorted(order))
    if node.type not in ("Cast", "Concat", "Expand", "Flatten", "Reshape", "Slice"):
        return (
            node.type in ("Mul", "Div")
            and _number(node.inputs[1]) == 1
            and bool(node.inputs[0].shape)
        )
    before, after = node.inputs[0], node.outputs[0]
    is_alike = before.shape is not None and (before.shape, before.dtype) == (
        after.shape,
        after.dtype,
    )
    return is_alike and (
        node.type != "Slice" or not any(one.scalar != 1 for one in node.inputs[4:] if one)
    )


def _prune(program: Program) -> Counter[Value]:
    """Drops what changes nothing, and what nothing reads. Gives how often each tensor is read."""
    same: dict[Any, Value] = {}
    for node in program.nodes:
        node.inputs = [same.get(one, one) for one in node.inputs]
        if _is_idle(node):
            same[node.outputs[0]] = node.inputs[0]
    program.outputs = {name: same.get(one, one) for name, one in program.outputs.items()}
    program.origins = {
        size: (same.get(one, one), axis) for size, (one, axis) in program.origins.items()
    }
    readers, kept = Counter(program.outputs.values()), []
    needed = set(_origins(program, list(readers)))
    for node in reversed(program.nodes):
        if any(one in readers or one in needed for one in node.outputs):
            kept.append(node)
            readers.update(filter(None, node.inputs))
            needed.update(_origins(program, node.inputs))
    program.nodes = kept[::-1]
    return readers


def _origins(program: Program, values: list[Any]) -> list[Value]:
    listed = (size for one in values if one and one.sizes is not None for size in one.sizes.flat)
    return [program.origins[one][0] for size in listed for one in getattr(size, "free_symbols", ())]


def _unfold(program: Program) -> None:
    """A parameter that is cut or repeated stays whole in the script, unless a layer needs it so."""
    nodes, live = [], dict[Value, Value]()

    def computed(value: Any, scope: tuple[str, ...]) -> Any:
        if not value or not value.recipe or value.key != value.name:
            return value
        if value not in live:
            inputs = [computed(one, scope) for one in value.recipe.inputs]
            node = replace(value.recipe, inputs=inputs, scope=scope)
            live[value] = Value(value.name, value.dtype, value.shape, node)
            node.outputs = [live[value]]
            nodes.append(node)
        return live[value]

    for node in program.nodes:
        if node.type not in _LAYERS:
            node.inputs = [computed(one, node.scope) for one in node.inputs]
        nodes.append(node)
    program.nodes = nodes


def simplify(program: Program) -> None:
    for patterns in (_PATTERNS, {"MatMul": [_attention]}):
        readers = _prune(program)
        for node in program.nodes:
            kind = node.type
            for pattern in patterns.get(kind, ()):
                if node.type == kind:
                    pattern(node, readers)
    _unfold(program)
    needed = {*_prune(program), *(holder for holder, _ in program.origins.values())}
    for node in program.nodes:
        node.outputs[1:] = [one if one in needed else None for one in node.outputs[1:]]
