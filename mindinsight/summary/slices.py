"""Slices of tensors, written as in NumPy: `0, :, 2:10`. The text is parsed, never evaluated."""

from __future__ import annotations

import math
import re
from dataclasses import dataclass
from typing import Any, Union

import numpy as np
from numpy.typing import NDArray

from mindinsight.core.errors import InvalidValueError
from mindinsight.core.text import counted

Index = Union[int, slice]

MOST_CELLS = 100_000
_MOST_COLUMNS = 1000
_NUMBER = r"\s*([-+]?[0-9]{1,18})?\s*"
_PART = re.compile(rf"{_NUMBER}(?:(:){_NUMBER}(?::{_NUMBER})?)?")


@dataclass(frozen=True, eq=False)
class Plane:
    """A slice as rows and columns. `rows` and `columns` hold indices into the whole tensor.

    Where the slice is too large, either only its top left corner is here, or each cell stands
    for a `block` of elements, and is labelled by the first.
    """

    cells: NDArray[Any]
    rows: list[int]
    columns: list[int]
    block: tuple[int, int] = (1, 1)


EMPTY = Plane(np.empty((0, 0)), [], [])


def default_slice(shape: tuple[int, ...]) -> str:
    """The first plane of the last two dimensions."""
    return ", ".join(["0"] * (len(shape) - 2) + [":"] * min(len(shape), 2))


def chosen(text: str | None, shape: tuple[int, ...]) -> tuple[str, tuple[Index, ...]]:
    """A slice, or else the default, with its indices. A tensor without elements has none."""
    text = text or default_slice(shape)
    return text, () if 0 in shape else parse_slice(text, shape)


def parse_slice(text: str, shape: tuple[int, ...]) -> tuple[Index, ...]:
    """One index for each dimension, leaving at most two. Missing ones at the end mean `:`."""
    inside = text.replace("\uff0c", ",").replace("\uff1a", ":").strip().strip("[]").rstrip(", ")
    parts = [part.strip() for part in inside.split(",")] if inside else []
    given = len(parts) - ("..." in parts)
    if given > len(shape):
        raise InvalidValueError(
            f"The slice has {counted(given, 'part')}, but the tensor has "
            f"{counted(len(shape), 'dimension')}: {list(shape)}."
        )
    gap = parts.index("...") if "..." in parts else len(parts)
    parts[gap : gap + 1] = [":"] * (len(shape) - given)
    indices = tuple(_index(part, axis, shape[axis]) for axis, part in enumerate(parts))
    if (left := sum(isinstance(index, slice) for index in indices)) > 2:
        raise InvalidValueError(
            f"The slice leaves {left} dimensions, and at most 2 can be shown. "
            f"Give the others an index, as in: {default_slice(shape)}"
        )
    return indices


def _index(part: str, axis: int, size: int) -> Index:
    match = _PART.fullmatch(part)
    if not part or not match:
        raise InvalidValueError(f"Part {axis + 1} of the slice, {part!r}, is no index or range.")
    start, stop, step = (None if match[group] is None else int(match[group]) for group in (1, 3, 4))
    if match[2] or start is None:
        if step == 0:
            raise InvalidValueError(f"Part {axis + 1} of the slice, {part!r}, has a step of 0.")
        return slice(start, stop, step)
    if not -size <= start < size:
        raise InvalidValueError(f"The index {start} is outside dimension {axis}, of size {size}.")
    return start


def plane(
    part: NDArray[Any], indices: tuple[Index, ...], shape: tuple[int, ...], as_overview: bool
) -> Plane:
    """Lay what the indices select out in at most `MOST_CELLS` cells. One dimension is one row."""
    if not part.size:
        return EMPTY
    kept = [range(size)[i] for i, size in zip(indices, shape) if isinstance(i, slice)]
    rows, columns = [range(1)] * (2 - len(kept)) + kept
    cells = part.reshape(len(rows), len(columns))
    if cells.size <= MOST_CELLS:
        return Plane(cells, list(rows), list(columns))
    if not as_overview:
        width = min(len(columns), max(_MOST_COLUMNS, MOST_CELLS // len(rows)))
        height = MOST_CELLS // width
        return Plane(cells[:height, :width], list(rows[:height]), list(columns[:width]))
    side = math.isqrt(MOST_CELLS)
    down, across = -(-len(rows) // side), -(-len(columns) // side)
    reduced = _most_extreme(_most_extreme(cells.astype(np.float64), down).T, across).T
    return Plane(reduced, list(rows[::down]), list(columns[::across]), (down, across))


def _most_extreme(cells: NDArray[Any], rows_per_block: int) -> NDArray[Any]:
    """For each block of rows its NaN, or else the value that is furthest from zero."""
    starts = np.arange(0, len(cells), rows_per_block)
    low, high = np.minimum.reduceat(cells, starts), np.maximum.reduceat(cells, starts)
    return np.where(-low > high, low, high)
