"""The values of the few whole numbers with which a graph computes its own shapes."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterator, Sequence
from typing import Any

from mindinsight.formats.graphs.attributes import MOST_ITEMS
from mindinsight.model.graph import TensorType

Setting = Callable[..., Any]
"""Gives an attribute by its name, a default, and the place of the operand that may hold it."""

_ARITHMETIC = {
    "add": operator.add,
    "sub": operator.sub,
    "mul": operator.mul,
    "div": operator.floordiv,
}
_KEEPING = ("identity", "cast", "reshape", "squeeze", "unsqueeze", "expanddims")


def folded(
    name: str, types: Sequence[TensorType], values: Sequence[Any], setting: Setting
) -> list[Any] | None:
    """An operator's result as a flat list, in which a size may be a name or None."""
    if name == "shape" and types[0].shape is not None:
        return list(types[0].shape[setting("start") : setting("end")])
    if values[0] is None or not types[0].dtype.startswith("int") or len(types[0].shape or ()) > 1:
        return None
    if name in _KEEPING:
        return list(values[0])
    if name == "gather":
        return [values[0][index] for index in values[1]]
    if name == "concat" and setting("axis") is not None:
        items = [item for value in values for item in value]
        return items if len(items) <= MOST_ITEMS else None
    if name == "slice":
        [(_, part)] = sliced(setting)
        return list(values[0][part])
    if name in _ARITHMETIC and len(values[0]) == len(values[1]) == 1:
        [a], [b] = values
        is_fixed = all(isinstance(size, int) and 0 <= size < 2**63 for size in (a, b))
        return [_ARITHMETIC[name](a, b) if is_fixed else None]
    return None


def sliced(setting: Setting) -> Iterator[tuple[int, slice | None]]:
    """Each axis that ONNX's `Slice` cuts, and how. None if that is not fixed."""
    starts, ends = setting("starts", None, 1), setting("ends", None, 2)
    axes, steps = setting("axes", range(len(starts)), 3), setting("steps", [1] * len(starts), 4)
    for axis, *bounds in zip(axes, starts, ends, steps):
        yield axis, slice(*bounds) if all(isinstance(bound, int) for bound in bounds) else None
