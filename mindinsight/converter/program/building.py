"""From an ONNX model to a program, in one pass.

Each tensor gets its type and shape. Constants and arithmetic on shapes are worked out, a branch
that is always taken replaces its `If`, and an operator that we lack is replaced by its definition.
"""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from mindinsight.converter.program import constants, functions, sizes
from mindinsight.converter.program.scopes import Scopes
from mindinsight.converter.program.values import Node, Program, Size, Value, is_static
from mindinsight.core.errors import FormatError, NotFoundError
from mindinsight.core.text import decoded, suggestion
from mindinsight.model.series import Array

_SMALL = 4096
"""Elements up to which a constant is worked out at once, and kept."""
_MOST_FOLDED, _MOST_NODES, _DEEPEST = 1 << 28, 500_000, 32
_NEVER_FOLDED = ("Bernoulli", "Dropout", "If", "Loop", "Multinomial", "Random", "Scan", "Sequence")
_RESHAPING = ("Cast", "Flatten", "Reshape", "Squeeze", "Transpose", "Unsqueeze")
_NO_RULE = (onnx.checker.ValidationError, onnx.shape_inference.InferenceError, ValueError)


def build(
    model: Any,
    folder: Path,
    supported: Collection[str],
    inputs: Mapping[str, Sequence[int] | None],
    outputs: Sequence[str],
) -> Program:
    """`inputs` may be any of the graph's tensors, each with a shape for when the file has none."""
    return _Builder(model, folder, supported, inputs).finished(outputs)


