"""Giving each slice a line of the timeline on which it hides no other."""

from __future__ import annotations

import numpy as np

from mindinsight.formats.profiles.spill import Spill
from mindinsight.model.series import Array
from mindinsight.model.trace import NONE
from mindinsight.profiler import forest
from mindinsight.profiler.indexing.draft import Draft

_MOST_DEPTH, _MOST_LANES = 200, 64
_ROUNDING = 500
"""An overlap up to this comes from rounded time stamps, and needs no line of its own."""
_POINTERS = ("parent", "launcher", "cause", "owner")


def arrange(draft: Draft, arrows: Spill) -> list[int]:
    """Adds `row`, and sorts the slices by it. Returns the track of each row."""
    slices = draft.slices
    row, order = np.empty(len(slices), np.int32), np.empty(len(slices), np.int32)
    tracks: list[int] = []
    for number, (_, own) in enumerate(draft.each_track()):
        parent = slices.part("parent", own)
        depth = np.minimum(
            forest.depths(np.where(parent == NONE, NONE, parent - own.start)), _MOST_DEPTH
        )
        start, end = slices.part("start", own), slices.part("end", own)
        done = own.start
        for level in (np.flatnonzero(depth == one) for one in range(depth.max(initial=-1) + 1)):
            lane = _lanes(start[level], end[level])
            row[level + own.start] = lane + len(tracks)
            order[done : done + len(level)] = level[np.argsort(lane, kind="stable")] + own.start
            tracks += [number] * (lane.max() + 1)
            done += len(level)
    slices["row"] = row
    slices.take(order)
    place = row
    place[order] = np.arange(len(order), dtype=np.int32)
    for table, names in ((slices, _POINTERS), (arrows, ("source", "target"))):
        for name in names:
            table[name] = forest.follow(place, table[name])
    return tracks


def _lanes(start: Array, end: Array) -> Array:
    """Each takes the first lane that is free. Only those that overlap another are looked at."""
    end = end - np.minimum((end - start) // 4, _ROUNDING)
    is_late = np.append(False, start[1:] < np.maximum.accumulate(end)[:-1])
    crowded = np.flatnonzero(is_late | np.roll(is_late, -1))
    lane, taken_until, chosen = np.zeros(len(start), np.int16), list[int](), []
    for begins, ends in zip(start[crowded].tolist(), end[crowded].tolist()):
        free = next((n for n, time in enumerate(taken_until) if time <= begins), len(taken_until))
        if free == _MOST_LANES:
            free = taken_until.index(min(taken_until))
        taken_until[free : free + 1] = [ends]
        chosen.append(free)
    lane[crowded] = chosen
    return lane
