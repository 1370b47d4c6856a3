"""What msprobe would say of the same tensors. Its rules about arguments that are no tensors, and
about `requires_grad`, are left out."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Literal

from mindinsight.accuracy.comparison.results import Metrics, TensorVerdict

Result = Literal["pass", "warning", "error"]


def results(tensors: Sequence[TensorVerdict]) -> list[Result]:
    """msprobe 26's, for the tensors of one call."""
    found = list(map(_alone, tensors))
    inputs, outputs = ([one for one in tensors if one.side == side] for side in ("input", "output"))
    for place, pair in enumerate(outputs, len(inputs)):
        if found[place] == "pass":
            found[place] = _in_call(pair, inputs, outputs)
    return found


def _alone(pair: TensorVerdict) -> Result:
    target, golden = pair.target, pair.golden
    is_wrong = (
        (golden.is_finite and not target.is_finite)
        or (target.dtype, target.shape) != (golden.dtype, golden.shape)
        or (pair.basis == "checksum" and target.checksum != golden.checksum)
    )
    return "error" if is_wrong else "pass"


def _in_call(
    pair: TensorVerdict, inputs: list[TensorVerdict], outputs: list[TensorVerdict]
) -> Result:
    def least(pairs: list[TensorVerdict], metric: Callable[[Metrics], float | None]) -> float:
        known = (metric(one.metrics) for one in pairs if one.metrics and one.golden.shape)
        return min((one for one in known if one is not None), default=1)

    is_first = pair is outputs[0]
    if pair.basis == "elements":
        shares = [least(own, lambda one: one.thousandth) for own in (inputs, outputs)]
        cosines = [least(own, lambda one: one.cosine) for own in (inputs, outputs)]
        if is_first and shares[0] > 0.9 and shares[1] < 0.1:
            return "error"
        return "warning" if is_first and cosines[0] > max(0.9, cosines[1] + 0.1) else "pass"
    given, made = (max(map(_norm_error, own), default=0) for own in (inputs, outputs))
    if given < 0.1 and _norm_error(pair) > 0.5:
        return "error"
    return "warning" if is_first and made > (10 * given if given else 0.1) else "pass"


def _norm_error(pair: TensorVerdict) -> float:
    target, golden = pair.target.norm, pair.golden.norm
    return abs(target - golden) / golden if golden and target is not None else 0


def accuracy_reached(pair: TensorVerdict) -> str | None:
    """msprobe 1's verdict on elements."""
    if pair.target.shape != pair.golden.shape:
        return "Unmatched"
    if pair.metrics is None or pair.metrics.cosine is None:
        return None
    cosine, largest = pair.metrics.cosine, pair.metrics.max_absolute
    return "No" if (cosine < 0.99 and largest > 0.001) or cosine < 0.9 or largest > 1 else "Yes"
