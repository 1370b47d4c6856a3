"""Measuring the parameters of one step, in host memory."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from mindinsight.formats import gradient_records as records
from mindinsight.formats.dumps.figures import figures_of, pieces_of
from mindinsight.frameworks.arrays import snapshot
from mindinsight.model.dump import Figures
from mindinsight.model.gradients import GRAD_NORM, MOMENT_NORMS, UPDATE_RATIO, WEIGHT_NORM, Shape
from mindinsight.model.series import Array


class GradientStep:
    """It holds a copy of the weights from its creation until `after_update`."""

    def __init__(self, parameters: Mapping[str, Any]) -> None:
        self.parameters = {
            name: one
            for name, one in parameters.items()
            if 0 not in one.shape and "complex" not in str(one.dtype).lower()
        }
        self.shapes: dict[str, Shape] = {n: tuple(one.shape) for n, one in self.parameters.items()}
        self.scalars = {records.TOTAL_NORM: 0.0}
        self._names = {id(one): name for name, one in self.parameters.items()}
        self._weights = {name: _copy(one) for name, one in self.parameters.items()}
        self._signs: dict[str, Array] = {}

    @property
    def directions(self) -> Array:
        return records.directions([self._signs.get(name) for name in self.parameters])

    def gradients(
        self, pairs: Iterable[tuple[Any, Any]], scale: float
    ) -> Iterable[tuple[str, Array]]:
        """Measures each gradient, and passes its copy on. One at a time is in memory."""
        for parameter, tensor in pairs:
            if name := self._names.get(id(parameter)):
                gradient = _copy(tensor) if scale == 1 else _copy(tensor) / scale
                figures = _gradient_figures(gradient)
                self._note(name, figures)
                total = self.scalars[records.TOTAL_NORM]
                self.scalars[records.TOTAL_NORM] = math.hypot(total, figures[GRAD_NORM])
                self._signs[name] = records.packed_signs(gradient)
                yield name, gradient

    def after_update(self, name: str, moments: tuple[Any, Any]) -> None:
        """A weight of zeros has no update ratio, unless it stays so."""
        before = self._weights.pop(name)
        size = _norm(before)
        change = _norm(np.subtract(_copy(self.parameters[name]), before, out=before))
        figures = {WEIGHT_NORM: size}
        if size or not 0 < change < math.inf:
            figures[UPDATE_RATIO] = change / (size or 1)
        for figure, moment in zip(MOMENT_NORMS, moments):
            if moment is not None:
                figures[figure] = _norm(_copy(moment))
        self._note(name, figures)

    def _note(self, name: str, figures: Mapping[str, float]) -> None:
        self.scalars.update({records.tag_of(figure, name): one for figure, one in figures.items()})


def _copy(tensor: Any) -> Array:
    array = snapshot(tensor).values
    return array.astype(np.promote_types(array.dtype, np.float32), copy=False)


def _norm(array: Array) -> float:
    return _whole_norm(figures_of(pieces_of(array), has_checksum=False))


def _whole_norm(figures: Figures) -> float:
    """`Figures` leaves out what is not finite, and here that must show."""
    if figures.nan:
        return math.nan
    is_infinite = figures.positive_infinity or figures.negative_infinity
    return math.inf if is_infinite or figures.norm is None else figures.norm


def _gradient_figures(gradient: Array) -> dict[str, float]:
    figures = figures_of(pieces_of(gradient), has_checksum=False)
    norm = _whole_norm(figures)
    spread: tuple[Any, ...] = figures.max, figures.min, figures.mean
    if not math.isfinite(norm):
        spread = gradient.max(), gradient.min(), gradient.mean()
    return {
        GRAD_NORM: norm,
        **dict(zip(("grad_max", "grad_min", "grad_mean"), map(float, spread))),
        "grad_zeros": (figures.zeros or 0) / gradient.size,
    }
