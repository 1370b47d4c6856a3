"""Which points of a series stand, and which were superseded.

A later point at the same or an earlier step supersedes the points from its step on. Later means
further on in the same file, or in a file that was created later. The result depends only on what
the files hold, never on when they were read.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mindinsight.model.series import Integers, Points


class FilePart(NamedTuple):
    """The points `start:stop` of a series, all from one file.

    Each of the file's restart markers is given as its step, and the position of the first point
    that follows it.
    """

    start: int
    stop: int
    markers: Sequence[tuple[int, int]] = ()


class Standing(NamedTuple):
    """The positions of the standing points, by rising step, and the steps of restarts."""

    positions: Integers
    restarts: tuple[int, ...]


def resolve(points: Points, parts: Sequence[FilePart]) -> Standing:
    """Judge a series whose points are in the order written."""
    standing = np.empty(0, np.int64)
    restarts: set[int] = set()
    for part in parts:
        step = points.step[part.start : part.stop]
        # The same step twice is no restart: MindSpore writes the last step of an epoch twice.
        back = part.start + 1 + np.flatnonzero(step[1:] < step[:-1])
        unmarked = np.setdiff1d(back, [position for _, position in part.markers])
        restarts.update(np.unique(points.step[unmarked]).tolist())
        own = np.arange(part.start, part.stop)
        if len(step):
            least_later = np.minimum.accumulate(step[::-1])[::-1][1:]
            own = own[np.append(step[:-1] < least_later, True)]
        for marker_step, position in part.markers:
            before = len(standing) + len(own)
            standing = standing[points.step[standing] < marker_step]
            own = own[(own >= position) | (points.step[own] < marker_step)]
            if len(standing) + len(own) < before:
                restarts.add(marker_step)
        if len(step) and len(standing) and points.step[standing[-1]] >= step.min():
            survivors = _survivors(points, standing, part)
            if len(survivors) < len(standing):
                restarts.add(int(step.min()))
            merged = np.concatenate([survivors, own])
            standing = merged[np.argsort(points.step[merged], kind="stable")]
        else:
            standing = np.concatenate([standing, own])
    return Standing(standing, tuple(sorted(restarts)))


def _survivors(points: Points, earlier: Integers, later: FilePart) -> Integers:
    """Which points of earlier files stand, given a file that goes back before their end."""
    steps, later_steps = points.step[earlier], points.step[later.start : later.stop]
    stands = steps < later_steps.min()
    if not np.isin(steps[~stands], later_steps).any():
        # Two writers that share a tag but no step are partners, not a restart: whatever the
        # earlier one wrote once the later one had begun stands too.
        stands |= points.wall_time[earlier] >= points.wall_time[later.start]
    survivors: Integers = earlier[stands]
    return survivors
