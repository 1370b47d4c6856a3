"""The order in which launches follow from each other, which their clocks may not tell."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence

import numpy as np

from mindinsight.model.series import SeriesKey
from mindinsight.store.launches import Launch, seconds_between


def in_true_order(launches: Sequence[Launch]) -> Iterator[Launch]:
    """From the order of their creation."""
    waiting: dict[Launch, list[Launch]] = defaultdict(list)
    predecessors = {**_resumed(launches), **_evaluated(launches)}
    done = set[Launch]()
    for launch in launches:
        if (predecessor := predecessors.get(launch)) and predecessor not in done:
            waiting[predecessor].append(launch)
            continue
        ready = [launch]
        while ready:
            yield (current := ready.pop())
            done.add(current)
            ready += reversed(waiting.pop(current, []))


def _resumed(launches: Sequence[Launch]) -> dict[Launch, Launch]:
    """For each launch that begins in the middle, one whose steps lead up to its start.

    That one may have been created later, if a clock was behind.
    """
    by_main_curve: dict[tuple[SeriesKey, bool], list[Launch]] = defaultdict(list)
    for launch in launches:
        if launch.has_steps:  # No training waits for an evaluation, since that may wait for it.
            by_main_curve[next(iter(launch.curves)), launch.is_evaluation].append(launch)
    predecessors = {}
    for (key, _), alike in by_main_curve.items():
        stretches = [launch.curves[key] for launch in alike]
        starts, ends, intervals, _ = np.array(stretches, np.float64).T
        reaches = ends + 2 * intervals
        for place, stretch in enumerate(stretches):
            if stretch.is_from_zero:
                continue
            leads_up = (starts < stretch.start) & (stretch.start <= reaches)
            earlier = np.flatnonzero(leads_up[:place])
            # A training from scratch that goes further than this launch was not resumed by it.
            later = place + np.flatnonzero(leads_up[place:] & (ends[place:] < stretch.end))
            if len(earlier):
                predecessors[alike[place]] = alike[earlier[-1]]
            elif len(later) and not stretch.starts_over(stretches[later[0]]):
                predecessors[alike[place]] = alike[later[0]]
    return predecessors


def _evaluated(launches: Sequence[Launch]) -> dict[Launch, Launch]:
    """For each evaluation whose writer was opened just before its training's, that training."""
    with_curves = [launch for launch in launches if launch.curves]
    predecessors, previous = {}, None
    for launch, following in zip(with_curves, with_curves[1:]):
        if not launch.is_evaluation:
            previous = launch
        elif (
            not following.is_evaluation
            and launch.overlaps(following)
            and (previous is None or seconds_between(previous, launch) > 0)
        ):
            predecessors[launch] = following
    return predecessors
