"""TensorFlow's graphs: GraphDef, and the messages that wrap one."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterable
from functools import partial
from typing import Any

from mindinsight.core.errors import FormatError
from mindinsight.core.text import decoded
from mindinsight.formats.graphs import torchscript
from mindinsight.formats.graphs.attributes import plain, shape_of, small_tensor, tensor_text
from mindinsight.formats.graphs.builder import GraphBuilder, Reference, check_size
from mindinsight.formats.text_files import text_of
from mindinsight.formats.value_types import TENSORFLOW_NAMES, TENSORFLOW_WORDS
from mindinsight.formats.wire import message, parse
from mindinsight.model.graph import CONTROL, Graph, Model, Node, Origin, Role, Shape, TensorType

_CALLS = (b"PartitionedCall", b"StatefulPartitionedCall")
_PASSING = (b"Identity", b"NoOp")
_VARIABLES = ("Variable", "VariableV2", "VarHandleOp")
_TESTS = re.compile(r"(Not)?Equal|Less|Greater|Logical|Is[A-Z]|All$|Any$")
_TYPE_KEYS = ("DstT", "out_type", "output_type", "dtype", "Tparams", "T")
_TYPE_WORD = re.compile(r"(?<=type:)\s*DT_(\w+?)(?:_REF)?\b")
_TEXT_MISTAKES = {
    "maximum recursion depth": "it is nested too deeply",
    "Expected string": "a string was expected",
    "Expected identifier": "a field name was expected",
    'Expected "': "a bracket or a separator is missing",
    "missing ending quote": "a string is not closed",
    "Couldn't parse": "a number was expected",
    "Invalid field value": "a value was expected",
    "Enum type": "an enum has no such value",
    "should not have multiple": "a field is given twice",
}


def read_graph(data: bytes, most_nodes: int) -> Model:
    return _model("GraphDef", parse("tf.Graph", data), most_nodes)


def read_meta_graph(data: bytes, most_nodes: int) -> Model:
    return _served("MetaGraph", parse("tf.MetaGraph", data), most_nodes)


def read_saved_model(data: bytes, most_nodes: int) -> Model:
    first, *others = parse("tf.SavedModel", data).meta_graphs or [message("tf.MetaGraph")()]
    model = _served("SavedModel", first, most_nodes)
    for number, other in enumerate(others, 2):
        model.parts[f"meta graph {number}"] = partial(_graph, other.graph_def, most_nodes)
    return model


def read_run_metadata(data: bytes, most_nodes: int) -> Model:
    """What `tf.summary.trace_export` writes: a graph for each function that ran."""
    graphs = [one.pre_optimization_graph for one in parse("tf.RunMetadata", data).function_graphs]
    model = _model("GraphDef", graphs[0] if graphs else message("tf.Graph")(), most_nodes)
    for number, other in enumerate(graphs[1:], 2):
        model.parts[f"call {number}"] = partial(_graph, other, most_nodes)
    return model


def from_text(name: str, data: bytes) -> bytes:
    """A message in protobuf's text form, as bytes."""
    from google.protobuf import text_format  # Importing it would slow every start.

    text = text_of(data, "replace")
    text = _TYPE_WORD.sub(lambda found: f" {TENSORFLOW_WORDS.get(found[1], 0)}", text)
    try:
        parsed = text_format.Parse(text, message(name)(), allow_unknown_field=True)
    except (text_format.ParseError, RecursionError) as error:
        raise FormatError(f"it is no valid text form of a graph ({_mistake(error)})") from None
    return bytes(parsed.SerializeToString())


def _mistake(error: Exception) -> str:
    """`line:column: cause`. protobuf's own message quotes the whole line."""
    text = str(error)
    causes = (cause for phrase, cause in _TEXT_MISTAKES.items() if phrase in text)
    cause = next(causes, "it has unexpected text")
    place = re.match(r"(\d+:\d+) : ", text)
    return f"{place[1]}: {cause}" if place else cause


def _model(name: str, graph: Any, most_nodes: int, default: str = "") -> Model:
    if any(node.op.startswith((b"aten::", b"prim::")) for node in graph.node[:1000]):
        name = "PyTorch graph"
    functions = {
        decoded(function.signature.name): partial(_function, function, most_nodes)
        for function in graph.library.function
    }
    whole = partial(_graph, graph, most_nodes, is_torch=name == "PyTorch graph")
    return Model(name, {**functions, "": whole}, default)


def _served(name: str, meta: Any, most_nodes: int) -> Model:
    """TensorFlow 2 keeps a model in a function, which its signature reaches through wrappers."""
    functions = {function.signature.name: function for function in meta.graph_def.library.function}
    signatures = sorted(meta.signature_def, key=lambda one: one.key != b"serving_default")
    results = [output.value.name for one in signatures[:1] for output in one.value.outputs]
    callers = {result.partition(b":")[0] for result in results}
    nodes, callee = [node for node in meta.graph_def.node if node.name in callers], b""
    while len(nodes) == 1 and nodes[0].op in _CALLS:
        called = next((one.value.func.name for one in nodes[0].attr if one.key == b"f"), b"")
        if called not in functions:
            break
        callee = called
        nodes = [node for node in functions.pop(called).node_def if node.op not in _PASSING]
    return _model(name, meta.graph_def, most_nodes, decoded(callee))


