"""Two curves: which of their points belong together, and where they part."""

from __future__ import annotations

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mindinsight.accuracy.diff.results import CurveDifference
from mindinsight.formats.text_logs import Curve
from mindinsight.model.direction import Direction
from mindinsight.model.goal import Goal
from mindinsight.model.losses import ends_dead
from mindinsight.model.series import Floats

TOLERANCE = 0.01
WINDOW, LEAST_POINTS, LEAST_SHARE = 10, 3, 0.75
"""A departure lasts if that share of the window's points is apart, and at least so many."""

_FLOAT32_ROUNDING = 2.0**-24
_NOISE_POINTS, _NOISE_QUANTILE, _NOISE_FACTOR = 100, 0.95, 4
"""A difference stands out if it is so many times that quantile of at least so many earlier ones.

For normal noise, that is 8 standard deviations. Real losses have much heavier tails.
"""
_LAST_DIGITS = 1.5
"""Two logs of almost equal values may differ by one in their last digit."""

Flags = NDArray[np.bool_]


def per_step(curve: Curve) -> Curve:
    """Several values at one step become their mean, which is not finite if one of them is not."""
    step, starts, counts = np.unique(curve.step, return_index=True, return_counts=True)
    if len(step) == len(curve.step):
        return curve
    with np.errstate(all="ignore"):
        return curve._replace(step=step, value=np.add.reduceat(curve.value, starts) / counts)


def in_order(curve: Curve, other: Curve) -> Curve:
    """A curve that states no steps takes those of the other, point by point."""
    if curve.is_stated or not other.is_stated:
        return curve
    beyond = other.step[-1] + np.arange(1, len(curve.step) - len(other.step) + 1)
    return curve._replace(step=np.append(other.step, beyond)[: len(curve.step)])


def likely_shift(target: Curve, golden: Curve) -> int:
    """One may count from 0 and the other from 1. Then the early values tell."""
    shift = int(target.step[0] - golden.step[0])
    if abs(shift) != 1:
        return 0

    def distance(tried: int) -> float:
        _, ours, theirs = shared_points(target, golden, tried)
        with np.errstate(all="ignore"):
            return _summed(np.median, np.abs(ours - theirs)[: 2 * WINDOW], math.inf) or 0

    return min((0, shift), key=distance)


def curve_difference(
    target: Curve,
    golden: Curve,
    tags: tuple[str, str],
    tolerance: float,
    shift: int,
    direction: Direction,
) -> CurveDifference | None:
    """None if they have no step in common."""
    step, ours, theirs = shared_points(target, golden, shift)
    if not len(step):
        return None
    resolution = max(target.resolution, golden.resolution)
    limit = max(noise_limit(ours, theirs), _LAST_DIGITS * resolution)
    with np.errstate(all="ignore"):
        difference = ours - theirs
        relative = np.where(difference == 0, 0, difference / np.abs(theirs))
        # A run stores float32, and a log only some digits.
        rounding = resolution / 2 + _FLOAT32_ROUNDING * abs(theirs)
        is_finite = np.isfinite(ours) & np.isfinite(theirs)
        is_odd = ~is_finite & (ours != theirs) & ~(np.isnan(ours) & np.isnan(theirs))
        is_unequal = is_odd | (np.abs(difference) > rounding)
        is_apart = is_odd | (is_unequal & (np.abs(relative) > tolerance))
        stands_out = np.abs(difference) > limit
    is_parting = is_odd | lasting(is_apart) | until_the_end(is_apart & stands_out)

    def first(is_so: Flags) -> int | None:
        return int(step[is_so.argmax()]) if is_so.any() else None

    settled = np.flatnonzero(is_apart)[-1] + 1 if is_parting.any() else len(step)
    return CurveDifference(
        *tags,
        tolerance=tolerance,
        shift=shift,
        count=len(step),
        first_step=int(step[0]),
        last_step=int(step[-1]),
        target_only=len(target.step) - len(step),
        golden_only=len(golden.step) - len(step),
        coverage=len(step) / (len(target.step) + len(golden.step) - len(step)),
        goal=direction.goal.value if direction.goal else None,
        goal_source=direction.source,
        first_unequal_step=first(is_unequal),
        parting_step=first(is_parting),
        rejoining_step=int(step[settled]) if is_finite[settled:].sum() >= WINDOW else None,
        non_finite_step=first(is_odd),
        ends_worse=is_worse(
            direction.goal, lambda goal: _ends_worse(ours, theirs, tolerance, limit, goal)
        ),
        bias=_summed(np.mean, difference),
        mean_absolute=_summed(np.mean, np.abs(difference)),
        max_absolute=_summed(np.max, np.abs(difference)),
        mean_relative=_summed(np.mean, np.abs(relative)),
        max_relative=_summed(np.max, np.abs(relative)),
        step=step,
        target=ours,
        golden=theirs,
        difference=difference,
        relative=relative,
    )


