"""An operator that is defined by others, as those."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from copy import deepcopy
from typing import Any

import onnx


def standard_body(schema: Any, proto: Any, opset: int, types: Sequence[Any]) -> Any:
    """The definition that the ONNX standard gives, or None."""
    plain, dependent = (
        schema.function_opset_versions,
        schema.context_dependent_function_opset_versions,
    )
    if not (versions := plain or dependent):
        return None
    version = max((one for one in versions if one <= opset), default=min(versions))
    if plain:
        data = schema.get_function_with_opset_version(version)
    else:
        given = proto.SerializeToString(), [one.SerializeToString() for one in types]
        data = schema.get_context_dependent_function_with_opset_version(version, *given)
    body = onnx.FunctionProto.FromString(data)
    return body if body.node else None


def expanded(proto: Any, body: Any, defaults: Mapping[str, Any], prefix: str) -> Iterator[Any]:
    """The body's nodes, on the caller's tensors and with its attributes."""
    attributes = {
        **defaults,
        **{one.name: one for one in (*body.attribute_proto, *proto.attribute)},
    }
    names = {**dict.fromkeys(body.input, ""), **dict(zip(body.input, proto.input)), "": ""}
    names.update((inner, outer) for inner, outer in zip(body.output, proto.output) if outer)

    def rewrite(node: Any) -> None:
        for own in (node.input, node.output):
            own[:] = [names.get(name, prefix + name) for name in own]
        for attribute in list(node.attribute):
            if attribute.ref_attr_name and (given := attributes.get(attribute.ref_attr_name)):
                name = attribute.name
                attribute.CopyFrom(given)
                attribute.name = name
            elif attribute.ref_attr_name:
                node.attribute.remove(attribute)
            elif attribute.HasField("g"):
                for value in (*attribute.g.input, *attribute.g.output, *attribute.g.initializer):
                    value.name = names.get(value.name, prefix + value.name)
                for nested in attribute.g.node:
                    rewrite(nested)

    for inner in body.node:
        rewrite(node := deepcopy(inner))
        node.name = proto.name
        node.metadata_props.extend(proto.metadata_props)
        yield node