class _Builder:
    def __init__(
        self,
        model: Any,
        folder: Path,
        supported: Collection[str],
        inputs: Mapping[str, Sequence[int] | None],
    ) -> None:
        graph, self._folder, self._supported = model.graph, folder, supported
        self._program, self._values = Program(), dict[str, Value]()
        self._scopes, self._numbers = Scopes(self._program.classes), count()
        self._symbols: dict[str, Size] = {}
        self._declared = {v.name: v.type for v in (*graph.value_info, *graph.output, *graph.input)}
        self._functions = {(one.domain, one.name): one for one in model.functions}
        self._parameters = constants.declared_parameters(graph)
        self._cuts = dict(inputs)
        for name in [one.name for one in graph.input if one.name in inputs]:
            self._add_input(name, None)
        for name in {one.name for one in graph.input} - {
            *inputs,
            *(one.name for one in graph.initializer),
        }:
            self._add_input(name, None)
        self._add_graph(graph, _opset(model.opset_import, 0), 0)

    def finished(self, outputs: Sequence[str]) -> Program:
        for name in (*self._cuts, *outputs):
            if name not in self._values:
                raise NotFoundError(
                    f"The model has no tensor {name!r}.{suggestion(name, self._values)}"
                )
        self._scopes.complete(self._program.nodes)
        self._program.inputs = [self._values[name] for name in self._cuts]
        self._program.outputs = {name: self._values[name] for name in outputs}
        return self._program

    def _add_input(self, name: str, inferred: Value | None) -> None:
        declared, example = self._declared.get(name, onnx.TypeProto()), self._cuts.get(name)
        dtype, shape = _described(declared)
        if inferred and inferred.dtype is not None:
            dtype, shape = (
                inferred.dtype,
                inferred.shape and [n if is_static(n) else None for n in inferred.shape],
            )
        if shape is None and example is not None:
            shape = [None, *example[1:]] if len(example) > 1 else list(example)
        self._values[name] = value = Value(name, dtype, None)
        own = (self._symbols.get(f"input {n}") if isinstance(n, str) else n for n in shape or ())
        self._set_shape(value, None if shape is None else list(own))
        for told, size in zip(shape or (), value.shape or ()):
            if isinstance(told, str):
                self._symbols[f"input {told}"] = size

    def _set_shape(self, value: Value, shape: Sequence[Size] | None) -> None:
        """A size that is unknown becomes a symbol, which the script reads from this tensor."""
        if shape is None:
            return
        known = [sizes.symbol(next(self._numbers)) if size is None else size for size in shape]
        value.shape = tuple(map(sizes.simple, known))
        for axis, size in enumerate(value.shape):
            if not is_static(size):
                self._symbols[str(size)] = size
            if getattr(size, "is_Symbol", False):  # A formula is worked out from its symbols.
                self._program.origins.setdefault(size, (value, axis))

    def _add_graph(self, graph: Any, opset: int, depth: int) -> None:
        for tensor in graph.initializer:
            value = constants.stored(tensor, self._folder, self._is_parameter(tensor.name))
            self._values.setdefault(tensor.name, value)
        for proto in graph.node:
            self._add(proto, opset, depth)
            for name in self._cuts.keys() & set(proto.output):
                self._add_input(name, self._values[name])

    def _is_parameter(self, name: str) -> bool:
        return name in self._parameters if self._parameters else constants.is_parameter_name(name)

    def _add(self, proto: Any, opset: int, depth: int) -> None:
        if depth > _DEEPEST or len(self._values) > _MOST_NODES:
            raise FormatError(
                f"it has over {_MOST_NODES:,} tensors, or is nested over {_DEEPEST} deep"
            )
        if missing := [name for name in proto.input if name and name not in self._values]:
            raise FormatError(
                f"its node {proto.name!r} reads {missing[0]!r}, which nothing before it gives"
            )
        schema = _schema(proto, opset)
        defaults = {
            name: one.default_value
            for name, one in (schema.attributes if schema else {}).items()
            if one.default_value.type
        }
        given = {**defaults, **{one.name: one for one in proto.attribute}}
        node = Node(
            proto.op_type if schema else f"{proto.domain or 'ai.onnx'}::{proto.op_type}",
            proto.name or "/".join(proto.output[:1]),
            [self._values.get(name) if name else None for name in proto.input],
            [],
            {name: self._attribute(one) for name, one in given.items()},
            opset,
        )
        if results := schema and self._known_ahead(node, proto, schema, depth):
            self._values.update(zip(proto.output, results))
        elif body := self._body(node, proto, schema):
            for inner in functions.expanded(
                proto, body, defaults, f"{node.name}#{next(self._numbers)}/"
            ):
                self._add(inner, _opset(body.opset_import, opset), depth + 1)
        else:
            node.outputs = self._typed(node, proto, schema)
            self._scopes.assign(node, proto)
            self._values.update((one.name, one) for one in node.outputs if one)
            self._program.nodes.append(node)

    def _attribute(self, attribute: Any) -> Any:
        value = helper.get_attribute_value(attribute)
        if isinstance(value, onnx.TensorProto):
            return constants.stored(value, self._folder)
        if isinstance(value, list):
            return [decoded(one) if isinstance(one, bytes) else one for one in value]
        return decoded(value) if isinstance(value, bytes) else value

    def _body(self, node: Node, proto: Any, schema: Any) -> Any:
        if schema is None or node.type in self._supported:
            return self._functions.get((proto.domain, proto.op_type))
        with suppress(*_NO_RULE, RuntimeError):
            return functions.standard_body(schema, proto, node.opset, list(map(_type, node.inputs)))
        return None

    def _known_ahead(self, node: Node, proto: Any, schema: Any, depth: int) -> list[Value] | None:
        first, name = (
            node.inputs[0] if node.inputs else None,
            proto.output[0] if proto.output else "",
        )
        if node.type == "Constant" and "value" in node.attributes:
            return [replace(node.attributes["value"], name=name, key="", source=None)]
        if node.type == "Identity" and first:
            # PyTorch's older exporter writes a parameter that equals another as a copy of that.
            is_copy = first.source is first and constants.is_parameter_name(name)
            if is_copy:
                first = replace(first, name=name, key=name)
                first.source = first
            return [first]
        if node.type == "If" and first and first.scalar is not None:
            branch = node.attributes["then_branch" if first.scalar else "else_branch"]
            self._add_graph(branch, node.opset, depth + 1)
            return [self._values[one.name] for one in branch.output]
        if node.type == "CastLike" and (dtype := node.inputs[1].dtype) is not None:
            number = helper.np_dtype_to_tensor_dtype(dtype)
            self._add(
                helper.make_node("Cast", proto.input[:1], [name], proto.name, to=number),
                node.opset,
                depth,
            )
            return [self._values[name]]
        with suppress(
            ArithmeticError, LookupError, NotImplementedError, RuntimeError, TypeError, ValueError
        ):
            if all(one is None or one.is_constant for one in node.inputs):
                return self._folded(node, proto, schema)
            if arrays := sizes.computed(node, partial(constants.evaluated, proto, node.opset)):
                return list(map(_of_sizes, self._typed(node, proto, schema), arrays))
        return None

    def _folded(self, node: Node, proto: Any, schema: Any) -> list[Value] | None:
        def compute() -> list[Array]:
            return constants.evaluated(
                proto, node.opset, [one and one.array for one in node.inputs]
            )

        outputs = self._typed(node, proto, schema)
        is_known = all(one and one.shape is not None and is_static(*one.shape) for one in outputs)
        if node.type.startswith(_NEVER_FOLDED) or (is_known and outputs[0].count > _MOST_FOLDED):
            return None
        weight: Any = next(
            (one for one in node.inputs if one and one.is_trained), node.inputs and node.inputs[0]
        )
        if (
            node.type == "Transpose"
            and node.attributes.get("perm", [1, 0]) == [1, 0]
            and len(weight.shape) == 2
            and not weight.recipe
        ):
            return [weight.transposed()]
        if not is_known or outputs[0].count <= _SMALL:
            outputs = list(map(Value.of, compute(), proto.output))
        for place, value in enumerate(outputs):
            value.producer, value.load = None, value.load or partial(_item, compute, place)
            if weight and value.dtype.kind == "f":
                value.is_trained, value.source, value.key = (
                    weight.is_trained,
                    weight.source,
                    value.name,
                )
                is_derived = node.type not in _RESHAPING or weight.recipe
                value.recipe = (
                    node if weight.is_trained and is_derived and len(outputs) == 1 else None
                )
        return outputs

    def _typed(self, node: Node, proto: Any, schema: Any) -> list[Any]:
        named = {name: value for name, value in zip(proto.input, node.inputs) if value}
        inferred, own_shape = dict[str, Any](), None
        with suppress(*_NO_RULE, IndexError, ZeroDivisionError):
            own_shape = sizes.shape_from_sizes(node)
            small = {n: v for n, v in named.items() if v.is_constant and v.count <= _SMALL}
            inferred = schema and onnx.shape_inference.infer_node_outputs(
                schema,
                proto,
                {name: _type(value) for name, value in named.items()},
                {name: numpy_helper.from_array(value.array) for name, value in small.items()},
                opset_imports=[helper.make_opsetid("", node.opset)],
            )
        outputs = [Value(name, None, None, node) if name else None for name in proto.output]
        for value in filter(None, outputs):
            value.dtype, shape = _described((inferred or {}).get(value.name, onnx.TypeProto()))
            shape = shape and [self._symbols.get(n) if isinstance(n, str) else n for n in shape]
            self._set_shape(value, self._completed(value, node, own_shape or shape))
        return outputs

    def _completed(self, value: Value, node: Node, shape: Any) -> Any:
        """With what the file declares. Behind an unknown operator, the rank is assumed to stay."""
        dtype, declared = _described(self._declared.get(value.name, onnx.TypeProto()))
        value.dtype = dtype if value.dtype is None else value.dtype
        like = next(filter(None, node.inputs), None)
        if like and value.dtype is None and "::" in node.type:
            value.dtype, declared = like.dtype, like.shape and [None] * len(like.shape)
        if (
            like
            and shape is None
            and node.type in ("Pad", "Resize", "Slice", "Split", "Tile", "TopK")
        ):
            declared = like.shape and [None] * len(like.shape)
        if declared is None or (shape is not None and len(shape) != len(declared)):
            return shape
        # Sizes that a file declares may be stale, but not those that PyTorch has proved.
        proved = [
            (self._symbols.get(f"input {size}") if isinstance(size, str) else size)
            if self._parameters
            else None
            for size in declared
        ]
        return [told if own is None else own for own, told in zip(shape or proved, proved)]


