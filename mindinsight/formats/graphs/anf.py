"""MindSpore's compiled graphs, and the traces that we record in the same form."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable, Iterator
from functools import cache
from typing import Any

from mindinsight.core.text import decoded
from mindinsight.formats.graphs.attributes import plain, shape_of, small_tensor, tensor_text
from mindinsight.formats.graphs.builder import GraphBuilder, cell_level, check_size
from mindinsight.formats.quoted_lines import masked_quotes
from mindinsight.formats.value_encoding import utf8
from mindinsight.formats.value_types import MINDSPORE_GRAPH_NAMES
from mindinsight.formats.wire import parse
from mindinsight.model.graph import (
    CONTROL,
    Graph,
    Model,
    Node,
    Origin,
    Role,
    TensorType,
    joined,
)

INSTANCE = "instance_name"
"""The attribute for the name under which a cell keeps an operator."""

_TUPLE, _LIST = 31, 32
_NO_BRANCHES = (
    "MindSpore has left out the graphs that this one calls, such as the branches of an `if`. "
    "A MindIR export has them."
)
_INPUT_NAME = re.compile(rb"(inputs?|args?)_?\d*|[xy]\d*|data|labels?")
_SOURCE_LINE = re.compile(r"In file (.+?)[:(](\d+)[^/]*/(.*)/")
_ANY_QUOTE = re.compile(rb":\d+: |In file ")
_ROLES = {role.value.encode(): role for role in (Role.INPUT, Role.PARAMETER, Role.CONSTANT)}


def read_model(data: bytes, most_nodes: int) -> Model:
    return _model(parse("anf.Model", data).graphs, most_nodes)


def read_graph(data: bytes, most_nodes: int) -> Model:
    return _model([parse("anf.Graph", data)], most_nodes)


def with_quotes(data: bytes, rewrite: Callable[[str], str]) -> bytes:
    """A serialised model in which each quoted source line is replaced by what `rewrite` gives."""
    if not _ANY_QUOTE.search(data):  # Parsing is slow once MindSpore is imported.
        return data
    model = parse("anf.Model", data)
    for graph in _with_inner_graphs(model.graphs):
        for node in graph.nodes:
            quotes = _source(decoded(node.source))
            if (rewritten := tuple(map(rewrite, quotes))) != quotes:
                node.source = utf8("\n".join(rewritten))
    return bytes(model.SerializeToString())


def _with_inner_graphs(outer_graphs: Iterable[Any]) -> list[Any]:
    graphs = list(outer_graphs)
    for graph in graphs:  # It grows by the graphs that are constants of others.
        for constant in graph.constants:
            value = constant.value
            graphs += [inner for inner in (value.graph, *value.graphs) if inner.nodes]
    return graphs


def _model(outer_graphs: Iterable[Any], most_nodes: int) -> Model:
    graphs = _with_inner_graphs(outer_graphs)
    check_size(sum(len(graph.nodes) for graph in graphs), most_nodes)

    def whole() -> Graph:
        if len(graphs) == 1:
            return _graph(graphs[0])
        return joined((decoded(g.name) or f"graph {i}", _graph(g)) for i, g in enumerate(graphs))

    is_trace = any(graph.is_trace for graph in graphs)
    return Model("Traced call" if is_trace else "MindSpore graph", {"": whole})


def _graph(source: Any) -> Graph:
    builder = GraphBuilder(Origin.TRACE if source.is_trace else Origin.MINDSPORE, cell_level)
    types = cache(lambda data: tuple(_types(parse("anf.Type", data))))
    attribute: Callable[[bytes], tuple[str, Any]] = cache(_attribute)
    for parameter, role in zip(source.parameters, _roles(source)):
        node = Node(
            decoded(parameter.name), role.value.title(), role, outputs=types(parameter.type)
        )
        builder.declare(node, parameter.name)
    for constant in source.constants:
        builder.declare(_constant(constant), constant.name)
    for place, one in enumerate(source.nodes):
        if not one.id and not one.type:
            _add_call(builder, place, source.nodes[place - 1])
            continue
        scope, kind = decoded(one.scope), decoded(one.type)
        node = Node(
            decoded(one.full_name) or f"{scope}/{kind}-op{decoded(one.id)}".lstrip("/"),
            kind,
            scope=builder.scope(scope),
            outputs=types(one.output),
            attributes=dict(map(attribute, one.attributes)),
            source=masked_quotes(_source(decoded(one.source))),
        )
        if one.instance:
            node.attributes[INSTANCE] = decoded(one.instance)
        inputs = [(edge.id, CONTROL if edge.is_control else edge.slot) for edge in one.inputs]
        builder.add(node, inputs, [one.id])
        # Some releases name an input by its node's full name.
        builder.alias(one.full_name, one.id)
    for index, edge in enumerate(source.outputs):
        builder.add_output(f"output {index}" if index else "output", (edge.id, edge.slot))
    graph = builder.finish()
    for node in graph.nodes:
        if node.type.replace("_", "").lower() == "tuplegetitem" and len(node.inputs) == 2:
            packed, taken = (graph.nodes[source.node] for source in node.inputs)
            _note_item(packed, taken, node.output())
    return graph


def _add_call(builder: GraphBuilder, place: int, before: Any) -> None:
    """A call of another graph is an empty node. Nodes are numbered from 1, so it can be found."""
    inputs = [(before.id, 0)] if before.type.startswith((b"Switch", b"Partial")) else []
    builder.add(Node(f"call {place + 1}", ""), inputs, [b"%d" % (place + 1)])
    if _NO_BRANCHES not in builder.graph.problems:
        builder.graph.problems.append(_NO_BRANCHES)


def _note_item(packed: Node, index: Node, kind: TensorType) -> None:
    """The shapes of a node's several outputs show only where each is taken out."""
    slots = range(len(packed.outputs))
    if len(slots) > 1:
        packed.outputs = tuple(kind if s == index.value else packed.output(s) for s in slots)


