"""Whether a curve leaves the spread that other seeds of the golden run have."""

from __future__ import annotations

import re
import warnings
from collections.abc import Mapping
from typing import Any

import numpy as np

from mindinsight.accuracy.diff.curves import ending, is_dead, is_worse, lasting
from mindinsight.accuracy.diff.results import Spread
from mindinsight.accuracy.diff.settings import value_changes
from mindinsight.formats.text_logs import Curve
from mindinsight.model.goal import Goal
from mindinsight.model.series import Floats, Integers
from mindinsight.model.spread import confidence

LEAST_RUNS = 3
_WINDOWS, _POOLED = 50, 5
_SEED = re.compile(r"(?i)(?<![a-z])seed[-_=]?\d*(?![a-z])")


def may_be_seed(name: str, golden: str) -> bool:
    """By the names of two folders beside each other, before either is read."""
    pattern = _SEED if _SEED.search(golden) else re.compile(r"\d+")
    return name != golden and pattern.sub("", name) == pattern.sub("", golden)


def is_seed(facts: Mapping[str, Any], golden: Mapping[str, Any], name: str) -> bool:
    """They may differ in nothing but a seed, and that must be recorded or in the name."""
    changes = [one.name for one in value_changes(facts, golden).changes]
    return all(map(_SEED.search, changes)) and bool(changes or _SEED.search(name))


def spread_of(
    target: Curve,
    seeds: Mapping[str, Curve],
    shared: Integers,
    tolerance: float,
    goal: Goal | None,
) -> Spread | None:
    """Over the `shared` steps. None unless enough of the seeds have them."""
    starts = shared[np.unique(np.arange(_WINDOWS) * len(shared) // _WINDOWS)]
    edges = np.append(starts, shared[-1] + 1)
    ours, theirs = _means(target, edges), np.array([_means(one, edges) for one in seeds.values()])
    theirs[~np.isfinite(theirs)] = np.nan
    counts = np.isfinite(theirs).sum(axis=0)
    if not (is_known := counts >= LEAST_RUNS).any():
        return None
    starts, ours, theirs, counts = (one[..., is_known] for one in (starts, ours, theirs, counts))
    with np.errstate(all="ignore"), warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)
        mean, variance = np.nanmean(theirs, axis=0), np.nanvar(theirs, axis=0, ddof=1)
        # Where a few seeds cross by chance, the windows beside say how far apart they can be.
        beside = np.convolve(np.pad(variance, _POOLED // 2, "edge"), np.ones(_POOLED), "valid")
        deviation = np.sqrt(np.maximum(variance, beside / _POOLED))
        reach = np.maximum(
            confidence(deviation, counts) * np.sqrt(counts + 1), tolerance * abs(mean)
        )
        is_outside = ~(np.abs(ours - mean) <= reach)

    def ends_worse(goal: Goal) -> bool:
        with np.errstate(all="ignore"):
            is_beyond = ~(goal.sign * (ours - mean) <= reach)
        if not np.isfinite(ending(ours)).all() or is_dead(ours, mean, goal):
            return True
        return bool(ending(is_beyond).mean() > 0.5)

    parting = np.flatnonzero(lasting(is_outside) | ~np.isfinite(ours))
    return Spread(
        list(seeds),
        float(is_known.mean()),
        int(starts[parting[0]]) if len(parting) else None,
        is_worse(goal, ends_worse),
        *(column.tolist() for column in (starts, ours, mean - reach, mean + reach)),
    )


def _means(curve: Curve, edges: Integers) -> Floats:
    places = np.searchsorted(edges, curve.step, "right")
    sums, counts = (np.bincount(places, own, len(edges) + 1)[1:-1] for own in (curve.value, None))
    with np.errstate(all="ignore"):
        means: Floats = sums / counts
    return means
