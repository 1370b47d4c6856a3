"""What PyTorch's `add_graph` writes: TorchScript's operators in the form of a GraphDef."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from mindinsight.formats.graphs.builder import GraphBuilder, Level
from mindinsight.model.graph import Graph, Node, Origin, Role

_MODULE = re.compile(r"(\w+)\[(.*)\]")
_VALUE = re.compile(r"\{ value : (.*)\}")


def graph_of(nodes: Iterable[tuple[Node, bytes, Sequence[bytes]]]) -> Graph:
    """Each node comes as TensorFlow would see it, with its name and those of its inputs."""
    builder = GraphBuilder(Origin.TORCHSCRIPT, _level)
    for node, name, inputs in nodes:
        path = node.name.rpartition("/")[0]
        text = str(node.attributes.pop("attr", "")).strip()
        if node.type == "IO Node":
            node.role, path = Role.OUTPUT if inputs else Role.INPUT, ""
        elif node.type == "prim::GetAttr":
            # Its input is the module, which the file leaves out.
            node.role, inputs = Role.PARAMETER, ()
        elif node.type == "prim::Constant":
            node.role, node.value = Role.CONSTANT, (found := _VALUE.fullmatch(text)) and found[1]
        elif text not in ("", "{}"):
            node.attributes["attr"] = text
        node.scope = builder.scope(path)
        builder.add(node, [(source, 0) for source in inputs], [name])
    return builder.finish()


def _level(text: str) -> Level:
    """`Conv2d[conv1]`"""
    found = _MODULE.fullmatch(text)
    return (found[2], found[1]) if found else (text, "")
