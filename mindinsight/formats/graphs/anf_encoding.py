"""Writing a traced graph in the form of a compiled one, so that MindSpore's decoder reads it."""

from __future__ import annotations

from typing import Any

from mindinsight.formats.value_encoding import utf8
from mindinsight.formats.value_types import MINDSPORE_NUMBERS
from mindinsight.formats.wire import message
from mindinsight.model.graph import Graph, Node, Role, TensorType

_BOOL, _INT64, _FLOAT64, _TEXT, _TENSOR, _TUPLE, _NONE = 1, 5, 12, 13, 14, 31, 34


def encode_model(graph: Graph) -> bytes:
    """The names of inputs, parameters and constants must be unique, and no numbers."""
    ids = [
        utf8(str(number) if node.role is Role.OPERATOR else node.name)
        for number, node in enumerate(graph.nodes)
    ]
    paths = [""]
    for name, kind, parent in graph.scopes[1:]:
        paths.append(f"{paths[parent]}/{name}-{kind}".removeprefix("/"))
    encoded: dict[str, Any] = {"nodes": [], "parameters": [], "outputs": [], "is_trace": True}
    for node, own in zip(graph.nodes, ids):
        edges = [{"id": ids[source], "slot": slot or None} for source, slot in node.inputs]
        if node.role is Role.OPERATOR:
            encoded["nodes"].append({"id": own, "inputs": edges, **_fields(node, paths)})
        elif node.role is Role.OUTPUT:
            encoded["outputs"] += edges
        else:
            declared = {"name": own, "type": _type(node), "role": node.role.value.encode()}
            encoded["parameters"].append(declared)
    return _bytes("anf.Model", graphs=[encoded])


def _bytes(name_of_message: str, /, **fields: Any) -> bytes:
    data: bytes = message(name_of_message)(**fields).SerializeToString()
    return data


def _fields(node: Node, paths: list[str]) -> dict[str, Any]:
    return {
        "type": utf8(node.type),
        "scope": utf8(paths[node.scope]),
        "full_name": utf8(node.name),
        "attributes": [
            _bytes("anf.Named", name=utf8(name), value=_value(value))
            for name, value in node.attributes.items()
        ],
        "output": _type(node),
        "source": utf8("\n".join(node.source)),
    }


def _type(node: Node) -> bytes:
    items = list(map(_tensor_type, node.outputs))
    several = {"data_type": _TUPLE, "sequence": {"items": items}}
    return _bytes("anf.Type", **(items[0] if len(items) == 1 else several))


def _tensor_type(kind: TensorType) -> dict[str, Any]:
    sizes = (-2,) if kind.shape is None else kind.shape
    shape = {"dims": [{"size": size if isinstance(size, int) else -1} for size in sizes]}
    tensor = {"data_type": MINDSPORE_NUMBERS.get(kind.dtype, 0), "shape": shape}
    return {"data_type": _TENSOR, "tensor": tensor}


def _value(value: Any) -> dict[str, Any]:
    if value is None:
        return {"data_type": _NONE}
    if isinstance(value, bool):
        return {"data_type": _BOOL, "flag": value}
    if isinstance(value, int) and -(2**63) <= value < 2**63:
        return {"data_type": _INT64, "integer": value}
    if isinstance(value, float):
        return {"data_type": _FLOAT64, "real": value}
    if isinstance(value, list):
        return {"data_type": _TUPLE, "values": list(map(_value, value))}
    return {"data_type": _TEXT, "text": utf8(str(value))}