def _roles(source: Any) -> Iterator[Role]:
    """A compiled graph does not mark its inputs. They come first, and are never loaded."""
    loaded = {node.inputs[0].id for node in source.nodes if node.type == b"Load" and node.inputs}
    is_input = True
    for parameter in source.parameters:
        name = parameter.name
        looks_so = _INPUT_NAME.fullmatch(name) or (loaded and b"." not in name)
        is_input = is_input and name not in loaded and bool(looks_so)
        yield _ROLES.get(parameter.role, Role.INPUT if is_input else Role.PARAMETER)


def _constant(constant: Any) -> Node:
    node = Node(decoded(constant.name), "Constant", Role.CONSTANT, value=_value(constant.value))
    if constant.value.HasField("tensor"):
        kind, node.value = _tensor(constant.value.tensor)
        node.outputs = (kind,)
    return node


def _types(kind: Any) -> Iterator[TensorType]:
    if kind.HasField("sequence"):
        for item in kind.sequence.items:
            own = next(_types(item), TensorType())
            yield own if item.tensor.HasField("shape") else TensorType(own.dtype)
    elif kind.HasField("tensor"):
        shape = shape_of(dimension.size for dimension in kind.tensor.shape.dims)
        yield TensorType(MINDSPORE_GRAPH_NAMES.get(kind.tensor.data_type, ""), shape)
    elif kind.data_type in MINDSPORE_GRAPH_NAMES:
        yield TensorType(MINDSPORE_GRAPH_NAMES[kind.data_type], ())


def _attribute(data: bytes) -> tuple[str, Any]:
    named = parse("anf.Named", data)
    return decoded(named.name), _value(named.value)


def _value(value: Any) -> Any:
    for field, content in value.ListFields():
        if field.name in _COMPOUND:
            return _COMPOUND[field.name](content)
        if field.name != "data_type":
            return plain(content)
    return [] if value.data_type in (_TUPLE, _LIST) else None


def _tensor(data: bytes) -> tuple[TensorType, list[Any] | None]:
    """The two forms differ in their first field's number, or else in its wire type."""
    is_dumped = data[:1] not in (b"\x08", b"\x10")
    tensor = parse("anf.DumpTensor" if is_dumped else "anf.Tensor", data)
    kind = TensorType(MINDSPORE_GRAPH_NAMES.get(tensor.data_type, ""), shape_of(tensor.dims))
    return kind, small_tensor(kind, tensor.content) if is_dumped else None


def _source(text: str) -> tuple[str, ...]:
    """`In file a.py:7/    x = f(x)/` becomes `a.py:7: x = f(x)`. Other lines stay."""
    lines = (line.strip() for line in text.splitlines())
    return tuple(
        f"{found[1]}:{found[2]}: {found[3].strip()}"
        if (found := _SOURCE_LINE.search(line[:2000]))
        else line
        for line in lines
        if line
    )


_COMPOUND: dict[str, Callable[[Any], Any]] = {
    "tensor": lambda data: tensor_text(*_tensor(data)),
    "graph": lambda graph: decoded(graph.name),
    "graphs": lambda graphs: plain([graph.name for graph in graphs]),
    "values": lambda values: plain(list(map(_value, values))),
    "items": lambda items: str({decoded(item.name): _value(item.value) for item in items}),
    "type": lambda kind: next(_types(kind), TensorType()).dtype,
}
