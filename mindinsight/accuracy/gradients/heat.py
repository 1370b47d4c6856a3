"""Reducing parameters × steps to the cells of a map, so that nothing odd is lost."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from mindinsight.model.gradients import Curve
from mindinsight.model.series import Floats, Integers

# A dip must be this deep, in powers of ten, to be shown in place of its cell's greatest value.
_DIP = 1
_LEAST = 1e-45


@dataclass(frozen=True, eq=False)
class Map:
    """The last three are rows × columns, and tell the one value that a cell shows.

    A row begins at a place in the list of parameters, and a column at a step. A cell without any
    value has the `parameter` -1.
    """

    rows: Integers
    columns: Integers
    parameter: Integers
    step: Integers
    value: Floats


def reduced(
    parameters: Sequence[str],
    steps: Integers,
    curve_of: Callable[[str], Curve],
    size: tuple[int, int],
    is_low_bad: bool = False,
) -> Map:
    """`size` is the most rows and columns. The curves have no other steps than `steps`."""
    count = min(len(parameters), size[0])
    rows, columns = np.arange(count) * len(parameters) // max(count, 1), _columns(steps, size[1])
    shape = len(rows), len(columns)
    cells = Map(rows, columns, np.full(shape, -1), np.zeros(shape, np.int64), np.zeros(shape))
    for row, (first, stop) in enumerate(zip(rows, [*rows[1:], len(parameters)])):
        curves = [curve_of(name) for name in parameters[first:stop]]
        step, value = map(np.concatenate, zip(*curves))
        owner = np.repeat(np.arange(first, stop), [len(curve.step) for curve in curves])
        column = np.searchsorted(columns, step, "right") - 1
        kept = _kept(value, column, len(columns), is_low_bad)
        for table, source in ((cells.parameter, owner), (cells.step, step), (cells.value, value)):
            table[row, column[kept]] = source[kept]
    return cells


def relative(curve: Curve) -> Curve:
    """In multiples of its median magnitude."""
    sizes = np.abs(curve.finite().value)
    with np.errstate(over="ignore"):
        return (
            Curve(curve.step, curve.value / np.median(sizes[sizes > 0])) if sizes.any() else curve
        )


def _columns(steps: Integers, most: int) -> Integers:
    if len(steps) <= most:
        return steps
    edges = np.linspace(float(steps[0]), float(steps[-1]), most, endpoint=False)
    firsts: Integers = steps[np.unique(np.searchsorted(steps, edges).clip(max=len(steps) - 1))]
    return firsts


def _kept(value: Floats, column: Integers, count: int, is_low_bad: bool) -> Integers:
    """For each column a value that is not finite, else the least if that stands out, else the
    greatest. Values count by their magnitude.
    """
    with np.errstate(all="ignore"):
        level = -value if is_low_bad else np.log10(np.maximum(np.abs(value), _LEAST))
        level[~np.isfinite(value)] = np.inf
        low, high = np.full(count, np.inf), np.full(count, -np.inf)
        np.minimum.at(low, column, level)
        np.maximum.at(high, column, level)
        mean = np.bincount(column, level, count) / np.bincount(column, minlength=count)
        is_dip = mean - low > _DIP + 2 * (high - mean)
    places = np.flatnonzero(level == np.where(is_dip, low, high)[column])
    kept: Integers = places[np.unique(column[places], return_index=True)[1]]
    return kept
