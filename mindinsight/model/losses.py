"""What a loss's values alone tell."""

from __future__ import annotations

import numpy as np

from mindinsight.model.series import Floats

_POINTS, _NEGLIGIBLE = 5, 1e-3


def ends_dead(values: Floats, first: float) -> bool:
    """Whether it ends as exact zeros that it has not come down to by degrees.

    Transformers logs a NaN as 0, and a loss whose labels are all ignored is 0 too.
    """
    start = int(np.flatnonzero(values).max(initial=-1)) + 1
    if len(values) - start < _POINTS:
        return False
    before = np.abs(values[:start][-_POINTS - 1 : -1])  # The last may be a mean over both kinds.
    if not len(before):
        return True
    return bool(before.min() > max(_NEGLIGIBLE * abs(first), before[0] - before[-1]))
