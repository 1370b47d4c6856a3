"""An ONNX model's constants, and working out what depends on constants alone."""

from __future__ import annotations

import math
import re
from collections.abc import Sequence
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from onnx import helper, numpy_helper

from mindinsight.converter.program.values import Value
from mindinsight.core.errors import FormatError
from mindinsight.model.series import Array

_GENERATED = re.compile(r"onnx::|/|val_|\d+$")
"""Names that exporters give to constants which were no parameters."""
_KIND = "pkg.torch.export.graph_signature.InputSpec.kind"


def dtype_of(number: int) -> np.dtype[Any] | None:
    try:
        dtype: np.dtype[Any] = np.dtype(helper.tensor_dtype_to_np_dtype(number))
    except (KeyError, TypeError):
        return None
    return dtype


def is_parameter_name(name: str) -> bool:
    return not _GENERATED.match(name)


def declared_parameters(graph: Any) -> set[str] | None:
    """PyTorch's newer exporter tells parameters from other constants."""
    kinds = {
        one.name: entry.value
        for one in (*graph.value_info, *graph.input)
        for entry in one.metadata_props
        if entry.key == _KIND
    }
    return {name for name, kind in kinds.items() if kind == "PARAMETER"} or None


def stored(tensor: Any, folder: Path, is_parameter: bool = False) -> Value:
    dtype, shape = dtype_of(tensor.data_type), tuple(tensor.dims)
    if dtype is None or any(size < 0 for size in shape):
        raise FormatError(f"its constant {tensor.name!r} has no valid type or shape")
    load = partial(_inline, tensor)
    if tensor.data_location == onnx.TensorProto.EXTERNAL:
        load = partial(
            _external, *_place(tensor, folder, math.prod(shape) * dtype.itemsize), dtype, shape
        )
    is_trained = is_parameter and dtype.kind == "f"
    value = Value(tensor.name, dtype, shape, load=load, is_trained=is_trained, key=tensor.name)
    value.source = value
    return value


def _inline(tensor: Any) -> Array:
    try:
        return numpy_helper.to_array(tensor)
    except (ValueError, TypeError) as error:
        raise FormatError(f"its constant {tensor.name!r} is damaged ({error})") from None


def _place(tensor: Any, folder: Path, size: int) -> tuple[Path, int]:
    entries = {entry.key: entry.value for entry in tensor.external_data}
    name, offset = entries.get("location", ""), entries.get("offset") or "0"
    # A link is followed, since that is how model hubs' caches keep their files.
    if not name or "\0" in name or Path(name).is_absolute() or ".." in Path(name).parts:
        raise FormatError(f"its weights are said to be in {name!r}, which is outside its folder")
    if not (path := folder / name).is_file():
        raise FormatError(f"its weights are in {name!r}, which is not beside it")
    if not offset.isdecimal() or int(offset) + size > path.stat().st_size:
        raise FormatError(f"{name!r} ends before the weight {tensor.name!r} does")
    return path, int(offset)


def _external(path: Path, offset: int, dtype: np.dtype[Any], shape: tuple[int, ...]) -> Array:
    return np.fromfile(path, dtype, math.prod(shape), offset=offset).reshape(shape)


def evaluated(proto: Any, opset: int, arrays: Sequence[Array | None]) -> list[Array]:
    """By ONNX's own reference implementation."""
    from onnx.reference import ReferenceEvaluator

    feeds = {f"input{place}": array for place, array in enumerate(arrays) if array is not None}
    inputs = [f"input{place}" * (array is not None) for place, array in enumerate(arrays)]
    node = helper.make_node(proto.op_type, inputs, [f"out{n}" for n in range(len(proto.output))])
    node.attribute.extend(proto.attribute)
    untyped = [
        [helper.make_empty_tensor_value_info(n) for n in names] for names in (feeds, node.output)
    ]
    graph = helper.make_graph([node], "constant", untyped[0], untyped[1])
    with np.errstate(all="ignore"):
        return list(map(np.asarray, ReferenceEvaluator(graph, opsets={"": opset}).run(None, feeds)))
