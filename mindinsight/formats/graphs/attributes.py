"""Attributes and constants as plain values, of a size that a person can read."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from mindinsight.core.text import decoded
from mindinsight.model.graph import Shape, TensorType

MOST_ITEMS = 64
_MOST_CHARACTERS = 1000


def plain(value: Any) -> Any:
    """A field of a message: a number, bytes, or a sequence of those."""
    if isinstance(value, bytes):
        return decoded(value[:_MOST_CHARACTERS]) + "…" * (len(value) > _MOST_CHARACTERS)
    if isinstance(value, float):
        return float(f"{value:.7g}")  # Most are float32, whose further digits are noise.
    if isinstance(value, (int, str)) or value is None:
        return value
    rest = [f"… {len(value):,} in all"] if len(value) > MOST_ITEMS else []
    return [*map(plain, value[:MOST_ITEMS]), *rest]


def shape_of(sizes: Iterable[int]) -> Shape | None:
    """All formats write -1 for a size that is not fixed. MindSpore writes -2 for any rank."""
    shape = tuple(sizes)
    return None if -2 in shape else tuple(None if size < 0 else size for size in shape)


def small_tensor(kind: TensorType, content: bytes, listed: Sequence[Any] = ()) -> list[Any] | None:
    """A tensor's elements, from its raw bytes or from a list. None if it is large, or absent."""
    size = kind.size
    if size is None or size > MOST_ITEMS:
        return None
    if not content:
        # TensorFlow repeats the last element that is listed.
        elements = [*listed[:size], *list(listed[-1:]) * (size - len(listed))]
        return list(map(plain, elements)) if len(elements) == size else None
    try:
        dtype = np.dtype(kind.dtype)
    except TypeError:
        return None
    if dtype.kind not in "biuf" or len(content) != size * dtype.itemsize:
        return None
    return list(map(plain, np.frombuffer(content, dtype).tolist()))


def tensor_text(kind: TensorType, elements: list[Any] | None) -> Any:
    """A tensor as an attribute: its elements if it is small, and otherwise its type."""
    if elements is None:
        return str(kind)
    return elements[0] if kind.shape == () else elements
