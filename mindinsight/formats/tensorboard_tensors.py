"""Reading TensorFlow's tensor message."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mindinsight.core.errors import FormatError
from mindinsight.formats.entries import element_count, elements, shaped
from mindinsight.formats.value_types import TENSORFLOW_NAMES
from mindinsight.model.values import Tensor

STRING = 7

# The types that are read, each with the field that holds its elements when `content` does not.
_FIELDS = {
    "float32": "floats",
    "float64": "doubles",
    "int64": "longs",
    "bool": "booleans",
    "uint32": "unsigned_integers",
    "uint64": "unsigned_longs",
    **dict.fromkeys(("int32", "int16", "int8", "uint16", "uint8"), "integers"),
    **dict.fromkeys(("bfloat16", "float16"), "halves"),
    **dict.fromkeys(("float8_e5m2", "float8_e4m3fn"), "float8"),
}


def shape_of(source: Any) -> list[int]:
    """The shape of a parsed `tb.Tensor`."""
    return [dimension.size for dimension in source.shape.dims]


def numeric(source: Any) -> Tensor:
    """The numbers in a parsed `tb.Tensor`."""
    name = TENSORFLOW_NAMES.get(source.data_type, "")
    if name not in _FIELDS:
        raise FormatError(f"its element type (number {source.data_type}) is not supported")
    field = _FIELDS[name]
    shape = shape_of(source)
    dtype = _dtype(name)
    if source.content or field == "float8":
        flat = elements(source.content or source.float8, dtype)
    else:
        flat = _listed(getattr(source, field), field, dtype, element_count(shape))
    if dtype.type.__module__ != "numpy":
        flat = flat.astype(np.float32)
    return Tensor(shaped(flat, shape), name)


def _dtype(name: str) -> np.dtype[Any]:
    if not name.startswith(("bfloat", "float8")):
        return np.dtype(name)
    import ml_dtypes  # Rarely needed, and slow to import.

    dtype: np.dtype[Any] = np.dtype(getattr(ml_dtypes, name))
    return dtype


def _listed(values: Any, field: str, dtype: np.dtype[Any], count: int) -> NDArray[Any]:
    flat: NDArray[Any]
    if field in ("halves", "integers"):
        flat = np.array(values, np.int32)
        flat = flat.astype(np.uint16).view(dtype) if field == "halves" else flat.astype(dtype)
    else:
        flat = np.array(values, dtype)
    if len(flat) >= count:
        return flat
    # TensorFlow leaves out trailing repeats of the last element.
    padded = np.full(count, flat[-1] if len(flat) else 0, dtype)
    padded[: len(flat)] = flat
    return padded
