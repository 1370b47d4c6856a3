"""A call's arguments as plain data, and back. Nothing in them is ever evaluated.

None, numbers and short texts stand for themselves, and a list for a tuple. Anything else is a
dictionary with one key, which is its sort.
"""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

from mindinsight.core.errors import FormatError
from mindinsight.model.dump import Invocation

TENSOR, VARIABLE = "tensor", "variable"
"""Each has the slot of an input. A variable is a tensor that takes a gradient."""
DTYPE, OPAQUE = "dtype", "opaque"

_MOST_ITEMS, _MOST_CHARACTERS, _MOST_DEPTH = 1024, 200, 3


def opaque(value: object) -> dict[str, str]:
    """What cannot be rebuilt is known by its type."""
    return {OPAQUE: type(value).__name__}


def encoded(value: Any, other: Callable[[Any], Any] = opaque, depth: int = _MOST_DEPTH) -> Any:
    """`other` encodes what Python has not built in, such as tensors."""
    kind = type(value)
    if value is None or kind is bool or (kind is int and abs(value) < 2**63):
        return value
    if kind is float:
        return value if math.isfinite(value) else {"float": str(value)}
    if kind is str and value.isascii() and len(value) <= _MOST_CHARACTERS:
        return value
    if isinstance(value, (tuple, list)):
        if not depth or len(value) > _MOST_ITEMS:
            return opaque(value)
        items = [encoded(item, other, depth - 1) for item in value]
        return items if isinstance(value, tuple) else {"list": items}
    if kind is slice:
        return {"slice": [encoded(end) for end in (value.start, value.stop, value.step)]}
    return {"ellipsis": None} if value is ... else other(value)


def rewritten(invocation: Invocation, change: Callable[[Any], Any]) -> Invocation:
    """With each argument changed, as plain data. What is inside of tuples stays."""
    args = list(map(change, invocation.args))
    kwargs = {key: change(one) for key, one in invocation.kwargs.items()}
    return Invocation(
        invocation.framework, invocation.function, args, kwargs, invocation.attributes
    )


def decoded(
    plain: Any,
    tensor: Callable[[int, bool], Any],
    dtype: Callable[[str], Any],
    number: Callable[[float], Any] = float,
    depth: int = _MOST_DEPTH + 1,
) -> Any:
    """`tensor` takes a slot and whether it is a variable. `number` takes what is not finite."""

    def items(held: Any) -> list[Any]:
        if not depth or not isinstance(held, list):
            raise FormatError("its arguments are damaged")
        return [decoded(item, tensor, dtype, number, depth - 1) for item in held]

    if not isinstance(plain, dict):
        return tuple(items(plain)) if isinstance(plain, list) else plain
    sort, held = next(iter(plain.items()), (None, None))
    if sort in (TENSOR, VARIABLE) and type(held) is int:
        return tensor(held, sort == VARIABLE)
    if sort == DTYPE and isinstance(held, str):
        return dtype(held)
    if sort == "float" and held in ("inf", "-inf", "nan"):
        return number(float(held))
    if sort == "slice" and len(ends := items(held)) == 3:
        return slice(*ends)
    if sort in ("list", "ellipsis"):
        return items(held) if sort == "list" else ...
    raise FormatError(f"an argument is a {str(held)[:40]}, which the dump does not hold")
