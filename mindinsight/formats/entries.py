"""What one record of an event file holds, in terms that all dialects share."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mindinsight.core.errors import FormatError
from mindinsight.model.series import Kind

# NumPy 1 allows no more.
MAX_RANK = 32
MAX_ELEMENTS = 1 << 28


class Entry(NamedTuple):
    """One value of a record. `decode` gives its content, or raises FormatError."""

    kind: Kind
    tag: str
    decode: Callable[[], Any]


class Event(NamedTuple):
    """One record."""

    step: int
    wall_time: float
    entries: Sequence[Entry]
    is_restart: bool = False
    """The training began again at `step`, for every tag."""
    is_closing: bool = False
    """The writer has finished, unless more records follow."""
    mindspore_version: str | None = None
    warnings: Sequence[str] = ()


class GraphRecord(NamedTuple):
    """A graph that is yet to be read, and the name of the message that it is."""

    message: str
    data: bytes


def graph_entry(tag: str, message: str, data: bytes) -> Entry:
    return Entry(Kind.GRAPH, tag, lambda: GraphRecord(message, data))


def unviewable(what: str) -> Entry:
    """An entry that is counted under `what`, but that has no view."""
    return Entry(Kind.OTHER, what, lambda: None)


def element_count(shape: Sequence[int]) -> int:
    """The size of a tensor, if its shape is possible and within the limits."""
    if len(shape) > MAX_RANK:
        raise FormatError(f"it has {len(shape)} dimensions; the limit is {MAX_RANK}")
    if any(size < 0 for size in shape):
        raise FormatError(f"its shape {list(shape)} has a negative size")
    if math.prod(size or 1 for size in shape) > MAX_ELEMENTS:
        raise FormatError(
            f"its shape {list(shape)} is above the limit of {MAX_ELEMENTS:,} elements"
        )
    return math.prod(shape)


def shaped(flat: NDArray[Any], shape: Sequence[int]) -> NDArray[Any]:
    """Give flat elements their stated shape."""
    if element_count(shape) != len(flat):
        raise FormatError(f"it has {len(flat):,} elements, but the shape {list(shape)}")
    return flat.reshape(tuple(shape))


def elements(data: bytes, dtype: np.dtype[Any]) -> NDArray[Any]:
    """Read raw bytes as elements of a type."""
    if len(data) % dtype.itemsize:
        raise FormatError(f"its {len(data):,} bytes are no whole number of {dtype.name} elements")
    return np.frombuffer(data, dtype)
