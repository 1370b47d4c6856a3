"""Arithmetic on shapes, done ahead with symbols for the sizes that only the inputs tell."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Sequence
from functools import reduce
from itertools import zip_longest
from typing import Any

import numpy as np
import sympy
from sympy.printing.str import StrPrinter

from mindinsight.converter.program.values import Node, Size, Value, is_static
from mindinsight.model.series import Array

FAR = 2**31 - 1
"""Exporters write this or more for "to the end"."""

_MOST_SIZES = 64
_BROADCASTING = ("Add", "And", "Div", "Mul", "Or", "Sub", "Where")
_MOVERS: dict[str, slice] = {
    **dict.fromkeys(
        [
            "Expand",
            "Flatten",
            "Gather",
            "Reshape",
            "Slice",
            "Split",
            "Squeeze",
            "Tile",
            "Transpose",
            "Unsqueeze",
        ],
        slice(1),
    ),
    "Concat": slice(None),
    "Where": slice(1, 3),
}
"""For each operator that only moves elements about, the inputs that it takes them from."""


def symbol(number: int) -> Size:
    return sympy.Symbol(f"s{number}", integer=True, positive=True)


def simple(size: Any) -> Size:
    return int(size) if isinstance(size, (int, np.integer, sympy.Integer)) else size


def _quotient(dividend: Size, divisor: Size) -> Size:
    """ONNX rounds toward zero, which is Python's way only for what is not negative."""
    exact = sympy.sympify(dividend) / divisor
    return sympy.floor(exact) if exact.is_nonnegative else None


def _decided(relation: Callable[[Size, Size], Any]) -> Callable[[Size, Size], Any]:
    return lambda a, b: {sympy.true: True, sympy.false: False}.get(relation(a, b))


def _clamped(size: Size) -> Size:
    return sympy.oo if is_static(size) and size >= FAR else size


_ARITHMETIC: dict[str, Callable[..., Any]] = {
    "Abs": lambda a: a if sympy.sympify(a).is_nonnegative else abs(a) if is_static(a) else None,
    "Add": operator.add,
    "Div": _quotient,
    "Equal": _decided(sympy.Eq),
    "Greater": _decided(sympy.Gt),
    "Less": _decided(sympy.Lt),
    "Max": sympy.Max,
    "Min": sympy.Min,
    "Mod": sympy.Mod,
    "Mul": operator.mul,
    "Neg": operator.neg,
    "Sub": operator.sub,
}


def elements(value: Value | None) -> Array | None:
    """Those of a short list of integers, if they are known ahead."""
    if value is None or value.dtype is None or value.dtype.kind not in "iu":
        return None
    is_short = value.is_constant and value.count <= _MOST_SIZES
    return value.array.astype(object) if is_short else value.sizes


def computed(node: Node, evaluate: Callable[[list[Any]], list[Array]]) -> list[Array] | None:
    """What an operator makes of shapes. None if only running it can tell."""
    first = node.inputs[0] if node.inputs else None
    if node.type in ("Shape", "Size") and first and first.shape is not None:
        part = first.shape[node.attributes.get("start") : node.attributes.get("end")]
        return [np.array(part if node.type == "Shape" else first.count, object)]
    if not any(one and one.sizes is not None for one in node.inputs):
        return None
    if node.type in _MOVERS:
        return _moved(node, evaluate)
    operands: list[Any] = list(map(elements, node.inputs))
    if any(one is None for one in operands) or node.attributes.get("fmod"):
        return None
    if node.type == "Cast" and node.attributes["to"] in (6, 7):  # int32 and int64
        return operands
    if node.type == "ReduceProd" and operands[0].ndim == 1:
        return [np.array(math.prod(operands[0]), object, ndmin=node.attributes["keepdims"])]
    if function := _ARITHMETIC.get(node.type):
        result = np.array(np.frompyfunc(function, len(operands), 1)(*operands), object)
        return None if None in result.ravel().tolist() else [result]
    return None