def shared_points(target: Curve, golden: Curve, shift: int) -> tuple[Any, Floats, Floats]:
    """The steps that both have, and each one's values there."""
    step, ours, theirs = np.intersect1d(target.step, golden.step + shift, True, True)
    return step, target.value[ours], golden.value[theirs]


def ending(values: Any) -> Any:
    """The last tenth."""
    return values[-max(len(values) // 10, 1) :]


def is_worse(goal: Goal | None, is_worse_for: Callable[[Goal], bool]) -> bool | None:
    """Without a goal, the answer is known only if it is the same for both."""
    answers = set(map(is_worse_for, [goal] if goal else Goal))
    return answers.pop() if len(answers) == 1 else None


def is_dead(ours: Floats, theirs: Floats, goal: Goal) -> bool:
    """A loss that has dropped to 0 only looks better."""
    return goal is Goal.MINIMIZE and bool(theirs[-1]) and ends_dead(ours, ours[0])


def _ends_worse(ours: Floats, theirs: Floats, tolerance: float, limit: float, goal: Goal) -> bool:
    """At the last point, or on average over the last tenth. `limit` is that of the noise."""
    if is_dead(ours, theirs, goal) or goal.sign * final_jump(ours, theirs, tolerance, limit) > 0:
        return True
    ours, theirs = ending(ours), ending(theirs)
    if not np.isfinite(ours).all():
        return True
    if not np.isfinite(theirs).any():
        return False
    with np.errstate(all="ignore"):
        is_finite = np.isfinite(gaps := goal.sign * (ours - theirs))
        gaps, tolerated = gaps[is_finite], tolerance * np.median(np.abs(theirs[is_finite]))
        # One spike can widen the standard error so much that it hides all the other gaps.
        middle = np.sort(gaps)[(len(gaps) - 1) // 2]
        without_spikes = np.clip(gaps, middle - limit, middle + limit)
        return _mean_exceeds(gaps, tolerated) or _mean_exceeds(without_spikes, tolerated)


def _mean_exceeds(gaps: Floats, tolerated: float) -> bool:
    """Whether their mean is above what is tolerated, and above three standard errors."""
    return bool(gaps.mean() > max(tolerated, 3 * gaps.std() / len(gaps) ** 0.5))


def noise_limit(ours: Floats, theirs: Floats) -> float:
    """The largest difference that noise explains, judged by the points before the curves' end.

    The end is left out, since a blow-up there would pass for noise. For the same reason, no
    difference counts for more than the golden curve's largest value.
    """
    count = len(ours)
    stop = count - max(count // 10, min(WINDOW, count // 2))
    before_end = slice(max(stop - max(count // 10, _NOISE_POINTS), 0), stop)
    with np.errstate(all="ignore"):
        gaps = np.abs(ours[before_end] - theirs[before_end])
    is_finite = np.isfinite(gaps)
    if not is_finite.any():
        return math.inf
    noise = np.quantile(gaps[is_finite], _NOISE_QUANTILE)
    return _NOISE_FACTOR * float(min(noise, np.abs(theirs[before_end][is_finite]).max()))


def final_jump(ours: Floats, theirs: Floats, tolerance: float, limit: float) -> float:
    """The difference at the last point if it is beyond the tolerance and `limit`, and else 0."""
    gap = float(ours[-1]) - float(theirs[-1])
    return gap if abs(gap) > max(tolerance * abs(float(theirs[-1])), limit) else 0


def until_the_end(is_apart: Flags) -> Flags:
    """The points of a departure that includes the last point, however short it is."""
    return np.logical_and.accumulate(is_apart[::-1])[::-1]


def lasting(is_apart: Flags) -> Flags:
    """Where a departure begins that lasts. The next point must be apart too."""
    count = len(is_apart)
    sums, starts = np.append(0, np.cumsum(is_apart)), np.arange(count)
    ends = np.minimum(starts + WINDOW, count)
    needed = np.maximum((ends - starts) * LEAST_SHARE, min(LEAST_POINTS, count))
    lasts: Flags = is_apart & np.append(is_apart[1:], True) & (sums[ends] - sums[starts] >= needed)
    return lasts


def _summed(summary: Any, values: Floats, otherwise: float | None = None) -> float | None:
    finite = values[np.isfinite(values)]
    with np.errstate(all="ignore"):
        found = float(summary(finite)) if len(finite) else math.nan
    return found if math.isfinite(found) else otherwise
