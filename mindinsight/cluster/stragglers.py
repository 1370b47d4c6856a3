"""Which rank holds the others up, in which steps, why, and at what cost.

Every other rank only waits, so a rank is judged by its own work: all of a step but the time in
which it only communicates. One whose work is longer than its peers', beyond their noise, is a
suspect. A replay without that excess tells whether anyone waited for it.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from mindinsight.cluster import peers
from mindinsight.cluster.clocks import ROBUST
from mindinsight.cluster.communication import SLOW, links, usual_bandwidths, usual_transfers
from mindinsight.cluster.job import Span
from mindinsight.cluster.replay import Replay, Saving
from mindinsight.cluster.results import Cause, Straggler
from mindinsight.cluster.summary import COMPUTE, INPUT, REST
from mindinsight.cluster.waiting import chain
from mindinsight.model.series import Array

_LEAST_EXCESS = (0.01, 0.027)
"""Of a rank's own work: without any noise, and with much."""
_LEAST_PASSING, _LEAST_SINGLE = 0.035, 0.2
_LEAST_GAIN = 0.005
"""Of the steps in which it is slow."""
_MINOR = 0.2
"""Of the worst straggler's gain. What wins less is not worth a name beside it."""
_LEAST_PART = 0.15
"""Of its excess, for input, compute or the rest to be set right in the replay."""
_MOST_SUSPECTS = 5


class Suspect(NamedTuple):
    """`rank` is a place, and None for slow transfers that no one rank explains."""

    rank: int | None
    cause: Cause
    is_slow: Array
    """For each of the span's steps."""
    excess_ns: float
    savings: Sequence[Saving] = ()
    transfer_pace: Array | float = 1
    groups: tuple[int, ...] = ()


class Inquiry:
    def __init__(self, span: Span) -> None:
        self.span, self._job = span, span.job

    @cached_property
    def verdicts(self) -> list[tuple[Suspect, int]]:
        """Each with what a mean step wins without it, the most first."""
        suspects = [*_slow_workers(self.span), *_slow_transfers(self.span)]
        found = [(one, self._gain([one])) for one in suspects]
        # Two ranks that are equally slow hide each other, so each also gets its share of both.
        workers = [one for one in suspects if one.savings]
        together = self._gain(workers) / len(workers) if len(workers) > 1 else 0
        worst = max((one.excess_ns for one in workers), default=0)
        verdicts = [
            (one, round(max(gain, together * (bool(one.savings) and one.excess_ns > worst / 2))))
            for one, gain in found
        ]
        while_slow = [gain / one.is_slow.mean() for one, gain in verdicts]
        least = max(_LEAST_GAIN * self.span.step_ns, _MINOR * max(while_slow, default=0))
        kept = (pair for pair, gain in zip(verdicts, while_slow) if gain > least)
        return sorted(kept, key=lambda pair: -pair[1])

    def stragglers(self) -> list[Straggler]:
        span = self.span
        return [
            Straggler(
                int(self._job.ranks[one.rank]),
                one.cause,
                (steps := span.numbers[one.is_slow]).tolist(),
                round(one.excess_ns),
                gain,
                span.step_ns - gain,
                [] if one.cause == "link" else chain(self._job, one.rank, steps, one.excess_ns),
            )
            for one, gain in self.verdicts
            if one.rank is not None
        ]

    @cached_property
    def _replay(self) -> tuple[Replay, Array]:
        replay = Replay(self._job)
        return replay, replay.step_ends()

    def _gain(self, suspects: list[Suspect]) -> float:
        savings = [saving for one in suspects for saving in one.savings]
        replay, ends = self._replay
        won = ends - replay.step_ends(savings, suspects[0].transfer_pace)
        # Steps before the span are unchanged, so all that is won by its end is won in it.
        last = self.span.places[np.flatnonzero(np.any([one.is_slow for one in suspects], 0))[-1]]
        rank = int(np.nanargmax(won[:, last])) if suspects[0].rank is None else suspects[0].rank
        last = self.span.places[~np.isnan(won[rank, self.span.places])][-1]
        is_related = self._job.clocks.reference == self._job.clocks.reference[rank]
        return float(np.nanmean(won[is_related, last])) / len(self.span.places)


def _slow_workers(span: Span) -> list[Suspect]:
    own, slow = peers.own_work(span), peers.slowness(span)
    expected = peers.expected_work(span, own, slow)
    excess = np.nan_to_num(own - expected)
    usual = expected.sum(axis=2)
    share = np.where(
        span.job.clocks.shared[:, None] > 0,
        (own.sum(axis=2) - usual) / np.maximum(peers.median(usual, 1), 1)[:, None],
        np.nan,
    )
    suspects, found = [], _beyond_noise(share)
    worst = sorted(found, key=lambda one: -excess[one[0], one[1]].sum())[:_MOST_SUSPECTS]
    for rank, is_slow in worst:
        parts = excess[rank, is_slow].mean(axis=0)
        if (extra := peers.extra_work(span, rank, is_slow)) is None:
            # Without kernels to compare, as from a profiler's sums, the device is the likelier.
            slower = expected[rank, is_slow, COMPUTE].mean() * (peers.median(slow[rank]) - 1)
            extra = float(np.nan_to_num(parts[COMPUTE] - slower))
        causes: dict[int, Cause] = {
            COMPUTE: "work" if extra > parts[COMPUTE] / 2 else "device",
            INPUT: "input",
            REST: "host",
        }
        clocks = np.flatnonzero(parts > _LEAST_PART * parts.sum()).tolist()
        savings = peers.savings(span, rank, is_slow, excess[rank], clocks)
        cause = causes[int(parts.argmax())]
        suspects.append(Suspect(rank, cause, is_slow, float(parts[clocks].sum()), savings))
    return suspects


