"""Decimal times as exact nanoseconds. A float cannot hold today's date to a tenth of a µs."""

from __future__ import annotations

from decimal import Decimal

MICROSECOND, MILLISECOND = 1000, 1_000_000
FARTHEST = 2**62
"""No time is further from 0, so that the difference of any two fits 64 bits."""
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


def from_microseconds(raw: bytes) -> int:
    """Of a JSON number or string."""
    try:
        return nanoseconds(raw.strip(b'"').decode(), MICROSECOND) if raw else INVALID
    except ValueError:
        return INVALID
