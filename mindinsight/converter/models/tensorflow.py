"""A frozen graph of TensorFlow as an ONNX model. TensorFlow itself is needed only to check it."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from functools import partial
from graphlib import CycleError, TopologicalSorter
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from onnx import helper

from mindinsight.converter.checking import processes
from mindinsight.converter.models.source import Source
from mindinsight.converter.models.tensorflow_nodes import OPSET, Graph, Node, tensor_name
from mindinsight.converter.models.tensorflow_operators import OPERATORS
from mindinsight.converter.program.values import UnsupportedError
from mindinsight.core.errors import FormatError, NotFoundError
from mindinsight.core.text import decoded, path_text, suggestion
from mindinsight.formats.wire import parse

_SINKS = (b"Assert", b"Const", b"NoOp", b"Placeholder")
_VARIABLES = (b"Variable", b"VariableV2", b"VarHandleOp")
_IR_VERSION = 8


def of_frozen_graph(
    path: Path, content: bytes, inputs: Sequence[str], outputs: Sequence[str]
) -> Source:
    nodes = _nodes(content)
    read = {_producer(name) for node in nodes.values() for name in _sources(node)}
    ends = [name for name, node in nodes.items() if name not in read and node.op not in _SINKS]
    inputs, outputs = (list(map(tensor_name, names)) for names in (inputs, outputs or ends))
    for name in map(_producer, (*inputs, *outputs)):
        if name not in nodes:
            raise NotFoundError(f"The graph has no node {name!r}.{suggestion(name, nodes)}")
    graph, cuts = Graph(), set(map(_producer, inputs))
    for name in _needed(nodes, outputs, cuts):
        node = Node(graph, nodes[name], list(_sources(nodes[name])))
        if nodes[name].op in _VARIABLES:
            raise FormatError(f"it is not frozen: {name!r} is a variable")
        if name in cuts or node.type == "Placeholder":
            node.declare_input()
            continue
        try:
            node.finish(OPERATORS[node.type](node))
        except (UnsupportedError, LookupError, TypeError, ValueError):
            node.leave_unconverted(sum(one == name for one in map(_producer, _tensors(nodes))))
    results = [helper.make_empty_tensor_value_info(name) for name in outputs]
    model = helper.make_model(
        helper.make_graph(graph.nodes, "frozen", graph.inputs, results, graph.constants),
        opset_imports=[helper.make_opsetid("", OPSET), helper.make_opsetid("tensorflow", 1)],
        ir_version=_IR_VERSION,
    )
    source = Source(
        path_text(path.name),
        model,
        path.parent,
        inputs or [one.name for one in graph.inputs],
        outputs,
    )
    source.runner = (
        "ONNX Runtime, on our own translation of the graph, since TensorFlow is not installed"
    )
    if find_spec("tensorflow"):
        source.runner, source.run = (
            "TensorFlow",
            partial(processes.apart, processes.run_tensorflow, path.resolve(), outputs),
        )
    return source


def _nodes(content: bytes) -> dict[str, Any]:
    if content.startswith(b"\x08\x01\x12"):
        raise FormatError("it is a SavedModel. Freeze it first, or export it to ONNX")
    try:
        nodes = parse("tf.Graph", content).node
    except FormatError:
        nodes = []
    if not nodes or not all(node.name and node.op for node in nodes):
        raise FormatError(
            "it is damaged, or is neither ONNX, a frozen graph of TensorFlow nor TorchScript"
        )
    return {decoded(node.name): node for node in nodes}


def _sources(node: Any) -> Iterator[str]:
    return (tensor_name(decoded(name)) for name in node.input if not name.startswith(b"^"))


def _tensors(nodes: dict[str, Any]) -> set[str]:
    return {name for node in nodes.values() for name in _sources(node)}


def _producer(tensor: str) -> str:
    return tensor.partition(":")[0]


def _needed(nodes: dict[str, Any], outputs: Sequence[str], cuts: set[str]) -> list[str]:
    """In the file's order if that is one in which they can run, since it keeps layers together."""
    needs: dict[str, list[str]] = {}
    waiting = list(map(_producer, outputs))
    while waiting:
        if (name := waiting.pop()) not in nodes:
            raise FormatError(f"it reads the node {name!r}, which it lacks")
        if name not in needs:
            needs[name] = [] if name in cuts else list(map(_producer, _sources(nodes[name])))
            waiting += needs[name]
    places = {name: place for place, name in enumerate(nodes)}
    if all(places[source] < places[name] for name in needs for source in needs[name]):
        return sorted(needs, key=places.__getitem__)
    try:
        return list(TopologicalSorter(needs).static_order())
    except CycleError:
        raise FormatError("it has a loop, which is not converted") from None