def _moved(node: Node, evaluate: Callable[[list[Any]], list[Array]]) -> list[Array] | None:
    """The operator itself moves the places of the elements in a pool."""
    pool: list[Size] = []
    arrays: list[Any] = []
    for place, value in enumerate(node.inputs):
        if place in range(len(node.inputs))[_MOVERS[node.type]]:
            if (own := elements(value)) is None:
                return None
            arrays.append(np.arange(own.size).reshape(own.shape) + len(pool))
            pool += own.ravel().tolist()
        elif value is None or value.is_constant:
            arrays.append(value and value.array)
        else:
            return None
    return [np.array(np.array(pool, object)[places], object) for places in evaluate(arrays)]


def shape_from_sizes(node: Node) -> tuple[Size, ...] | None:
    """The shape that an operator gives, where ONNX's rules need numbers. A size may be None."""
    given = [None if own is None else own.ravel().tolist() for own in map(elements, node.inputs)]
    shape = node.inputs[0].shape if node.inputs and node.inputs[0] else None
    if node.type in _BROADCASTING and all(one.shape is not None for one in node.inputs):
        return broadcast(*(one.shape for one in node.inputs))
    if node.type == "ConstantOfShape" and given[0] is not None:
        return tuple(given[0])
    if node.type == "Range" and given[0] and given[1] and given[2] == [1]:
        return (simple(sympy.Max(given[1][0] - given[0][0], 0)),)
    if shape is None or len(given) < 2 or given[1] is None:
        return None
    if node.type == "Reshape":
        return _reshaped(shape, given[1], node.attributes.get("allowzero", 0))
    if node.type == "Expand":
        return broadcast(shape, given[1])
    if node.type == "Slice" and all(
        a is not None or not b for a, b in zip(given[1:], node.inputs[1:])
    ):
        return _sliced(shape, *given[1:])
    return None


def _reshaped(old: Sequence[Size], new: list[Size], allows_zero: bool) -> tuple[Size, ...]:
    new = [old[axis] if size == 0 and not allows_zero else size for axis, size in enumerate(new)]
    if -1 in new:
        rest = sympy.sympify(math.prod(old)) / -math.prod(new)
        new[new.index(-1)] = simple(rest) if rest.is_integer else None
    return tuple(new)


def broadcast(*shapes: Sequence[Size]) -> tuple[Size, ...]:
    def joined(first: Size, second: Size) -> Size:
        # A table that is cut to a length, and then added to something of that length, has it.
        first, second = (
            b if isinstance(a, sympy.Min) and b in a.args else a
            for a, b in ((first, second), (second, first))
        )
        if first in (1, second) or (is_static(second) and second != 1):
            return second
        return first if second == 1 or is_static(first) else None

    columns = zip_longest(*map(reversed, shapes), fillvalue=1)
    return tuple(reduce(joined, column) for column in columns)[::-1]


def _sliced(
    shape: Sequence[Size], starts: Any, ends: Any, axes: Any = None, steps: Any = None
) -> tuple[Size, ...]:
    sizes = list(shape)
    for place, (start, end) in enumerate(zip(starts, ends)):
        axis, step = axes[place] if axes else place, steps[place] if steps else 1
        if is_static(start, end, step, sizes[axis]):
            sizes[axis] = len(range(sizes[axis])[start:end:step])
        elif (start, step) != (0, 1) or _clamped(end) not in (sympy.oo, sizes[axis]):
            is_head = (start, step) == (0, 1) and sympy.sympify(end).is_positive
            sizes[axis] = sympy.Min(end, sizes[axis]) if is_head else None
    return tuple(sizes)


class Printer(StrPrinter):  # type: ignore[misc]
    """Writes a size as Python. `known` gives the code for any part that a tensor has as a size."""

    def __init__(self, known: Callable[[Size], str | None]) -> None:
        super().__init__()
        self._known = known

    def _print(self, size: Size, **options: Any) -> str:
        if isinstance(size, sympy.floor):
            return self._known(size) or "(({}) // ({}))".format(
                *map(self._print, sympy.fraction(sympy.together(size.args[0])))
            )
        if isinstance(size, sympy.Mod):
            return self._known(size) or "(({}) % ({}))".format(*map(self._print, size.args))
        if isinstance(size, (sympy.Min, sympy.Max)):
            return f"{type(size).__name__.lower()}({', '.join(map(self._print, size.args))})"
        return (not is_static(simple(size)) and self._known(size)) or super()._print(
            size, **options
        )
