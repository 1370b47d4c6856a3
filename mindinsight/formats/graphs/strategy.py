"""MindSpore's parallel_strategy_*.json: one rank's graph, with how each operator is sharded."""

from __future__ import annotations

from typing import Any, Optional

import msgspec

from mindinsight.core.errors import FormatError
from mindinsight.formats.graphs.anf import INSTANCE
from mindinsight.formats.graphs.attributes import plain, shape_of
from mindinsight.formats.graphs.builder import GraphBuilder, cell_level, check_size
from mindinsight.formats.parse_errors import parse_failure
from mindinsight.formats.text_files import text_of
from mindinsight.model.graph import CONTROL, Graph, Model, Node, Origin, Role, TensorType

STAGE = "pipeline stage"
"""The attribute that each operator gets."""


class _Part(msgspec.Struct, rename="camel"):
    """Protobuf's JSON has large integers as text."""


class _Dimension(_Part):
    size: int = -1


class _Shape(_Part):
    dim: list[_Dimension] = []


class _Tensor(_Part):
    elem_type: str = ""
    shape: Optional[_Shape] = None  # noqa: UP045


class _Sequence(_Part):
    elem_types: list[_Type] = []


class _Type(_Part):
    tensor_type: Optional[_Tensor] = None  # noqa: UP045
    sequence_type: Optional[_Sequence] = None  # noqa: UP045


class _Named(_Part):
    name: str = ""
    key: str = ""
    value: dict[str, Any] = {}


class _Edge(_Part):
    name: str = ""
    type: str = ""


class _Node(_Part):
    name: str = ""
    op_type: str = ""
    scope: str = ""
    full_name: str = ""
    instance_name: str = ""
    input: list[_Edge] = []
    attribute: list[_Named] = []
    output_type: _Type = msgspec.field(default_factory=_Type)


class _Parameter(_Part):
    name: str = ""
    type: _Type = msgspec.field(default_factory=_Type)


class _Graph(_Part):
    node: list[_Node] = []
    parameters: list[_Parameter] = []
    const_vals: list[_Named] = []


class _Config(_Part):
    stage_id: int = 0
    parallel_type: str = ""
    stage_devices: list[_Shape] = []


class _File(_Part):
    graph: _Graph
    config: _Config = msgspec.field(default_factory=_Config)


def read_model(data: bytes, most_nodes: int) -> Model:
    try:
        content = msgspec.json.decode(text_of(data), type=_File, strict=False)
    except (msgspec.DecodeError, RecursionError) as error:
        raise FormatError(f"it is no parallel strategy: {parse_failure(error)}") from None
    check_size(len(content.graph.node), most_nodes)
    config = content.config
    devices = config.stage_devices[config.stage_id :][:1]
    ranks = ", ".join(str(one.size) for stage in devices for one in stage.dim)
    name = f"MindSpore {config.parallel_type or 'parallel'}, stage {config.stage_id}"
    return Model(name + f" on ranks {ranks}" * bool(ranks), {"": lambda: _graph(content)})


def _graph(content: _File) -> Graph:
    builder, graph = GraphBuilder(Origin.MINDSPORE, cell_level), content.graph
    for parameter in graph.parameters:
        node = Node(parameter.name, "Parameter", Role.PARAMETER, outputs=_types(parameter.type))
        builder.declare(node, parameter.name.encode())
    for constant in graph.const_vals:
        node = Node(constant.key, "Constant", Role.CONSTANT, value=plain(_value(constant.value)))
        builder.declare(node, constant.key.encode())
    for one in graph.node:
        attributes = {own.name: plain(_value(own.value)) for own in one.attribute}
        attributes |= {INSTANCE: one.instance_name} if one.instance_name else {}
        node = Node(
            one.full_name or f"{one.scope}/{one.op_type}-op{one.name}".lstrip("/"),
            one.op_type,
            scope=builder.scope(one.scope),
            outputs=_types(one.output_type),
            attributes={**attributes, STAGE: content.config.stage_id},
        )
        inputs = [
            (edge.name.encode(), CONTROL * (edge.type == "CONTROL_EDGE")) for edge in one.input
        ]
        builder.add(node, inputs, [one.name.encode()])
    return builder.finish()


def _types(kind: _Type) -> tuple[TensorType, ...]:
    if kind.sequence_type:
        return tuple((*_types(item), TensorType())[0] for item in kind.sequence_type.elem_types)
    if not (tensor := kind.tensor_type):
        return ()
    shape = tensor.shape and shape_of(dimension.size for dimension in tensor.shape.dim)
    return (TensorType(tensor.elem_type.removeprefix("DT_").lower(), shape or None),)


def _value(value: Any) -> Any:
    held = (
        {key: own for key, own in value.items() if key != "dtype"}
        if isinstance(value, dict)
        else {}
    )
    key, content = next(iter(held.items()), ("", None))
    if key == "values" and isinstance(content, list):
        return list(map(_value, content))
    if key in ("intVal", "uintVal") and str(content).removeprefix("-").isdecimal():
        return int(str(content)[:20])
    return content if isinstance(content, (str, int, float)) or content is None else str(content)
