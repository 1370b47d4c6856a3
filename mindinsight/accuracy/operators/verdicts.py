"""Whether one tensor is near enough to its reference: by our rules, and by those of run_ut."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from mindinsight.accuracy.floats import step_of
from mindinsight.model.replay import ErrorFigures, Status


class Verdict(NamedTuple):
    status: Status
    message: str = ""


def limits_of(dtype: np.dtype[Any]) -> tuple[float, float]:
    """The relative errors past which there is a warning, and an error."""
    return (2 * step_of(dtype), 8 * step_of(dtype)) if dtype.itemsize < 4 else (1e-5, 1e-3)


def exact_verdict(figures: ErrorFigures, may_tie: bool) -> Verdict:
    if not figures.mismatch:
        return Verdict("pass")
    text = f"{100 * figures.mismatch:.3g}% of its elements differ, and none should."
    if may_tie:
        return Verdict("warning", f"{text} They may be the places of equal values.")
    return Verdict("error", text)


def rounded_verdict(
    figures: ErrorFigures,
    dtype: np.dtype[Any],
    noise: Callable[[], float],
    peak: Callable[[], float],
) -> Verdict:
    """`noise` is what the inputs' last bits excuse, and `peak` the greatest input."""
    error, (low, high) = figures.relative_error or 0, limits_of(dtype)
    if figures.non_finite_wrong:
        return Verdict("error", "It has NaN or Inf in other places than the reference.")
    if error <= low:
        return Verdict("pass")
    if (figures.max_ulp or 0) <= 1:
        return Verdict("pass", f"Its elements are too small for {dtype.name} to hold more digits.")
    if error <= noise():
        return Verdict("pass", "The last bits of its inputs move the exact result about as far.")
    text = f"It is off by {error:.2g}, where {dtype.name} allows {low:.2g}."
    if error <= high:
        return Verdict("warning", text)
    if (figures.max_error or 0) <= step_of(dtype) * peak():
        return Verdict("warning", f"{text} That is less than the last digit of its greatest input.")
    return Verdict("error", text)


def msprobe_status(figures: ErrorFigures, dtype: np.dtype[Any], size: int) -> Status:
    """A tolerance holds if the share of elements outside it is less than the tolerance itself."""
    if figures.cosine is None or figures.max_error is None:
        return "error" if figures.mismatch else "pass"
    if figures.non_finite_wrong or (size > 1 and figures.cosine <= 0.99):
        return "error"
    if figures.max_error < 0.001:
        return "pass"
    holds = [
        (figures.within_hundredth or 0) > 0.99,
        (figures.within_thousandth or 0) > 0.999,
        (figures.within_ten_thousandth or 0) > 0.9999,
    ]
    coarse, fine = holds[:2] if dtype.itemsize < 4 else holds[1:]
    return "pass" if fine else "warning" if coarse else "error"
