"""Permutation importance from a forest of trees, measured on runs that it was not fitted to."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mindinsight.model.series import Floats

_FOLDS = 5
# Few runs get more trees and shuffles, which steadies the result. Many runs do that themselves.
_TREE_BUDGET, _SHUFFLE_BUDGET = 30_000, 2_000


class Explanation(NamedTuple):
    """Shares of the target's variance: predicted in all, and lost by shuffling each input."""

    explained: float
    shares: Floats
    margins: Floats
    """Twice the standard errors of the shares."""


def explain(inputs: Sequence[Floats], target: Floats) -> Explanation:
    """Each input has a row for each run, and one or more columns. The result is repeatable."""
    from sklearn.ensemble import ExtraTreesRegressor  # Slow to import.

    random, count = np.random.default_rng(0), len(target)
    features = np.hstack(inputs).astype(np.float32)
    ends = np.cumsum([one.shape[1] for one in inputs])
    shuffles = int(np.clip(_SHUFFLE_BUDGET // count, 1, 20))
    trees = int(np.clip(_TREE_BUDGET // count, 10, 100))
    errors, losses = np.empty(count), np.empty((len(inputs), count))
    for held in np.array_split(random.permutation(count), _FOLDS):
        seen = np.setdiff1d(np.arange(count), held)
        forest = ExtraTreesRegressor(trees, min_samples_leaf=1 + count // 500, random_state=0)
        forest.fit(features[seen], target[seen])
        errors[held] = (forest.predict(features[held]) - target[held]) ** 2
        trial = np.tile(features[held], (shuffles, 1))
        for index, (one, end) in enumerate(zip(inputs, ends)):
            part = slice(end - one.shape[1], end)
            trial[:, part] = one[random.integers(count, size=len(trial))]
            guesses = forest.predict(trial).reshape(shuffles, -1)
            losses[index, held] = ((guesses - target[held]) ** 2).mean(axis=0) - errors[held]
            trial[:, part] = np.tile(one[held], (shuffles, 1))
    # Shuffling an input that acts alone adds twice the variance that it accounts for.
    shares = losses / (2 * target.var())
    # Each run is both fitted to and judged by, which doubles the variance of the mean.
    margins = 2 * shares.std(axis=1, ddof=1) * np.sqrt(2 / count)
    return Explanation(float(1 - errors.mean() / target.var()), shares.mean(axis=1), margins)
