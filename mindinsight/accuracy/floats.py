"""Arrays of any of the floating-point types, the narrow ones too."""

from __future__ import annotations

import zlib
from typing import Any

import ml_dtypes
import numpy as np

from mindinsight.model.series import Array


def is_float(array: Array) -> bool:
    return "float" in array.dtype.name


def limits_of_type(dtype: Any) -> Any:
    return ml_dtypes.finfo(dtype)  # type: ignore[no-untyped-call]


def step_of(dtype: Any) -> float:
    """From 1 to the next number."""
    return float(limits_of_type(dtype).eps)


def converted(array: Array, dtype: Any) -> Array:
    """Integers stay as they are. What is too large becomes infinite."""
    with np.errstate(all="ignore"):
        return array.astype(dtype, copy=False) if is_float(array) else array


def is_finite(array: Array) -> bool:
    with np.errstate(all="ignore"):
        return bool(np.isfinite(array).all())


def peak_of(array: Array) -> float:
    """The greatest finite magnitude."""
    sizes = np.abs(array.astype(np.float64))
    return float(np.max(sizes, initial=0, where=np.isfinite(sizes)))


def with_noise(array: Array) -> Array:
    """Each element moves up to two steps toward zero, so it stays within a domain like 0 to 1."""
    if not is_float(array):
        return array
    bits, is_movable = _bits(array)
    steps = np.random.RandomState(zlib.crc32(bits.data)).randint(0, 3, bits.size, bits.dtype)
    moved: Array = bits - steps * is_movable
    return moved.view(array.dtype).reshape(array.shape)


def with_last_bit_flipped(array: Array) -> Array:
    if not is_float(array):
        return array
    bits, is_movable = _bits(array)
    return (bits ^ is_movable).view(array.dtype).reshape(array.shape)


def _bits(array: Array) -> tuple[Array, Array]:
    """With whether each may move. Zeros and infinities are exact, as in masks and padding."""
    flat, limits = np.ascontiguousarray(array).reshape(-1), limits_of_type(array.dtype)
    with np.errstate(all="ignore"):
        is_movable = (np.abs(flat) >= limits.smallest_normal) & (np.abs(flat) < limits.max)
    return flat.view(f"u{flat.itemsize}"), is_movable
