"""Does a map mark the object?"""

from __future__ import annotations

import numpy as np

from mindinsight.core.errors import InvalidValueError
from mindinsight.explainer.benchmarks.base import Benchmark, Exhibit, chosen
from mindinsight.model.series import Array


class Localization(Benchmark):
    """It needs a `mask` of the object, or in a runner its box.

    `PointingGame` is 1 if the map's peak is nearer to the object than `tolerance` pixels.
    `IoSR` is the share of the region above half the peak that lies within the object.
    """

    def __init__(
        self, num_labels: int, metric: str = "PointingGame", *, tolerance: float = 15
    ) -> None:
        self._metric, self._tolerance = chosen(metric, ("PointingGame", "IoSR")), tolerance
        super().__init__(num_labels, metric)

    def scores(self, exhibit: Exhibit) -> Array:
        if exhibit.masks is None:
            raise InvalidValueError("Localization needs a mask of the object in each image.")
        return np.array(list(map(self._score, exhibit.saliency, exhibit.masks)))

    def _score(self, saliency: Array, mask: Array) -> float:
        if not mask.any():
            return np.nan
        if not np.ptp(saliency) > 0:  # It points nowhere.
            return 0.0
        if self._metric == "IoSR":
            salient = saliency > saliency.max() / 2
            return float((salient & mask).sum() / max(salient.sum(), 1))
        distances = np.argwhere(mask) - np.unravel_index(saliency.argmax(), saliency.shape)
        nearest = np.hypot(*distances.T).min()
        return float(nearest < self._tolerance or not nearest)
