"""The values that a parameter may take."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mindinsight.formats.trial_record import Setting
from mindinsight.lineage.cells import identity, is_number
from mindinsight.model.series import Floats

Point = dict[str, Setting]

# Lineage holds a learning rate as float32.
_TOLERANCE = 1e-6


class Observation(NamedTuple):
    """Less `loss` is better. It is not finite if the run diverged or failed."""

    point: Point
    loss: float


@dataclass(frozen=True)
class Range:
    """The numbers from `low` to `high`, both included. A share of the way stands for each."""

    low: float
    high: float
    is_int: bool = False
    is_log: bool = False

    def admitted(self, value: Any) -> Setting | None:
        """A recorded value as one of this range, if it is one."""
        if not is_number(value) or not math.isfinite(value) or (self.is_int and value % 1):
            return None
        inside = min(max(value, self.low), self.high)
        if not math.isclose(value, inside, rel_tol=_TOLERANCE):
            return None
        return int(inside) if self.is_int else float(inside)

    def share(self, value: Any) -> float:
        return float(self._shares(np.array(value, np.float64)))

    def value(self, share: float) -> Setting:
        number = float(self._values(np.array(share)))
        return int(number) if self.is_int else number

    def features(self, shares: Floats) -> Floats:
        """What a model sees: shares that stand for one value are alike."""
        return (self._shares(self._values(shares)) if self.is_int else shares)[:, None]

    def _ends(self) -> Floats:
        # Each whole number gets the stretch that rounds to it.
        ends = np.array([self.low, self.high]) + (np.array([-0.5, 0.5]) if self.is_int else 0.0)
        scaled: Floats = np.log(ends) if self.is_log else ends
        return scaled

    def _shares(self, values: Floats) -> Floats:
        low, high = self._ends()
        shares: Floats = ((np.log(values) if self.is_log else values) - low) / (high - low)
        return shares

    def _values(self, shares: Floats) -> Floats:
        low, high = self._ends()
        values = np.exp(low + shares * (high - low)) if self.is_log else low + shares * (high - low)
        inside: Floats = np.clip(np.round(values) if self.is_int else values, self.low, self.high)
        return inside


@dataclass(frozen=True)
class Choice:
    """Some values. If all are numbers they are sorted, and neighbours count as similar."""

    values: tuple[Setting, ...]

    def admitted(self, value: Any) -> Setting | None:
        def is_same(own: Any) -> bool:
            if is_number(own) and is_number(value):
                return math.isclose(own, value, rel_tol=_TOLERANCE)
            return identity(own) == identity(value)

        return next(filter(is_same, self.values), None)

    def share(self, value: Any) -> float:
        return (self.values.index(value) + 0.5) / len(self.values)

    def value(self, share: float) -> Setting:
        return self.values[int(self._indices(np.array(share)))]

    def features(self, shares: Floats) -> Floats:
        indices, count = self._indices(shares), len(self.values)
        is_ordered = all(map(is_number, self.values))
        features: Floats = (
            (indices[:, None] + 0.5) / count if is_ordered else np.eye(count)[indices]
        )
        return features

    def _indices(self, shares: Floats) -> NDArray[np.intp]:
        indices: NDArray[np.intp] = np.minimum(
            shares * len(self.values), len(self.values) - 1
        ).astype(np.intp)
        return indices


Space = dict[str, "Range | Choice"]
