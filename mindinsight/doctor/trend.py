"""A series without its noise."""

from __future__ import annotations

import numpy as np

from mindinsight.doctor.track import Track
from mindinsight.model.series import Floats, Integers

_WINDOWS, _LEAST_WIDTH = 40, 3
_MAD_TO_DEVIATION = 1.4826


def medians(values: Floats, count: int) -> tuple[Integers, Floats]:
    """Of at most so many windows of one width, with their starts. The last ends with the values."""
    width = -(-len(values) // count)
    starts = np.minimum(np.arange(0, len(values), width), len(values) - width)
    return starts, np.median(values[starts[:, None] + np.arange(width)], axis=1)


def noise_of(values: Floats) -> float:
    """The standard deviation around a smooth line, unmoved by a few outliers."""
    if len(values) < 3:
        return 0
    bends = np.abs(np.diff(values, 2))
    return float(_MAD_TO_DEVIATION * np.median(bends) / np.sqrt(6))


class Trend:
    """`level` has the median of each window of a track, and `step` where each begins."""

    def __init__(self, track: Track) -> None:
        self.track, self.tag, self.blocks = track, track.tag, track.blocks
        means = self.blocks.mean
        self.starts, self.level = medians(means, min(_WINDOWS, max(len(means) // _LEAST_WIDTH, 1)))
        self.step = self.blocks.step[self.starts]
        self.width = len(means) - int(self.starts[-1])
        self.start, self.end = self._start(), float(self.level[-1])
        self.best = float(self.level.min())
        self.noise = noise_of(means[len(means) // 2 :])
        """Of one block, in the second half."""
        self.uncertainty = 1.25 * self.noise / self.width**0.5
        """Of one window's level."""

    def _start(self) -> float:
        """The first value, steadied by those after it that are within their noise of it."""
        first = self.track.first[:16]
        is_near = np.abs(first - first[0]) <= 4 * noise_of(first)
        return float(first[: np.append(is_near, False).argmin()].mean())

    @property
    def progress(self) -> float:
        return max(self.start - self.best, 0)