def _item(compute: Any, place: int) -> Array:
    array: Array = compute()[place]
    return array


def _of_sizes(value: Value, array: Array) -> Value:
    flat = [one if isinstance(one, bool) else sizes.simple(one) for one in array.ravel().tolist()]
    if is_static(*flat):
        return Value.of(np.array(flat, value.dtype or np.int64).reshape(array.shape), value.name)
    return Value(
        value.name, value.dtype, array.shape, sizes=np.array(flat, object).reshape(array.shape)
    )


def _opset(imports: Any, default: int) -> int:
    return int(next((one.version for one in imports if one.domain in ("", "ai.onnx")), default))


def _schema(proto: Any, opset: int) -> Any:
    with suppress(onnx.defs.SchemaError):
        if proto.domain in ("", "ai.onnx"):
            return onnx.defs.get_schema(proto.op_type, opset)
    return None


def _type(value: Value | None) -> Any:
    if value is None or value.dtype is None:
        return onnx.TypeProto()
    shape = value.shape and [size if is_static(size) else str(size) for size in value.shape]
    return helper.make_tensor_type_proto(helper.np_dtype_to_tensor_dtype(value.dtype), shape)


def _described(kind: Any) -> tuple[Any, Any]:
    """Each size is a number, a name or None."""
    tensor = kind.tensor_type
    shape = [
        one.dim_value if one.HasField("dim_value") and one.dim_value >= 0 else one.dim_param or None
        for one in tensor.shape.dim
    ]
    return constants.dtype_of(tensor.elem_type), shape if tensor.HasField("shape") else None
