"""How sure a mean is."""

from __future__ import annotations

from typing import Any

import numpy as np


def confidence(std: Any, count: Any) -> Any:
    """Half the width of the 95 % confidence interval of a mean, by Student's t. Takes arrays."""
    from scipy.special import stdtrit  # Slow to import.

    sizes, places = np.unique(count, return_inverse=True)
    with np.errstate(divide="ignore", invalid="ignore"):
        factors = stdtrit(sizes - 1, 0.975) / np.sqrt(sizes)
    return std * factors[places].reshape(np.shape(count))
