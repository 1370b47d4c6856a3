"""Two devices' errors side by side, by the five standards of msprobe's api_precision_compare.

What is no worse than on the trusted device passes, under each of them.
"""

from __future__ import annotations

import math
import sys
from collections.abc import Callable, Iterator, Sequence

from mindinsight.accuracy.operators.known import standard_of
from mindinsight.core.errors import InvalidValueError
from mindinsight.model.replay import (
    STATUSES,
    Criterion,
    DeviceCheck,
    DeviceComparison,
    Standard,
    Status,
    TensorCheck,
    TriedCall,
    worst,
)

# A ratio's denominator is at least this, so that two tiny errors are not told apart.
_FLOORS, _FULL_FLOOR = {"float16": 2**-11, "bfloat16": 2**-8}, 2**-14
_RATIOS = {"small_wrong": 2, "rmse": 2, "max_relative": 10, "mean_relative": 2, "balance": 2}


def compared(target: Sequence[TriedCall], golden: Sequence[TriedCall]) -> DeviceComparison:
    ours, theirs = _tensors(target), _tensors(golden)
    checks = [_check(*ours[key], theirs[key][1]) for key in ours if key in theirs]
    if not checks:
        raise InvalidValueError(
            "The two results have no tensor in common. Both must be replays of the same calls."
        )
    checks.sort(key=lambda one: -STATUSES.index(one.status))
    # A tensor is covered once its replay or its dumped value has a partner.
    covered = {key[1:] for key in ours if key in theirs}
    only_target, only_golden = ({key[1:] for key in side} - covered for side in (ours, theirs))
    return DeviceComparison(checks, len(only_target), len(only_golden))


def _tensors(calls: Sequence[TriedCall]) -> dict[tuple[object, ...], tuple[TriedCall, TensorCheck]]:
    """Results of a single step fit those of any other, since msprobe's files name none."""
    is_single = len({call.key[:2] for call in calls}) == 1
    return {
        (
            one.source,
            None if is_single else call.key[:2],
            call.name.removesuffix(".forward"),
            *(one.direction, one.slot, one.dtype, tuple(one.shape)),
        ): (call, one)
        for call in calls
        for one in call.checks
    }


def _check(call: TriedCall, ours: TensorCheck, theirs: TensorCheck) -> DeviceCheck:
    own = standard_of(call.operator) if "float" in ours.dtype else "binary"
    # The gradient of a selection, or of a broadcast, is a sum.
    is_sum = ours.direction == "backward" and own in ("binary", "absolute")
    # msprobe's files have only the figures of the standard that it chose.
    standards: list[Standard] = ["benchmark" if is_sum else own, own, *_STANDARDS]
    tried = ((one, list(_STANDARDS[one](ours, theirs))) for one in standards)
    standard, criteria = next((pair for pair in tried if pair[1]), (own, []))
    status = worst([one.status for one in criteria]) if criteria else ours.status
    place = *call.key, call.operator, ours.source, ours.direction, ours.slot
    return DeviceCheck(*place, ours.dtype, standard, status, criteria)


def _passing(is_met: bool) -> Status:
    return "pass" if is_met else "error"


def _ratio(name: str, ours: TensorCheck, theirs: TensorCheck) -> float | None:
    own, other = getattr(ours.figures, name), getattr(theirs.figures, name)
    if own is None or other is None:
        return None
    floor = _FLOORS.get(ours.dtype, _FULL_FLOOR)
    if name == "balance":  # By chance alone, errors lean this far to one side.
        floor = max(floor, 3 / math.sqrt(max(math.prod(ours.shape), 1)))
    return float(min(abs(own) / max(abs(other), floor), sys.float_info.max))


def _zeros(ours: TensorCheck, theirs: TensorCheck, *names: str) -> Iterator[Criterion]:
    for name in names:
        if (share := getattr(ours.figures, name)) is not None:
            yield Criterion(name, share, _passing(share <= (getattr(theirs.figures, name) or 0)))


def _binary(ours: TensorCheck, theirs: TensorCheck) -> Iterator[Criterion]:
    return _zeros(ours, theirs, "mismatch")


def _absolute(ours: TensorCheck, theirs: TensorCheck) -> Iterator[Criterion]:
    return _zeros(ours, theirs, "non_finite_wrong", "relative_wrong", "absolute_wrong")


def _odd(ours: TensorCheck, theirs: TensorCheck) -> Iterator[Criterion]:
    """The other figures are of the finite elements, and would not show this."""
    if (share := ours.figures.non_finite_wrong) and not theirs.figures.non_finite_wrong:
        yield Criterion("non_finite_wrong", share, "error")


def _ulp(ours: TensorCheck, theirs: TensorCheck) -> Iterator[Criterion]:
    """It is enough that one of them is met."""
    mean, share = ours.figures.mean_ulp, ours.figures.ulp_wrong
    if mean is None or share is None or (ratio := _ratio("ulp_wrong", ours, theirs)) is None:
        return
    is_near = share < 0.001 if ours.dtype in _FLOORS else mean < 64 or share < 0.05
    for name, value in (("mean_ulp", mean), ("ulp_wrong", share), ("ulp_wrong_ratio", ratio)):
        yield Criterion(name, value, _passing(is_near or ratio <= 1))
    yield from _odd(ours, theirs)


def _thousandth(ours: TensorCheck, theirs: TensorCheck) -> Iterator[Criterion]:
    if (share := ours.figures.within_thousandth) is not None:
        trusted = theirs.figures.within_thousandth
        least = 0.999 if trusted is None else min(trusted, 0.999)
        yield Criterion("within_thousandth", share, _passing(share >= least))


def _benchmark(ours: TensorCheck, theirs: TensorCheck) -> Iterator[Criterion]:
    for name, most in _RATIOS.items():
        if (ratio := _ratio(name, ours, theirs)) is not None:
            yield Criterion(f"{name}_ratio", ratio, STATUSES[(ratio > 1) + (ratio > most)])
    if ours.figures.rmse is not None:
        yield from _odd(ours, theirs)


_STANDARDS: dict[Standard, Callable[[TensorCheck, TensorCheck], Iterator[Criterion]]] = {
    "benchmark": _benchmark,
    "ulp": _ulp,
    "absolute": _absolute,
    "binary": _binary,
    "thousandth": _thousandth,
}
