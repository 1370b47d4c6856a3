"""Whether a curve leaves the spread that other seeds of the golden run have."""

from __future__ import annotations

import re
import warnings
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from mindinsight.accuracy.diff.curves import (
    ending,
    final_jump,
    is_dead,
    is_worse,
    lasting,
    noise_limit,
    per_step,
    shared_points,
    until_the_end,
)
from mindinsight.accuracy.diff.results import Spread
from mindinsight.accuracy.diff.settings import value_changes
from mindinsight.formats.text_logs import Curve
from mindinsight.model.goal import Goal
from mindinsight.model.series import Floats, Integers
from mindinsight.model.spread import confidence

LEAST_RUNS = 3
_WINDOWS, _POOLED = 50, 5
_FAR_OUTSIDE = 3
"""So many times the band's half width. Even with many seeds, that is 6 standard deviations."""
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
        is_final_departure = until_the_end(np.abs(ours - mean) > _FAR_OUTSIDE * reach)
        final_side = np.sign(ours[-1] - mean[-1]) if is_final_departure[-1] else 0
    # A window's mean dilutes a jump in the last few of many steps.
    if is_known[-1] and (jump_side := _side_of_final_jump(target, seeds.values(), tolerance)):
        is_final_departure[-1], final_side = True, jump_side

    def ends_worse(goal: Goal) -> bool:
        with np.errstate(all="ignore"):
            is_beyond = ~(goal.sign * (ours - mean) <= reach)
        if not np.isfinite(ending(ours)).all() or is_dead(ours, mean, goal):
            return True
        return bool(ending(is_beyond).mean() > 0.5 or goal.sign * final_side > 0)

    parting = np.flatnonzero(lasting(is_outside) | is_final_departure | ~np.isfinite(ours))
    return Spread(
        list(seeds),
        float(is_known.mean()),
        int(starts[parting[0]]) if len(parting) else None,
        is_worse(goal, ends_worse),
        *(column.tolist() for column in (starts, ours, mean - reach, mean + reach)),
    )


def _side_of_final_jump(target: Curve, seeds: Iterable[Curve], tolerance: float) -> int:
    """1 if the target's last point is far above that of every seed, -1 if far below, else 0."""
    sides = set()
    for seed in map(per_step, seeds):
        step, ours, theirs = shared_points(target, seed, 0)
        if len(step) and step[-1] == target.step[-1] and np.isfinite(theirs[-1]):
            jump = final_jump(ours, theirs, tolerance, noise_limit(ours, theirs))
            sides.add(int(np.sign(jump)))
    return sides.pop() if len(sides) == 1 else 0


def _means(curve: Curve, edges: Integers) -> Floats:
    places = np.searchsorted(edges, curve.step, "right")
    sums, counts = (np.bincount(places, own, len(edges) + 1)[1:-1] for own in (curve.value, None))
    with np.errstate(all="ignore"):
        means: Floats = sums / counts
    return means
