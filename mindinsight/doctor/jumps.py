"""Where a series rises suddenly above its own noise. Only earlier points decide that."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from mindinsight.model.series import Floats, Points

GROUP = 4
"""Points are judged in groups. The group just before is left out, since a rise may begin there."""
_NOISE_GROUPS, _FIRST_GROUPS = 8, 3
CONTEXT = (_NOISE_GROUPS + 1) * GROUP
_LEAST_EXCESS, _LEAST_SHARE = 3, 0.1


class Jump(NamedTuple):
    """`usual` is the level before, and `noise` the most that a point stood out there."""

    step: int
    peak_step: int
    peak: float
    usual: float
    noise: float

    @property
    def rise(self) -> float:
        return self.peak - self.usual


def jumps_in(points: Points, context: int, most: int) -> list[Jump]:
    """The highest. The first `context` points are not judged; they are all, or `CONTEXT`."""
    lacking = CONTEXT - context
    values = np.pad(points.value, (lacking, -len(points) % GROUP), "edge")
    members = [values[start::GROUP] for start in range(GROUP)]
    highs = np.maximum(np.maximum(*members[:2]), np.maximum(*members[2:]))
    means = (members[0] + members[1] + members[2] + members[3]) / GROUP

    spreads = highs - means
    # The first groups have too few before them to tell the noise, so it is taken to be large.
    spreads[: max(_FIRST_GROUPS - context // GROUP, 0)] = abs(values[0]) / 2
    noise = _running_max(spreads)[:-2]
    usual = (means[_NOISE_GROUPS - 2 : -3] + means[_NOISE_GROUPS - 1 : -2]) / 2
    rises = highs[_NOISE_GROUPS + 1 :] - usual
    groups = np.flatnonzero(rises > np.maximum(_LEAST_EXCESS * noise, _LEAST_SHARE * abs(usual)))

    found = []
    for group in groups[np.argsort(-rises[groups], kind="stable")[:most]].tolist():
        start = context + group * GROUP
        peak = start + int(points.value[start : start + GROUP].argmax())
        onset, bar = peak, usual[group] + max(2 * noise[group], rises[group] / 100)
        while onset > max(start - GROUP, 0) and points.value[onset - 1] > bar:
            onset -= 1
        figures = float(points.value[peak]), float(usual[group]), float(noise[group])
        found.append(Jump(int(points.step[onset]), int(points.step[peak]), *figures))
    return found


def _running_max(values: Floats) -> Floats:
    """Of each `_NOISE_GROUPS` values that follow each other."""
    for width in (1, 2, 4):
        values = np.maximum(values[:-width], values[width:])
    return values
