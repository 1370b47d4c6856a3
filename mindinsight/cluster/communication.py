"""Collectives, groups and links."""

from __future__ import annotations

from collections import defaultdict
from dataclasses import replace
from statistics import median

import numpy as np

from mindinsight.cluster.job import Job, Span, runs_text
from mindinsight.cluster.matching import each, medians, numbered
from mindinsight.cluster.results import Collective, Link, RankGroup
from mindinsight.core.numbering import Numbering
from mindinsight.model.series import Array
from mindinsight.model.trace import NONE
from mindinsight.profiler.forest import groups as grouped

SLOW = 1.4
"""A group or a link is slow if it takes this many times as long as its like."""
_FEWEST_LINKS, _LEAST_BYTES = 3, 10**6


def group_names(job: Job) -> list[str]:
    """Its ranks, after the shortest words that the framework calls them by."""
    declared: dict[tuple[int, ...], set[str]] = defaultdict(set)
    for name, own in (pair for one in job.summaries for pair in one.groups.items()):
        declared[tuple(own)].update([name] * name[:1].isalpha())
    texts = []
    for members in job.groups[1]:
        ranks = job.ranks[list(members)].tolist()
        words = sorted(declared[tuple(ranks)], key=lambda word: (len(word), word))[:2]
        texts.append(f"{'/'.join(words)} [{runs_text(ranks, 4)}]".strip())
    return texts


def _traits(job: Job) -> Array:
    """Of each call: one number for its kind and its size. Sends and receives are alike."""
    kinds = Numbering[str]()
    kind = np.array([kinds[sort.kind] for sort in job.calls.sorts], np.int32)[job.calls.sort]
    return numbered(np.where(job.calls.are("recv") & job.is_shared, kinds["send"], kind), job.size)


def usual_transfers(job: Job) -> Array:
    """For each call, what groups as large take for as many bytes. NaN if there is no other."""
    group, members = job.groups
    if not len(group):
        return np.empty(0)
    size = np.array(list(map(len, members)))[group]
    like = numbered(_traits(job), size)
    own = numbered(like, group)
    whose = each(np.maximum, like, own)
    times = medians(job.transfer, own, len(whose))
    is_known = (job.size > 0) & (size > 1) & (np.bincount(whose)[like] > 1)
    return np.where(is_known, medians(times, whose, like.max() + 1, lower=True)[like], np.nan)


def _parts(span: Span, *keys: Array) -> list[Array]:
    """The chosen calls, divided by some keys."""
    order, firsts = grouped(*(key[span.chosen] for key in keys))
    return np.split(span.chosen[order], firsts[1:]) if len(order) else []


def _per_rank_and_step(span: Span, calls: Array) -> int:
    return len(np.unique(span.job.calls.rank[calls])) * len(span.numbers)


def collectives(span: Span) -> list[Collective]:
    """Those with the most time first."""
    job, names, found = span.job, group_names(span.job), []
    exposed, reported = (
        job.calls["exposed"],
        [job.calls[f"reported_{one}"] for one in ("wait", "transit")],
    )
    caused = job.caused(job.last - job.start)
    lengths = job.end - job.start
    for calls in _parts(span, job.groups[0], _traits(job)):
        divisor, sort = _per_rank_and_step(span, calls), job.calls.sorts[job.calls.sort[calls[0]]]
        count, total, wait = len(calls) / divisor, lengths[calls].sum(), job.wait[calls].sum()
        is_divided, size = job.is_divided[calls].all(), int(job.size[calls[0]])
        blame = np.bincount(job.calls.rank[calls], caused[calls])
        theirs = (own[calls][own[calls] != NONE] for own in reported)
        found.append(
            Collective(
                "send" if job.is_shared[calls[0]] and sort.kind == "recv" else sort.kind,
                names[job.groups[0][calls[0]]],
                size or None,
                count,
                round(total / divisor),
                round(wait / divisor) if is_divided else None,
                round((total - wait) / divisor) if is_divided else None,
                round(exposed[calls].sum() / divisor),
                float(size * len(calls) / (total - wait) * 1e9)
                if size and is_divided and total > wait
                else None,
                int(job.ranks[blame.argmax()]) if blame.any() else None,
                *(round(own.sum() / divisor) if len(own) else None for own in theirs),
            )
        )
    return sorted(found, key=lambda one: -one.total_ns)


