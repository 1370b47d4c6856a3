"""How the doctor's messages write numbers."""

from __future__ import annotations

from mindinsight.core.text import duration_text


def number(value: float) -> str:
    return f"{value:,.0f}" if 1000 <= abs(value) < 1e6 else f"{value:.3g}"


def times(factor: float) -> str:
    """`80×`"""
    return f"{number(float(f'{factor:.2g}'))}×"


def seconds(time: float) -> str:
    for unit, length in (("days", 86_400), ("hours", 3600), ("minutes", 60)):
        if time >= 2 * length:
            return f"{time / length:,.0f} {unit}"
    return duration_text(time * 1e9)
