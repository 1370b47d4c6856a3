"""Running means of scores, overall and for each label."""

from __future__ import annotations

import numpy as np

from mindinsight.model.explanation import MethodScore
from mindinsight.model.series import Array


class Tally:
    def __init__(self, method: str, benchmark: str, classes: int) -> None:
        self._names = method, benchmark
        self._sums = np.zeros((3, classes))
        """Of the scores to the powers of 0, 1 and 2."""

    def add(self, labels: Array, scores: Array) -> None:
        counts = np.isfinite(scores)
        for power, sums in enumerate(self._sums):
            np.add.at(sums, labels[counts], scores[counts] ** power)

    def score(self) -> MethodScore:
        by_label = [total / count if count else None for count, total in self._sums[:2].T.tolist()]
        count, total, squares = self._sums.sum(axis=1).tolist()
        if count < 2:
            return MethodScore(*self._names, total if count else None, by_label, int(count))
        variance = max(squares - total**2 / count, 0) / (count - 1)
        return MethodScore(
            *self._names, total / count, by_label, int(count), (variance / count) ** 0.5
        )