def groups(span: Span) -> list[RankGroup]:
    """The largest first. Calls that no other rank shares are in none."""
    job, names, usual, found = span.job, group_names(span.job), usual_transfers(span.job), []
    for calls in _parts(span, job.groups[0]):
        group, divisor = job.groups[0][calls[0]], _per_rank_and_step(span, calls)
        compared = calls[usual[calls] > 0]
        if len(members := job.groups[1][group]) > 1:
            found.append(
                RankGroup(
                    names[group],
                    job.ranks[list(members)].tolist(),
                    sorted(
                        {job.calls.sorts[sort].kind for sort in np.unique(job.calls.sort[calls])}
                    ),
                    len(calls) / divisor,
                    round(job.wait[calls].sum() / divisor),
                    round(job.transfer[calls].sum() / divisor),
                    float(job.transfer[compared].sum() / usual[compared].sum())
                    if len(compared)
                    else None,
                )
            )
    return sorted(found, key=lambda one: (-len(one.ranks), one.ranks))


def links(span: Span) -> list[Link]:
    """From the vendor's figures, or else from the sends whose two sides were found."""
    sums: dict[tuple[int, int, str], tuple[float, float]] = {}
    for source, target, transport, size, time in _reported_links(span) or _sends(span):
        before = sums.get(key := (source, target, transport), (0, 0))
        sums[key] = before[0] + size, before[1] + time
    found = [
        Link(*key, round(size), round(time), size / time * 1e9, False)
        for key, (size, time) in sorted(sums.items())
        if time > 0
    ]
    usual = usual_bandwidths(found)
    return [
        replace(
            one,
            is_slow=one.size >= _LEAST_BYTES and one.bandwidth * SLOW < usual.get(one.transport, 0),
        )
        for one in found
    ]


def usual_bandwidths(found: list[Link]) -> dict[str, float]:
    """Of each transport that has several busy links."""
    speeds: dict[str, list[float]] = defaultdict(list)
    for link in found:
        speeds[link.transport] += [link.bandwidth] * (link.size >= _LEAST_BYTES)
    return {name: median(own) for name, own in speeds.items() if len(own) >= _FEWEST_LINKS}


def _reported_links(span: Span) -> list[tuple[int, int, str, float, float]]:
    """Their ends are places in a group. Each rank's link to itself tells which place is its own."""
    job, steps = span.job, {0, *span.numbers.tolist()}
    ranks: dict[str, dict[int, int]] = defaultdict(dict)
    for summary in job.summaries:
        for link in summary.links:
            if link.source == link.target:
                ranks[link.group][link.source] = summary.rank
    found = []
    for summary in job.summaries:
        for link in summary.links:
            known = ranks[link.group]
            is_plain = all(place == rank for place, rank in known.items())
            source, target = (known.get(end, end if is_plain else None) for end in link[2:4])
            if (
                link.step in steps
                and source is not None
                and target is not None
                and source != target
            ):
                found.append((source, target, link.transport, float(link.size), float(link.time)))
    return found


def _sends(span: Span) -> list[tuple[int, int, str, float, float]]:
    job, calls = span.job, span.job.calls
    other = job.partners()
    received = span.chosen[(calls.are("recv") & job.is_shared)[span.chosen]]
    sizes = job.size[received]
    columns = job.ranks[other[received]], job.ranks[calls.rank[received]], sizes
    times = job.transfer[received].tolist()
    rows = zip(*(column.tolist() for column in columns), times)
    return [(source, target, "send", size, time) for source, target, size, time in rows if size]