def _beyond_noise(share: Array) -> Iterator[tuple[int, Array]]:
    """The ranks and steps whose excess is more than chance would give among so many."""
    ranks, steps = share.shape
    level = peers.median(share, 1)
    noise = float(np.nan_to_num(ROBUST * peers.median(np.abs(np.diff(share))) / math.sqrt(2)))
    spread = float(np.nan_to_num(ROBUST * peers.median(np.abs(level)))) if ranks > 4 else 0
    error = max(spread, 1.25 * noise / math.sqrt(steps))
    least = float(np.clip(10 * math.hypot(noise, spread), *_LEAST_EXCESS))
    is_lasting = level > max(least, (math.sqrt(2 * math.log(ranks)) + 0.8) * error)
    chance = math.sqrt(2 * math.log(ranks * steps)) + 1
    is_high = share > max(least * 0.8, 2 * noise)
    peaks = np.nan_to_num(share).max(axis=1)
    for rank in np.flatnonzero(is_high.any(axis=1) | is_lasting).tolist():
        if is_lasting[rank]:
            yield rank, _like(share[rank], np.nanpercentile(share[rank], 70), noise)
            continue
        is_slow = np.zeros(steps, bool)
        high = np.flatnonzero(is_high[rank])
        for run in np.split(high, np.flatnonzero(np.diff(high) > 1) + 1):
            mean = share[rank, run].mean() if len(run) < 3 else np.median(share[rank, run])
            if len(run) == 1:  # Every rank stumbles now and then.
                needed = max(
                    _LEAST_SINGLE, chance * noise, 3 * np.delete(peaks, rank).max(initial=0)
                )
            else:
                mean = share[rank, run].min() if len(run) == 2 else mean
                needed = max(
                    _LEAST_PASSING, chance * math.hypot(noise / math.sqrt(len(run)), spread / 2)
                )
            is_slow[run] = (mean > needed) & _like(share[rank, run], mean, noise)
        if is_slow.any():
            yield rank, is_slow


def _like(shares: Array, level: float, noise: float) -> Array:
    """The steps that are nearer to a slow level than to none, or within its noise."""
    return shares > min(level / 2, level - 3 * noise)


def _slow_transfers(span: Span) -> list[Suspect]:
    """A rank's link is to blame if it alone is in all of several slow groups, or slow links."""
    job, (group, members) = span.job, span.job.groups
    transfer, usual = job.transfer, usual_transfers(job)
    calls = span.chosen[usual[span.chosen] > 0]
    cell = group[calls] * len(span.numbers) + np.searchsorted(span.numbers, job.calls.step[calls])
    shape = len(members), len(span.numbers)
    taken, expected = (
        np.bincount(cell, own[calls], math.prod(shape)).reshape(shape) for own in (transfer, usual)
    )
    ratio = taken / np.maximum(expected, 1)
    is_slow = ratio > SLOW
    is_slow &= np.roll(is_slow, 1, axis=1) | np.roll(is_slow, -1, axis=1)  # Not for one step alone.
    sets = [set(members[one]) for one in np.flatnonzero(is_slow.any(axis=1)).tolist()]
    every = links(span)
    places = {rank: place for place, rank in enumerate(job.ranks.tolist())}
    for link in (one for one in every if one.is_slow and one.transport != "send"):
        sets.append(ends := {places[end] for end in (link.source, link.target) if end in places})
        users = [number for number, own in enumerate(members) if ends <= set(own) and len(own) > 1]
        ratio[users] = np.maximum(
            ratio[users], usual_bandwidths(every)[link.transport] / link.bandwidth
        )
        is_slow[users] = True
    if not is_slow.any():
        return []
    pace, chosen = np.ones(len(group)), span.chosen
    where = group[chosen], np.searchsorted(span.numbers, job.calls.step[chosen])
    pace[chosen] = np.where(is_slow[where], 1 / np.maximum(ratio[where], 1), 1)
    common = set.intersection(*sets)
    rank = common.pop() if len(common) == 1 else None
    lost = np.bincount(job.calls.rank, transfer * (1 - pace)).max() / is_slow.any(axis=0).sum()
    slow_groups = tuple(np.flatnonzero(is_slow.any(axis=1)).tolist())
    return [Suspect(rank, "link", is_slow.any(axis=0), float(lost), (), pace, slow_groups)]
