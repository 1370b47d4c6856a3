"""ONNX. Weights are never read, whether they are in the file or beside it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from functools import partial
from typing import Any

from mindinsight.core.text import decoded
from mindinsight.formats.graphs.attributes import plain, shape_of, small_tensor, tensor_text
from mindinsight.formats.graphs.builder import GraphBuilder, Level, check_size
from mindinsight.formats.quoted_lines import masked_quotes
from mindinsight.formats.value_types import ONNX_NAMES
from mindinsight.formats.wire import parse
from mindinsight.model.graph import ROOT, UNKNOWN, Graph, Model, Node, Origin, Role, TensorType

_FIELDS = ("single", "integer", "text", "singles", "integers", "texts")
_ZEROS: dict[int, Any] = {1: 0.0, 2: 0, 3: "", 6: [], 7: [], 8: []}
# PyTorch's exporter writes a Python traceback, or else `a.py(7): forward`.
_FRAME = re.compile(
    r'File "([^"\n]+)", line (\d+), in .*(?:\n +(?!File ")(.+))?|^(\S+)\((\d+)\): (.+)', re.M
)


def read_model(data: bytes, most_nodes: int) -> Model:
    model = parse("onnx.Model", data)
    functions = {decoded(f.name): partial(_function, f, most_nodes) for f in model.functions}
    return Model("ONNX", {**functions, "": partial(_graph, model.graph, most_nodes)})


def _graph(graph: Any, most_nodes: int) -> Graph:
    reader = _Reader(most_nodes)
    reader.add_graph(graph, ROOT)
    for one in graph.outputs:
        reader.builder.add_output(decoded(one.name), (one.name, None))
    return reader.finish()


def _function(function: Any, most_nodes: int) -> Graph:
    reader = _Reader(most_nodes)
    reader.learn_types(function.values)
    reader.add_inputs(function.inputs, ROOT)
    reader.add_nodes(function.nodes, ROOT)
    for name in function.outputs:
        reader.builder.add_output(decoded(name), (name, None))
    return reader.finish()


class _Reader:
    """The bodies of `If`, `Loop` and `Scan` become scopes, whose results feed their node."""

    def __init__(self, most_nodes: int) -> None:
        self.builder = GraphBuilder(Origin.ONNX)
        self._most_nodes, self._count, self._has_bodies = most_nodes, 0, False
        self._is_stripped = False
        self._types: dict[bytes, TensorType] = {}
        self._shapes: dict[bytes, list[Any] | None] = {}
        self._module_scopes: dict[tuple[bytes, int], int] = {}

    def finish(self) -> Graph:
        return self.builder.finish(may_repeat=self._has_bodies)

    def learn_types(self, declarations: Iterable[Any]) -> None:
        self._types.update((one.name, _declared(one.type.tensor)) for one in declarations)

    def add_graph(self, graph: Any, scope: int) -> None:
        self.learn_types([*graph.values, *graph.inputs, *graph.outputs])
        stored = [(one, one.dims) for one in graph.initializers]
        stored += [(one.values, one.dims) for one in graph.sparse_initializers]
        names = {tensor.name for tensor, _ in stored}
        self.add_inputs((one.name for one in graph.inputs if one.name not in names), scope)
        for tensor, dims in stored:
            kind, value = _tensor(tensor, dims)
            role = Role.PARAMETER if kind.shape and not _is_index(kind) else Role.CONSTANT
            node = Node(decoded(tensor.name), role.value.title(), role, scope, (kind,), value=value)
            self.builder.declare(node, tensor.name)
            self._shapes[tensor.name] = value
        # A model may be shipped with nodes that fill its weights, in place of the weights.
        self._is_stripped = (
            sum(one.type == b"ConstantOfShape" for one in graph.nodes) > len(stored) / 2
        )
        self.add_nodes(graph.nodes, scope)

    def add_inputs(self, names: Iterable[bytes], scope: int) -> None:
        for name in names:
            kinds = (self._types.get(name, UNKNOWN),)
            self.builder.declare(Node(decoded(name), "Input", Role.INPUT, scope, kinds), name)

    def add_nodes(self, nodes: Any, scope: int) -> None:
        self._count += len(nodes)
        check_size(self._count, self._most_nodes)
        for one in nodes:
            self._add_node(one, scope)

    def _add_node(self, one: Any, outer: int) -> None:
        inputs, outputs, kind = list(filter(None, one.inputs)), list(one.outputs), decoded(one.type)
        name = decoded(one.name or next(filter(None, outputs), one.type))
        properties = {item.key: item.value for item in one.properties}
        node = Node(name, kind, outputs=tuple(self._types.get(o, UNKNOWN) for o in outputs))
        if namespace := properties.get(b"namespace"):
            node.scope = self._module_scope(namespace.rpartition(b"/")[0], outer)
        else:
            node.scope = self.builder.scope(name.rpartition("/")[0], outer)
        if trace := properties.get(b"pkg.torch.onnx.stack_trace", one.comment):
            node.source = masked_quotes(_source(decoded(trace)))
        for attribute in one.attributes:
            if attribute.HasField("graph") or attribute.graphs:
                inputs += self._add_bodies(attribute, node)
            else:
                node.attributes[decoded(attribute.name)] = _value(attribute)
        if kind == "Constant" and one.attributes:
            _make_constant(node, one.attributes[0])
        elif kind == "Cast" and outputs:
            dtype = node.attributes["to"] = _cast_type(node.attributes.get("to"))
            node.outputs = (node.output()._replace(dtype=dtype),)
        elif kind == "ConstantOfShape" and outputs:
            fill = one.attributes[0].tensor.data_type if one.attributes else 1
            node.outputs = (node.output()._replace(dtype=ONNX_NAMES.get(fill, "")),)
            if inputs and self._shapes.get(inputs[0]) and self._is_stripped:
                node.role = Role.PARAMETER
        self.builder.add(node, [(name, None) for name in inputs], outputs)

    def _module_scope(self, namespace: bytes, outer: int) -> int:
        if (namespace, outer) not in self._module_scopes:
            scope = self.builder.nested(_modules(decoded(namespace)), outer)
            self._module_scopes[namespace, outer] = scope
        return self._module_scopes[namespace, outer]

    def _add_bodies(self, attribute: Any, node: Node) -> Iterator[bytes]:
        self._has_bodies = True
        for body in attribute.graphs or [attribute.graph]:
            level = f"{node.name.rpartition('/')[2]} {decoded(attribute.name)}", node.type
            self.add_graph(body, self.builder.nested([level], node.scope))
            for result in body.outputs:  # Another body may use the same name.
                unique = b"\0%d %s" % (len(self.builder.graph.nodes), result.name)
                self.builder.alias(unique, result.name)
                yield unique if self.builder.has(unique) else result.name


def _cast_type(given: Any) -> str:
    return ONNX_NAMES.get(given, "") if isinstance(given, int) else str(given).lower()


def _is_index(kind: TensorType) -> bool:
    return kind.dtype in ("int64", "bool", "string")


def _modules(namespace: str) -> Iterator[Level]:
    """`: Net/layer1: torch.nn.Sequential/layer1.0: Block` names each module from the top."""
    outer = ""
    for level in namespace.split("/"):
        name, _, kind = level.partition(": ")
        if name:
            yield name.removeprefix(f"{outer}."), kind.rpartition(".")[2]
        outer = name


def _source(trace: str) -> tuple[str, ...]:
    frames = [[part for part in found if part] for found in _FRAME.findall(trace[:20_000])]
    lines = [f"{file}:{line}: {' '.join(code)}".rstrip(": ") for file, line, *code in frames]
    return tuple(reversed(lines) if 'File "' in trace else lines) or (plain(trace.encode()),)


def _declared(tensor: Any) -> TensorType:
    shape = tuple(
        size.size if size.HasField("size") and size.size >= 0 else decoded(size.name) or None
        for size in tensor.shape.dims
    )
    return TensorType(
        ONNX_NAMES.get(tensor.data_type, ""), shape if tensor.HasField("shape") else None
    )


def _tensor(tensor: Any, dims: Iterable[int]) -> tuple[TensorType, list[Any] | None]:
    kind = TensorType(ONNX_NAMES.get(tensor.data_type, ""), shape_of(dims))
    # Narrow floats are listed as their bits.
    listed = tensor.singles or tensor.longs or (() if kind.is_float else tensor.integers)
    return kind, small_tensor(kind, tensor.content, listed)


def _value(attribute: Any) -> Any:
    if attribute.HasField("tensor"):
        return tensor_text(*_tensor(attribute.tensor, attribute.tensor.dims))
    for field, content in attribute.ListFields():
        if field.name in _FIELDS:
            return plain(content)
    return _ZEROS.get(attribute.kind)  # Writers that use proto3 leave zeros out.


def _make_constant(node: Node, attribute: Any) -> None:
    node.role = Role.CONSTANT
    if attribute.HasField("tensor"):
        kind, node.value = _tensor(attribute.tensor, attribute.tensor.dims)
        node.outputs = (kind,)
    elif attribute.name.startswith((b"value_int", b"value_float")):
        value = _value(attribute)
        node.value = value if isinstance(value, list) else [value]
        shape = (len(attribute.integers or attribute.singles),) if value is node.value else ()
        node.outputs = (TensorType("int64" if b"int" in attribute.name else "float32", shape),)
