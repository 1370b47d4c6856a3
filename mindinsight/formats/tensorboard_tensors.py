"""Reading TensorFlow's tensor message."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mindinsight.core.errors import FormatError
from mindinsight.formats.entries import element_count, elements, shaped
from mindinsight.model.values import Tensor

STRING = 7

# For each type: its name, and the field that holds its elements when `content` does not.
_TYPES = {
    1: ("float32", "floats"),
    2: ("float64", "doubles"),
    3: ("int32", "integers"),
    4: ("uint8", "integers"),
    5: ("int16", "integers"),
    6: ("int8", "integers"),
    9: ("int64", "longs"),
    10: ("bool", "booleans"),
    14: ("bfloat16", "halves"),
    17: ("uint16", "integers"),
    19: ("float16", "halves"),
    22: ("uint32", "unsigned_integers"),
    23: ("uint64", "unsigned_longs"),
    24: ("float8_e5m2", "float8"),
    25: ("float8_e4m3fn", "float8"),
}


def shape_of(source: Any) -> list[int]:
    """The shape of a parsed `tb.Tensor`."""
    return [dimension.size for dimension in source.shape.dims]


def numeric(source: Any) -> Tensor:
    """The numbers in a parsed `tb.Tensor`."""
    if source.data_type not in _TYPES:
        raise FormatError(f"its element type (number {source.data_type}) is not supported")
    name, field = _TYPES[source.data_type]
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
