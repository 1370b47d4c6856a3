"""Bayesian optimisation: model the target with a Gaussian process, and try where it looks best."""

from __future__ import annotations

import warnings
from collections.abc import Callable, Sequence

import numpy as np
from scipy.stats import norm
from sklearn.exceptions import ConvergenceWarning
from sklearn.gaussian_process import GaussianProcessRegressor
from sklearn.gaussian_process.kernels import ConstantKernel, Matern, WhiteKernel

from mindinsight.model.series import Floats, Integers
from mindinsight.tuner.space import Point, Space

BETA = 2.576
"""How many standard deviations `ucb` is optimistic by."""
MOST_POINTS = 400
"""Fitting takes cubic time. Of more points, the best 200 are used, and a spread of the rest."""

# How much better than the best counts as an improvement. With less, `pi` creeps in tiny steps.
_MARGINS = {"ucb": 0.0, "ei": 0.01, "pi": 0.2}
_CANDIDATES = 2000
_REFINEMENTS = (0.15, 0.06, 0.02, 0.005)


def next_point(
    space: Space,
    method: str,
    tried: Sequence[Point],
    losses: Floats,
    pending: Sequence[Point],
    seed: int,
) -> Point:
    """The most promising point that has not been tried. Less loss is better."""
    random = np.random.default_rng(seed)
    shares = np.array([[space[name].share(p[name]) for name in space] for p in [*tried, *pending]])

    def features(places: Floats) -> Floats:
        return np.hstack([one.features(column) for one, column in zip(space.values(), places.T)])

    known = features(shares)
    kept = _kept(losses)
    promise = _acquisition(method, known[kept], _tamed(losses[kept]), known[len(tried) :], seed)
    taken = {row.tobytes() for row in known.round(6)}

    def ranked(places: Floats) -> Floats:
        seen = features(places)
        is_new = np.array([row.tobytes() not in taken for row in seen.round(6)])
        best_first: Floats = places[np.lexsort((-promise(seen), ~is_new))]
        return best_first

    # Sampling, and then sampling ever closer to the best, copes with choices and whole numbers.
    starts = shares[np.argsort(losses)[:3]]
    places = ranked(random.random((_CANDIDATES, len(space))))
    for width in _REFINEMENTS:
        centres = np.repeat(np.vstack([places[:5], starts]), _CANDIDATES // 16, axis=0)
        nearby = np.clip(centres + random.normal(0, width, centres.shape), 0, 1)
        places = ranked(np.vstack([places[:5], nearby]))
    return {name: space[name].value(share) for name, share in zip(space, places[0].tolist())}


def _kept(losses: Floats) -> Integers:
    order, half = np.argsort(losses), MOST_POINTS // 2
    if len(order) <= MOST_POINTS:
        return order
    return np.concatenate(
        [order[:half], order[np.linspace(half, len(order) - 1, half).astype(int)]]
    )


def _tamed(losses: Floats) -> Floats:
    """Standardised, with the worse half squeezed: one blow-up must not flatten the rest."""
    middle = np.median(losses)
    scale = middle - losses.min() or np.ptp(losses) or 1
    with np.errstate(over="ignore"):
        relative = (losses - middle) / scale
    squeezed = np.where(relative > 0, np.log1p(np.clip(relative, 0, 20)), relative)
    standard: Floats = (squeezed - squeezed.mean()) / (squeezed.std() or 1)
    return standard


def _acquisition(
    method: str, x: Floats, y: Floats, pending: Floats, seed: int
) -> Callable[[Floats], Floats]:
    """A function that is greatest where a trial is most worth its cost."""
    shape = Matern(np.full(x.shape[1], 0.5), (0.05, 2), nu=2.5)
    kernel = ConstantKernel(1, (0.2, 20)) * shape + WhiteKernel(1e-3, (1e-6, 0.5))
    model = GaussianProcessRegressor(kernel, n_restarts_optimizer=1, random_state=seed)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # A scale at its bound is expected.
        model.fit(x, y)
    # Trials under way are taken to end no better than average, which sends the next elsewhere.
    lies = np.maximum(model.predict(pending), 0) if len(pending) else np.empty(0)
    # Noise is left out of the predicted spread, or a noisy target would look unexplored everywhere.
    model = GaussianProcessRegressor(
        model.kernel_.k1, alpha=model.kernel_.k2.noise_level, optimizer=None
    )
    model.fit(np.vstack([x, pending]), np.concatenate([y, lies]))
    to_beat = model.predict(x).min() - _MARGINS[method]

    def promise(places: Floats) -> Floats:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", UserWarning)  # Rounding made a variance negative.
            mean, spread = model.predict(places, return_std=True)
        z = (to_beat - mean) / np.maximum(spread, 1e-12)
        result: Floats = {
            "ucb": BETA * spread - mean,
            "pi": z,  # The probability is norm.cdf(z), which is greatest where z is.
            "ei": spread * (z * norm.cdf(z) + norm.pdf(z)),
        }[method]
        return result

    return promise
