"""Choosing the next trial from all that is known. Nothing is remembered between two choices."""

from __future__ import annotations

import warnings
from collections.abc import Sequence

import numpy as np
import optuna
from optuna.distributions import (
    BaseDistribution,
    CategoricalDistribution,
    FloatDistribution,
    IntDistribution,
)
from optuna.trial import TrialState, create_trial

from mindinsight.model.series import Floats
from mindinsight.tuner.config import METHODS
from mindinsight.tuner.space import Choice, Observation, Point, Range, Space


def random_trials(space: Space) -> int:
    """How many results a model needs before it is asked."""
    return min(max(len(space) + 2, 4), 10)


def suggest(
    space: Space, tuner: str, known: Sequence[Observation], pending: Sequence[Point], seed: int
) -> Point:
    """`pending` are the trials under way."""
    points, losses = [one.point for one in known], _finite(np.array([one.loss for one in known]))
    if tuner == "random" or len(known) < random_trials(space) or not np.ptp(losses):
        return _ask_optuna(optuna.samplers.RandomSampler(seed), space, [])
    if tuner in METHODS:
        from mindinsight.tuner.gaussian_process import next_point  # Slow to import.

        return next_point(space, tuner, points, losses, pending, seed)
    ranges = _distributions(space)
    trials = [
        create_trial(params=point, distributions=ranges, value=loss)
        for point, loss in zip(points, losses.tolist())
    ]
    trials += [
        create_trial(params=p, distributions=ranges, state=TrialState.RUNNING) for p in pending
    ]
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", optuna.exceptions.ExperimentalWarning)
        sampler = optuna.samplers.TPESampler(
            n_startup_trials=0, multivariate=True, constant_liar=True, seed=seed
        )
        return _ask_optuna(sampler, space, trials)


def _finite(losses: Floats) -> Floats:
    """What is not finite becomes somewhat worse than the worst that is."""
    finite = np.clip(losses[np.isfinite(losses)], -1e300, 1e300)
    worst = finite.max() + (np.ptp(finite) or 1) / 10 if len(finite) else 0
    return np.where(np.isfinite(losses), np.clip(losses, -1e300, 1e300), worst)


def _ask_optuna(
    sampler: optuna.samplers.BaseSampler, space: Space, trials: list[optuna.trial.FrozenTrial]
) -> Point:
    verbosity = optuna.logging.get_verbosity()
    optuna.logging.set_verbosity(optuna.logging.ERROR)  # It would announce each study.
    try:
        study = optuna.create_study(sampler=sampler)
        study.add_trials(trials)
        return dict(study.ask(_distributions(space)).params)
    finally:
        optuna.logging.set_verbosity(verbosity)


def _distributions(space: Space) -> dict[str, BaseDistribution]:
    def distribution(values: Range | Choice) -> BaseDistribution:
        if isinstance(values, Choice):
            return CategoricalDistribution(values.values)
        if values.is_int:
            return IntDistribution(int(values.low), int(values.high), values.is_log)
        return FloatDistribution(values.low, values.high, values.is_log)

    return {name: distribution(values) for name, values in space.items()}
