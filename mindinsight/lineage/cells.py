"""The values in the run table: numbers, text, booleans, None, a run's tags, and MISSING."""

from __future__ import annotations

import json
import math
from enum import Enum
from typing import Any

from mindinsight.core.text import json_number, natural_order


class _Missing(Enum):
    MISSING = "missing"


MISSING = _Missing.MISSING
"""The run has no such value. That is neither None nor the text `None`."""


def cell(value: Any) -> Any:
    """A recorded value as the table holds it. Lists and mappings become their JSON text."""
    if isinstance(value, (list, dict)):
        return json.dumps(value, ensure_ascii=False)
    return str(value) if type(value) is int and abs(value) >= 2**64 else value


def is_number(value: Any) -> bool:
    return type(value) is float or type(value) is int


def identity(value: Any) -> object:
    """Equal for equal cells: NaN is one value, 1 is 1.0, and True is not 1."""
    if is_number(value):
        return math.nan if math.isnan(value) else value
    return type(value), value


def is_sortable(value: Any) -> bool:
    """What is not comes last, in either direction."""
    return value is not MISSING and value is not None and value == value


def order(value: Any) -> tuple[bool, Any]:
    """A sort key: numbers, and then everything else by its text."""
    return (False, value) if is_number(value) else (True, natural_order(cell_text(value).lower()))


def cell_text(value: Any, digits: int | None = None) -> str:
    """A cell for people. Without `digits`, a number keeps all of its own."""
    if value is MISSING:
        return ""
    if isinstance(value, tuple):
        return ", ".join(value)
    if isinstance(value, bool):
        return str(value).lower()
    if isinstance(value, float):
        return f"{value:.{digits}g}" if digits and math.isfinite(value) else str(json_number(value))
    return "null" if value is None else str(value)
