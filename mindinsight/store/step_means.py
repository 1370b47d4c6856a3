"""The mean and the range of the values that share a step."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mindinsight.model.series import Floats, Integers

Weights = NDArray[np.uint32]


class StepMeans(NamedTuple):
    """`is_first` marks the first point of each step. The other arrays have an item for each step.

    A mean is not finite if one of its values is not. `low` and `high` cover the finite values, and
    equal the mean where there are none.
    """

    is_first: NDArray[np.bool_]
    mean: Floats
    low: Floats
    high: Floats


def step_means(step: Integers, value: NDArray[Any], weight: Weights | None = None) -> StepMeans:
    """Of points that are sorted by step. A value of weight 0 counts for the range only."""
    is_first = np.ones(len(step), bool)
    is_first[1:] = step[1:] != step[:-1]
    with np.errstate(invalid="ignore", over="ignore", divide="ignore"):
        mean = value[is_first].astype(np.float64, copy=False)
        low, high = mean.copy(), mean.copy()
        # Often only a few steps have several values, so the sums leave the others out.
        is_shared = ~is_first
        is_shared[:-1] |= ~is_first[1:]
        if not is_shared.any():
            return StepMeans(is_first, mean, low, high)
        shared = np.flatnonzero(is_shared)
        starts = np.flatnonzero(is_first[shared])
        values = value[shared].astype(np.float64, copy=False)
        if weight is None:
            means = np.add.reduceat(values, starts) / np.diff(starts, append=len(values))
        else:
            weights = weight[shared]
            means = np.add.reduceat(values * weights, starts) / np.add.reduceat(weights, starts)
        values[~np.isfinite(values)] = np.nan
        lows, highs = np.fmin.reduceat(values, starts), np.fmax.reduceat(values, starts)
        slots = shared[starts] - starts + np.arange(len(starts))
        # Rounding must not move the mean of equal values.
        mean[slots] = np.where(np.isfinite(means), np.clip(means, lows, highs), means)
        low[slots] = np.where(np.isnan(lows), means, lows)
        high[slots] = np.where(np.isnan(highs), means, highs)
    return StepMeans(is_first, mean, low, high)
