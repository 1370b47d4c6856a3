"""What the source gives for some inputs."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import onnx
from onnx import helper

from mindinsight.converter.checking.processes import apart, run_onnx
from mindinsight.converter.models.source import Feeds, Source
from mindinsight.core.errors import MindInsightError

_NEWEST_IR_VERSION = 10
"""Later ones add only types that are not converted, and ONNX Runtime refuses a version it lacks."""


def outputs_of(source: Source, batches: Sequence[Feeds]) -> list[Any]:
    """For each batch the outputs, or why there are none."""
    if source.run is None:
        return tensors_of(source, batches, source.outputs)
    results: list[Any] = []
    for feeds in batches:
        try:
            results.append(source.run(feeds))
        except MindInsightError as error:
            results.append(str(error).rstrip("."))
    return results


def tensors_of(source: Source, batches: Sequence[Feeds], names: Sequence[str]) -> list[Any]:
    """Any of the ONNX model's tensors. Only what leads from the inputs to them is run."""
    needed, nodes, feeds = set(names), [], batches[0]
    for node in reversed(source.model.graph.node):
        if needed.intersection(node.output) - feeds.keys():
            nodes.append(node)
            needed.update(_read_by(node))
    inputs = [
        helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(array.dtype), None)
        for name, array in feeds.items()
    ]
    outputs = list(map(helper.make_empty_tensor_value_info, names))
    weights = [one for one in source.model.graph.initializer if one.name in needed - feeds.keys()]
    model = onnx.ModelProto(
        graph=helper.make_graph(nodes[::-1], "source", inputs, outputs, weights),
        ir_version=max(min(source.model.ir_version, _NEWEST_IR_VERSION), 4),
        opset_import=source.model.opset_import,
        functions=source.model.functions,
    )
    return apart(run_onnx, model.SerializeToString(), source.folder.resolve(), batches)


def _read_by(node: Any) -> list[str]:
    inner = (one for attribute in node.attribute for one in attribute.g.node)
    return [*node.input, *(name for one in inner for name in _read_by(one))]
