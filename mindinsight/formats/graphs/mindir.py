"""MindIR, MindSpore's format for exported models."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from mindinsight.core.text import decoded
from mindinsight.formats.graphs.anf import INSTANCE
from mindinsight.formats.graphs.attributes import plain, shape_of, small_tensor, tensor_text
from mindinsight.formats.graphs.builder import GraphBuilder, cell_level, check_size
from mindinsight.formats.value_types import MINDIR_NAMES
from mindinsight.formats.wire import parse
from mindinsight.model.graph import ROOT, Graph, Model, Node, Origin, Role, TensorType

_REFERENCE = b"REF::"
_BOOL, _TUPLE, _LIST = 9, 20, 21
_FIELDS = ("single", "integer", "real", "text", "singles", "reals", "integers", "texts")


def read_model(data: bytes, most_nodes: int) -> Model:
    model = parse("mindir.Model", data)
    check_size(sum(len(graph.nodes) for graph in (model.graph, *model.functions)), most_nodes)
    return Model("MindIR", {"": lambda: _Reader(model).graph()})


class _Reader:
    """Each function goes into a scope of the one graph, as if it stood where it is first called.

    So its arguments are that caller's values, and its name stands for its result.
    """

    def __init__(self, model: Any) -> None:
        self._model = model
        self._builder = GraphBuilder(Origin.MINDSPORE, cell_level)
        self._primitives = {one.name: _primitive(one) for one in model.primitives}
        self._unread = {function.name: function for function in model.functions}
        self._calls: list[tuple[Any, list[bytes]]] = []

    def graph(self) -> Graph:
        self._add_graph(self._model.graph, ROOT, [])
        for one in self._model.graph.outputs:
            self._builder.add_output("output", (one.name, None))
        while self._calls or self._unread:
            function, arguments = (
                self._calls.pop(0) if self._calls else (self._unread.popitem()[1], [])
            )
            name = re.sub(r"^\d+_\d+_", "", decoded(function.name))
            self._add_graph(function, self._builder.nested([(name, "Function")]), arguments)
            for result in function.outputs[:1]:
                self._builder.alias(function.name, result.name)
        return self._builder.finish(may_repeat=True)

    def _add_graph(self, graph: Any, scope: int, arguments: list[bytes]) -> None:
        def short(name: bytes) -> str:
            return decoded(name.removeprefix(graph.name + b":"))

        for one, argument in zip(graph.inputs, arguments):
            self._builder.alias(one.name, argument)
        for one in (one for one in graph.inputs if not self._builder.has(one.name)):
            node = Node(short(one.name), "Input", Role.INPUT, scope, tuple(map(_type, one.tensors)))
            self._builder.declare(node, one.name)
        for one in graph.parameters:
            node = Node(short(one.name), "Parameter", Role.PARAMETER, scope, (_type(one),))
            self._builder.declare(node, one.name)
        for one in graph.nodes:
            self._add_node(one, scope)

    def _add_node(self, one: Any, scope: int) -> None:
        name = decoded(one.full_name or one.name)
        node = Node(name, decoded(one.type), scope=scope)
        if one.full_name:
            node.scope = self._builder.scope(name.rpartition("/")[0], scope)
        inputs = [name.removeprefix(_REFERENCE) for name in one.inputs]
        if one.type.startswith(_REFERENCE):
            callee = one.type.removeprefix(_REFERENCE)
            if callee in self._primitives:
                node.type, shared = self._primitives[callee]
                node.attributes.update(shared)
            else:
                node.type, node.name = "Call", f"call {name}" if name.isdigit() else name
                inputs.insert(0, callee)
        for attribute in one.attributes:
            if attribute.name == b"shape" or attribute.legacy_kind.startswith(b"shape:"):
                node.outputs = tuple(_outputs(attribute))
            else:
                node.attributes[decoded(attribute.name)] = _value(attribute)
        if node.type == "Constant":
            node.role, node.value = Role.CONSTANT, node.attributes.get("value")
            tensors = (tensor for attribute in one.attributes for tensor in attribute.tensors)
            node.outputs = tuple(
                _type(tensor) for tensor in tensors if tensor.content or tensor.dims
            )
        if inputs and (function := self._unread.pop(inputs[0], None)):
            self._calls.append((function, inputs[1:]))
            del inputs[1:]
        self._builder.add(node, [(name, None) for name in inputs], one.outputs[:1])


def _primitive(primitive: Any) -> tuple[str, dict[str, Any]]:
    attributes = {decoded(one.name): _value(one) for one in primitive.attributes}
    instance = {INSTANCE: decoded(primitive.instance)} if primitive.instance else {}
    return decoded(primitive.type), {**attributes, **instance}


def _type(tensor: Any) -> TensorType:
    return TensorType(MINDIR_NAMES.get(tensor.data_type, ""), shape_of(tensor.dims))


def _outputs(attribute: Any) -> Iterator[TensorType]:
    yield from map(_type, attribute.tensors)
    for item in attribute.values:
        yield next(_outputs(item), TensorType())


def _value(attribute: Any) -> Any:
    if attribute.values or attribute.kind in (_TUPLE, _LIST):
        return plain(list(map(_value, attribute.values)))
    for tensor in attribute.tensors:
        kind = _type(tensor)
        is_only_type = not tensor.content and not tensor.dims
        return kind.dtype if is_only_type else tensor_text(kind, small_tensor(kind, tensor.content))
    for field, content in attribute.ListFields():
        if field.name in _FIELDS:
            return (
                bool(content)
                if (attribute.kind, field.name) == (_BOOL, "integer")
                else plain(content)
            )
    return None
