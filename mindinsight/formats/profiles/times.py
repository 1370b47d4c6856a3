"""Decimal times as exact nanoseconds. A float cannot hold today's date to a tenth of a µs."""

from __future__ import annotations

from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import numpy as np

from mindinsight.formats.profiles.recording import FARTHEST
from mindinsight.model.trace import Array

MICROSECOND, MILLISECOND = 1000, 1_000_000
INVALID = -FARTHEST
"""Stands for what is no time."""


def nanoseconds(text: str, unit: int = 1) -> int:
    """Raises a ValueError for what is no time."""
    try:
        if abs(value := Decimal(text) * unit) < FARTHEST:
            return round(value)
    except ArithmeticError:
        pass
    raise ValueError(f"{text[:40]!r} is no time")


def from_microseconds(values: Sequence[Any]) -> Array:
    """JSON numbers or strings, each as its raw bytes. Digits beyond a nanosecond are dropped."""
    import pyarrow as pa  # Slow to import.

    text = b"\n".join(values).replace(b'"', b"")
    breaks = np.flatnonzero(np.frombuffer(text, np.uint8) == ord("\n"))
    offsets = np.concatenate([[0], breaks - np.arange(len(breaks)), [len(text) - len(breaks)]])
    buffers = [None, pa.py_buffer(offsets.astype(np.int64)), pa.py_buffer(text.replace(b"\n", b""))]
    try:
        if len(breaks) == len(values) - 1 and not text.translate(None, b"0123456789.\n"):
            texts = pa.Array.from_buffers(pa.large_string(), len(values), buffers)
            decimals = texts.cast(pa.decimal128(38, 3), safe=False).buffers()[1]
            low, high = np.frombuffer(decimals, np.int64, 2 * len(values)).reshape(-1, 2).T
            is_short = np.diff(offsets) <= 38  # More digits would wrap around.
            if not high.any() and is_short.all() and ((low >= 0) & (low < FARTHEST)).all():
                return np.array(low)
    except pa.ArrowInvalid:
        pass
    return np.array([_one(bytes(value)) for value in values], np.int64)


def _one(raw: bytes) -> int:
    try:
        return nanoseconds(raw.strip(b'"').decode(), MICROSECOND)
    except ValueError:
        return INVALID
