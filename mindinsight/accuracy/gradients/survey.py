"""The few numbers of each parameter by which it is judged. One curve at a time is in memory."""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from mindinsight.accuracy.gradients.sources import Source
from mindinsight.model.gradients import GRAD_NORM, MOMENT_NORMS, UPDATE_RATIO, WEIGHT_NORM, Curve
from mindinsight.model.series import Floats, Integers

WINDOW = 100
"""The recorded steps that a norm is held against."""
LEAST_STEPS = 3
"""With fewer, layers that begin as zeros look like faults."""
JUMP = 10
NEGLIGIBLE = 1e-5
"""Below this share of the greatest norm, a gradient may be nothing but rounding."""


@dataclass(frozen=True)
class ParameterRow:
    """Over a parameter's finite values. None is what was not recorded."""

    name: str
    shape: list[int] | None
    median_norm: float | None
    greatest_norm: float | None
    greatest_at: int | None
    last_norm: float | None
    median_update_ratio: float | None


class Jumps(NamedTuple):
    """The steps at which a norm is `JUMP` times the greatest of the `WINDOW` before."""

    step: Integers
    value: Floats
    factor: Floats


class NonFinite(NamedTuple):
    first: int
    figure: str
    value: float
    is_lasting: bool


class Movement(NamedTuple):
    steps: int
    median: float
    greatest: float
    greatest_at: int


class Parameter(NamedTuple):
    row: ParameterRow
    jumps: Jumps
    late_norm: float | None
    """The greatest in the last quarter of its steps."""
    non_finite: NonFinite | None
    movement: Movement | None
    is_matrix: bool
    """And it did not begin as zeros, so its update ratio means something."""


class Survey:
    def __init__(self, source: Source) -> None:
        self.source = source
        self._total = np.zeros(len(source.steps))
        self.reached = np.zeros(len(source.steps), np.int64)
        """How many parameters have a gradient in each step."""
        with np.errstate(all="ignore"):
            self.parameters = {name: self._surveyed(name) for name in source.shapes}
        self.total = Curve(source.steps, self._total)
        """The norm of all gradients together."""

    def _surveyed(self, name: str) -> Parameter:
        watched = (WEIGHT_NORM, GRAD_NORM, "unreduced_norm", *MOMENT_NORMS, UPDATE_RATIO)
        others = () if GRAD_NORM in self.source.figures else ("grad_max", "grad_min", "grad_mean")
        curves = {figure: self.source.curve(figure, name) for figure in (*watched, *others)}
        places = np.searchsorted(self.source.steps, curves[GRAD_NORM].step)
        self._total[places] = np.hypot(self._total[places], curves[GRAD_NORM].value)
        self.reached[places] += curves[GRAD_NORM].value != 0

        norms, shape = curves[GRAD_NORM].finite(), self.source.shapes[name]
        values, movement = norms.value, _movement(curves[UPDATE_RATIO].finite())
        row = ParameterRow(
            name=name,
            shape=None if shape is None else list(shape),
            median_norm=float(np.median(values)) if len(values) else None,
            greatest_norm=float(values.max()) if len(values) else None,
            greatest_at=int(norms.step[values.argmax()]) if len(values) else None,
            last_norm=float(values[-1]) if len(values) else None,
            median_update_ratio=movement.median if movement else None,
        )
        late = values[-max(len(values) // 4, LEAST_STEPS) :]
        odd = filter(None, (_non_finite(figure, curve) for figure, curve in curves.items()))
        return Parameter(
            row=row,
            jumps=jumps_of(norms),
            late_norm=float(late.max()) if len(late) >= LEAST_STEPS else None,
            non_finite=min(odd, key=lambda one: one.first, default=None),
            movement=movement,
            is_matrix=len(shape or ()) > 1 and bool(curves[WEIGHT_NORM].value[:1].all()),
        )


def jumps_of(norms: Curve) -> Jumps:
    """Zeros are passed over, since many layers rightly get no gradient in some steps."""
    from scipy.ndimage import maximum_filter1d  # Slow to import.

    steps, values = (column[norms.value > 0] for column in norms)
    before = maximum_filter1d(values, WINDOW, mode="nearest", origin=(WINDOW - 1) // 2)
    with np.errstate(over="ignore"):
        factors = values[LEAST_STEPS:] / before[LEAST_STEPS - 1 : -1]
    places = np.flatnonzero(factors >= JUMP)
    return Jumps(steps[places + LEAST_STEPS], values[places + LEAST_STEPS], factors[places])


def _non_finite(figure: str, curve: Curve) -> NonFinite | None:
    if (is_finite := np.isfinite(curve.value)).all():
        return None
    place = is_finite.argmin()
    return NonFinite(int(curve.step[place]), figure, float(curve.value[place]), not is_finite[-1])


def _movement(ratios: Curve) -> Movement | None:
    if not len(ratios.step):
        return None
    place, median = ratios.value.argmax(), float(np.median(ratios.value))
    return Movement(len(ratios.step), median, float(ratios.value[place]), int(ratios.step[place]))
