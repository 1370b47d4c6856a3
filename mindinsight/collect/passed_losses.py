"""The losses between two recorded steps, so that the first NaN among them is not sampled away."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from mindinsight.frameworks.arrays import snapshot

_MOST_HELD, _MOST_ELEMENTS = 1000, 4096


def mean_of(loss: Any) -> float:
    return float(np.mean(snapshot(loss).values, dtype=np.float64))


class PassedLosses:
    """They stay on their device until they are looked at, so no other step waits for one."""

    def __init__(self) -> None:
        self._held: list[tuple[int, float, Any]] = []
        self._was_finite = True

    @property
    def is_full(self) -> bool:
        return len(self._held) >= _MOST_HELD

    def hold(self, step: int, wall_time: float, loss: Any) -> None:
        """A large output is no loss, and would keep its memory."""
        if hasattr(loss, "shape") and math.prod(loss.shape) <= _MOST_ELEMENTS:
            self._held.append((step, wall_time, loss))

    def onsets(self) -> list[tuple[int, float, float]]:
        """Each step, with its time and loss, at which that stopped being finite."""
        held, self._held, found = self._held, [], []
        for step, wall_time, loss in held:
            value = mean_of(loss)
            if self._was_finite and not math.isfinite(value):
                found.append((step, wall_time, value))
            self.note(value)
        return found

    def note(self, recorded: float) -> None:
        self._was_finite = math.isfinite(recorded)
