"""The table of sums: what the slices of one label add up to in one step and one context."""

from __future__ import annotations

import numpy as np

from mindinsight.formats.profiles.spill import records
from mindinsight.model.series import Array
from mindinsight.profiler.forest import groups

KEYS = ("step", "label", "owner", "scope", "stack", "is_backward")
"""`owner` is the label of the operator that a kernel or a call of the driver belongs to."""
FIGURES = ("count", "total", "own", "device_total", "device_own", "unit_total", "least", "most")
"""`own` leaves out the children. `unit_total` is the device's time on its matrix units."""

_REDUCTIONS: dict[str, np.ufunc] = {"least": np.minimum, "most": np.maximum}


def reduced(rows: Array | dict[str, Array], *keys: str) -> Array:
    """One row for each combination of some keys."""
    order, firsts = groups(*(rows[key] for key in keys))
    figures = {
        name: _REDUCTIONS.get(name, np.add).reduceat(rows[name][order].astype(np.int64), firsts)
        for name in FIGURES
    }
    return records(**{key: rows[key][order[firsts]] for key in keys}, **figures)
