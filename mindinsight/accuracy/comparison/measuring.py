"""The distance of two tensors, by the best means that their dumps allow."""

from __future__ import annotations

import math
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from mindinsight.accuracy.comparison import elements
from mindinsight.accuracy.comparison.estimates import (
    Distance,
    are_identical,
    estimated,
    figures_in,
    rough_error,
    unit_of,
)
from mindinsight.accuracy.comparison.results import Metrics
from mindinsight.core.errors import FormatError, TooLargeError
from mindinsight.debugger.dump import Dump
from mindinsight.formats.dumps.figures import pieces_of
from mindinsight.model.dump import Frame, Value
from mindinsight.model.series import Array

_IDENTICAL = Metrics(1, 0, 0, 0, 1, 1, 0, 0)
# An error above this, with figures that agree, means the same elements in another order.
_SHUFFLED = 0.1


class Step(NamedTuple):
    dump: Dump
    frame: Frame

    def array(self, value: Value) -> Array:
        return self.dump.array(self.frame, value)

    def pieces(self, value: Value, order: tuple[int, ...] | None = None) -> Iterable[Array]:
        if order is None:
            return self.dump.pieces(self.frame, value)
        self.dump.check_room((array := self.array(value)).nbytes)
        return pieces_of(np.ascontiguousarray(array.transpose(order)))


class Ruler:
    """Each pair is read once. What cannot be read is in `problems`, and judged by its figures."""

    def __init__(self, target: Step, golden: Step) -> None:
        self._target, self._golden = target, golden
        self._has_one_format = target.dump.format == golden.dump.format
        self._known: dict[object, Distance] = {}
        self.problems: list[str] = []

    def distance(self, target: Value, golden: Value) -> Distance:
        if target.size != golden.size:
            return Distance("statistics", math.inf)
        guess = estimated(target, golden, self._has_one_format)
        if not (target.stored and golden.stored and golden.size):
            return guess
        if self._has_one_format and are_identical(target, golden):
            return Distance("elements", 0, 0, metrics=_IDENTICAL)
        if (key := (target.stored, golden.stored, target.shape, golden.shape)) not in self._known:
            try:
                self._known[key] = self._read(target, golden, guess)
            except (FormatError, TooLargeError) as error:
                self._known[key] = guess
                self.problems.append(str(error))
        return self._known[key]

    def reordering(self, target: Value, golden: Value) -> tuple[int, ...] | None:
        """The order of axes that makes two tensors of one shape agree, if there is one."""
        if not (target.stored and golden.stored and is_shuffled(target, golden)):
            return None
        try:
            order = elements.best_order(self._target.array(target), self._golden.array(golden))
            is_found = order and self._measured(target, golden, order).error < _SHUFFLED
        except (FormatError, TooLargeError):
            return None
        return order if is_found else None

    def _read(self, target: Value, golden: Value, guess: Distance) -> Distance:
        if target.shape == golden.shape:
            return self._measured(target, golden, None)
        order = elements.best_order(self._target.array(target), self._golden.array(golden))
        found = self._measured(target, golden, order)._replace(axes=order)
        return guess if found.error > max(10 * guess.error, _SHUFFLED) else found

    def _measured(self, target: Value, golden: Value, order: tuple[int, ...] | None) -> Distance:
        coarser = max(target.dtype, golden.dtype, key=unit_of)
        return elements.measured(
            self._target.pieces(target, order),
            self._golden.pieces(golden),
            coarser if unit_of(coarser) else None,
            max(figures_in(one).peak or 0 for one in (target, golden)),
        )


def is_shuffled(target: Value, golden: Value) -> bool:
    """For two tensors that differ: whether only the order of their elements seems to."""
    rough = rough_error(target, golden)
    limit = max(4 * unit_of(target.dtype), 4 * unit_of(golden.dtype), 1e-4)
    return rough is not None and target.size == golden.size > 1 and rough < limit
