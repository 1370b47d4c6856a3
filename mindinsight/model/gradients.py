"""What is known about a training's parameters, step by step."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from mindinsight.model.series import Floats, Integers

GRAD_NORM, UPDATE_RATIO, WEIGHT_NORM = "grad_norm", "update_ratio", "weight_norm"
MOMENT_NORMS = ("moment1_norm", "moment2_norm")
FIGURES = (
    GRAD_NORM,
    "grad_max",
    "grad_min",
    "grad_mean",
    "grad_zeros",
    "unreduced_norm",
    UPDATE_RATIO,
    WEIGHT_NORM,
    *MOMENT_NORMS,
)

Shape = tuple[int, ...]


class Curve(NamedTuple):
    """One figure of one parameter, by rising step."""

    step: Integers
    value: Floats

    @staticmethod
    def empty() -> Curve:
        return Curve(np.empty(0, np.int64), np.empty(0))

    def between(self, low: float | None, high: float | None) -> Curve:
        part = span(self.step, low, high)
        return Curve(self.step[part], self.value[part])

    def finite(self) -> Curve:
        is_finite = np.isfinite(self.value)
        return self if is_finite.all() else Curve(self.step[is_finite], self.value[is_finite])


class Buckets(NamedTuple):
    """A gradient's finite elements at one step. There is one more edge than there are counts."""

    step: int
    edges: list[float]
    counts: list[float]


def span(steps: Integers, low: float | None, high: float | None) -> slice:
    """The rising steps from `low` to `high`. None is no limit."""
    return slice(
        None if low is None else int(np.searchsorted(steps, low, "left")),
        None if high is None else int(np.searchsorted(steps, high, "right")),
    )