def _graph(graph: Any, most_nodes: int, is_torch: bool = False) -> Graph:
    check_size(len(graph.node), most_nodes)
    if is_torch:
        return torchscript.graph_of((_node(one), one.name, one.input) for one in graph.node)
    builder = GraphBuilder(Origin.TENSORFLOW)
    _add_nodes(builder, graph.node)
    return _finished(builder)


def _function(function: Any, most_nodes: int) -> Graph:
    check_size(len(function.node_def), most_nodes)
    builder = GraphBuilder(Origin.TENSORFLOW)
    attributes = {one.key: one.value.attr for one in function.arg_attr}
    for index, argument in enumerate(function.signature.input_arg):
        dtype = _dtype(argument.type)
        role = Role.PARAMETER if dtype == "resource" else Role.INPUT
        shapes = _output_shapes(attributes.get(index, ())) if role is Role.INPUT else []
        kind = TensorType(dtype * (role is Role.INPUT), shapes[0] if shapes else None)
        builder.declare(
            Node(decoded(argument.name), role.value.title(), role, outputs=(kind,)), argument.name
        )
    _add_nodes(builder, function.node_def)
    for result in function.ret:
        builder.add_output(decoded(result.key), _reference(result.value))
    return _finished(builder)


def _finished(builder: GraphBuilder) -> Graph:
    """A function gets its variables as handles, whose types show only where they are read."""
    graph = builder.finish()
    for node in graph.nodes:
        if node.type == "ReadVariableOp" and node.inputs:
            handle = graph.nodes[node.inputs[0].node]
            if handle.role is Role.PARAMETER and handle.type != "VarHandleOp":
                handle.outputs = node.outputs
    return graph


def _add_nodes(builder: GraphBuilder, nodes: Iterable[Any]) -> None:
    for one in nodes:
        node = _node(one)
        node.scope = builder.scope(node.name.rpartition("/")[0])
        builder.add(node, map(_reference, one.input), [one.name])


def _reference(name: bytes) -> Reference:
    """`^a`, `a`, `a:1`, or within a function `a:output:1`."""
    if name.startswith(b"^"):
        return name[1:], CONTROL
    slot = name.rpartition(b":")[2]
    if b":" in name and slot.isdigit() and len(slot) < 10:
        return name.partition(b":")[0], int(slot)
    return name, 0


def _node(one: Any) -> Node:
    node = Node(decoded(one.name or one.op), decoded(one.op))
    values = {decoded(attribute.key): attribute.value for attribute in one.attr}
    values.pop("_output_shapes", None)
    node.attributes = {name: _value(values[name]) for name in sorted(values)}
    if one.device:
        node.attributes["device"] = decoded(one.device)
    dtype = next((_dtype(values[key].type) for key in _TYPE_KEYS if key in values), "")
    shapes = _output_shapes(one.attr)
    if node.type == "Const" and "value" in values:
        kind, node.value = _tensor(values["value"].tensor)
        shapes = [kind.shape]
        # A frozen graph keeps its weights as constants.
        is_weight = kind.is_float and (kind.size or 0) > 1
        node.role = Role.PARAMETER if is_weight else Role.CONSTANT
    elif node.type in _VARIABLES or node.type in ("Placeholder", "PlaceholderV2"):
        node.role = Role.PARAMETER if node.type in _VARIABLES or dtype == "resource" else Role.INPUT
        if "shape" in values and (not shapes or node.type == "VarHandleOp"):
            shapes = [_shape(values["shape"].shape)]
    elif _TESTS.match(node.type):
        dtype = "bool"
    node.outputs = tuple(TensorType(dtype, shape) for shape in shapes or [None])
    return node


def _output_shapes(attributes: Iterable[Any]) -> list[Shape | None]:
    lists = (one.value.list.shape for one in attributes if one.key == b"_output_shapes")
    return list(map(_shape, next(lists, ())))


def _dtype(number: int) -> str:
    return TENSORFLOW_NAMES.get(number % 100, "")  # From 100 on, they are references.


def _shape(shape: Any) -> Shape | None:
    return None if shape.unknown_rank else shape_of(size.size for size in shape.dim)


def _tensor(tensor: Any) -> tuple[TensorType, list[Any] | None]:
    kind = TensorType(_dtype(tensor.dtype), _shape(tensor.tensor_shape))
    lists = (tensor.float_val, tensor.double_val, tensor.int_val, tensor.int64_val, tensor.bool_val)
    return kind, small_tensor(kind, tensor.tensor_content, next(filter(len, lists), ()))


def _value(value: Any) -> Any:
    field = value.WhichOneof("value")
    if field == "list":
        lists = ((_COMPOUND.get(f.name, plain), items) for f, items in value.list.ListFields())
        return plain([convert(item) for convert, items in lists for item in items])
    return field and _COMPOUND.get(field, plain)(getattr(value, field))


_COMPOUND: dict[str, Callable[[Any], Any]] = {
    "type": _dtype,
    "shape": lambda shape: str(TensorType("", _shape(shape))),
    "tensor": lambda tensor: tensor_text(*_tensor(tensor)),
    "func": lambda call: decoded(call.name),
}
