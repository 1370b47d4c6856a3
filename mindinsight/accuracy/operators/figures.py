"""How far a tensor is from its reference, in all the figures that some standard needs."""

from __future__ import annotations

import math
import sys
from collections import defaultdict
from typing import Any, NamedTuple

import numpy as np

from mindinsight.accuracy.floats import converted, is_float, limits_of_type, peak_of
from mindinsight.model.replay import ErrorFigures
from mindinsight.model.series import Array

_BLOCK = 1 << 16
_TINY = float(np.finfo(np.float64).eps)


class _Bounds(NamedTuple):
    """Elements up to `small` may be off by `absolute`, and the others by `relative`."""

    small: float
    absolute: float
    relative: float
    ulps: float


_FULL = _Bounds(2**-20, 2**-30, 2**-20, 32)
_BOUNDS = {
    "float16": _Bounds(2**-10, 2**-16, 2**-10, 1),
    "bfloat16": _Bounds(2**-10, 2**-16, 2**-8, 1),
}


def figures_between(ours: Array, exact: Array) -> ErrorFigures:
    """They have one shape. The bounds are those of the first one's type."""
    if not (is_float(ours) and ours.size):
        share = np.count_nonzero(ours != exact) / max(ours.size, 1)
        return ErrorFigures(relative_error=share, mismatch=share)
    sums, peaks = defaultdict[str, float](float), defaultdict[str, float](float)
    ours, exact = ours.reshape(-1), exact.reshape(-1)
    blocks = [slice(at, at + _BLOCK) for at in range(0, ours.size, _BLOCK)]
    # Squares must neither overflow nor vanish.
    scale = max(peak_of(one[block]) for one in (ours, exact) for block in blocks) or 1
    with np.errstate(all="ignore"):
        for block in blocks:
            for name, part in _parts(ours[block], exact[block], scale).items():
                sums[name] += float(part.sum())
                peaks[name] = max(peaks[name], float(part.max(initial=0)))
    return _figures(sums, peaks, ours.size, scale)


def _parts(ours: Array, exact: Array, scale: float) -> dict[str, Array]:
    limits, bounds = limits_of_type(ours.dtype), _BOUNDS.get(ours.dtype.name, _FULL)
    wanted = exact.astype(np.float64)
    found, rounded = ours.astype(np.float64), converted(wanted, ours.dtype).astype(np.float64)
    differs = (found != rounded) & ~(np.isnan(found) & np.isnan(rounded))
    is_finite = np.isfinite(found) & np.isfinite(rounded)
    # At the edge of the range, one step leads to infinity.
    edges = [one.clip(float(limits.min), float(limits.max)) for one in (found, rounded)]
    is_near = np.abs(edges[0] - edges[1]) <= bounds.relative * float(limits.max)
    odd_wrong = (differs & ~is_near)[~is_finite]
    found, wanted, rounded = found[is_finite], wanted[is_finite], rounded[is_finite]
    gap, size = np.abs(found - wanted), np.abs(wanted)
    relative, is_small = gap / (size + _TINY), size <= bounds.small
    powers = np.ldexp(0.5, np.frexp(np.maximum(size, float(limits.smallest_normal)))[1])
    ulps = gap / powers / float(limits.eps)
    return {
        "differs": differs,
        "odd": ~is_finite,
        "odd_wrong": odd_wrong,
        "ours": np.square(found / scale),
        "exact": np.square(wanted / scale),
        "product": found / scale * (wanted / scale),
        "gap": np.square(gap / scale),
        "normal_gap": np.square(gap[~is_small] / scale),
        "error": gap,
        "lean": np.sign(found - rounded),
        "small": is_small,
        "small_wrong": gap[is_small] > bounds.absolute,
        "relative": relative[~is_small],
        "relative_wrong": relative[~is_small] > bounds.relative,
        "ulps": ulps,
        "ulp_wrong": ulps > bounds.ulps,
        **{f"past {bound}": relative >= bound for bound in (0.01, 0.001, 0.0001)},
    }


def _figures(
    sums: dict[str, float], peaks: dict[str, float], count: int, scale: float
) -> ErrorFigures:
    def ratio(part: float, whole: float) -> float:
        return part / whole if whole else 0

    def within(bound: float) -> float:
        return 1 - (sums[f"past {bound}"] + sums["odd_wrong"]) / count

    normal = count - sums["odd"] - sums["small"]
    norms = math.sqrt(sums["ours"]) * math.sqrt(sums["exact"])
    squares = (ratio(one["gap"], max(one["ours"], one["exact"])) for one in (sums, peaks))
    found: dict[str, Any] = {
        "relative_error": 1 if sums["odd_wrong"] else math.sqrt(max(squares)),
        "cosine": min(ratio(sums["product"], norms), 1) if sums["gap"] else 1,
        "max_error": peaks["error"],
        "within_hundredth": within(0.01),
        "within_thousandth": within(0.001),
        "within_ten_thousandth": within(0.0001),
        "mismatch": sums["differs"] / count,
        "balance": abs(sums["lean"]) / count,
        "rmse": math.sqrt(ratio(sums["normal_gap"], normal)) * scale,
        "small_wrong": ratio(sums["small_wrong"], sums["small"]),
        "max_relative": peaks["relative"],
        "mean_relative": ratio(sums["relative"], normal),
        "non_finite_wrong": ratio(sums["odd_wrong"], sums["odd"]),
        "relative_wrong": ratio(sums["relative_wrong"], normal),
        "max_ulp": peaks["ulps"],
        "mean_ulp": sums["ulps"] / count,
        "ulp_wrong": sums["ulp_wrong"] / count,
    }
    found["absolute_wrong"] = found["small_wrong"]
    return ErrorFigures(
        **{name: float(min(sys.float_info.max, one)) for name, one in found.items()}
    )
