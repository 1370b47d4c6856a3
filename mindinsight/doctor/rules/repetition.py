"""A loss whose ups and downs come again in each epoch."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from mindinsight.doctor.results import Symptom
from mindinsight.doctor.vitals import Vitals
from mindinsight.model.series import Floats, Integers

_SHORTEST, _LEAST_POINTS = 5, 40
_DEVIATIONS = 5.5
"""Chance reaches this in none of the thousands of periods that are tried."""


def epoch_pattern(vitals: Vitals, *, likeness: float = 0.4) -> Iterator[Symptom]:
    """`likeness` is the correlation between the directions of the moves, one period apart."""
    if not ((loss := vitals.loss) and loss.track.count >= _LEAST_POINTS):
        return
    views = [(loss.track.recent.step, loss.track.recent.value)]
    views += [(loss.blocks.step, loss.blocks.mean)] * (loss.track.count > len(views[0][0]))
    for steps, values in views:
        if found := _period(steps, values, likeness):
            period, correlation = found
            yield Symptom(
                "warning",
                f"{loss.tag} repeats itself every {period:,} steps: {(1 + correlation) / 2:.0%} of "
                "its moves go the same way as one period before.",
                "The batches come in the same order in each epoch. Shuffle the data, with another "
                "seed in each epoch, as by DistributedSampler.set_epoch.",
                loss.tag,
            )
            return


def _period(steps: Integers, values: Floats, likeness: float) -> tuple[int, float] | None:
    moves = np.sign(np.diff(values))
    count = len(moves)
    if np.count_nonzero(moves[1:] * moves[:-1] < 0) < count / 10:  # A smooth curve has no noise.
        return None
    moves -= moves.mean()
    spectrum = np.fft.rfft(moves, 1 << (2 * count).bit_length())
    overlaps = count - np.arange(count // 2)
    correlation = np.fft.irfft(spectrum * spectrum.conj())[: count // 2] / overlaps / moves.var()
    # A slow wave is alike at neighbouring lags too, and an order of batches is not.
    beside = np.minimum(np.roll(correlation, 1), np.roll(correlation, -1))
    needed = np.maximum(likeness, _DEVIATIONS / np.sqrt(overlaps))
    is_period = (correlation >= needed) & (beside < correlation - likeness / 2)
    is_period[0] = False
    if not is_period.any():
        return None
    lag = int((is_period & (correlation >= 0.85 * correlation[is_period].max())).argmax())
    if lag < _SHORTEST:  # Tasks that take turns, or an optimizer that swings.
        return None
    return round(float(np.median(steps[lag:] - steps[:-lag]))), min(float(correlation[lag]), 1)
