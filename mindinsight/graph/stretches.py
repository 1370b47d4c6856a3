"""Finding stretches of a scope's members that are best drawn as one box."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

import numpy as np

from mindinsight.model.series import Integers

Span = tuple[int, int]
Link = tuple[int, int]

MOST_MEMBERS = 64
"""A box holds no more, so that laying it out is always quick."""
_LONGEST_PERIOD = 200
_LEAST_BLOCK = 3
MANY = 4


class Members(NamedTuple):
    """Items in the order of computation, and the links between their places."""

    items: list[int]
    links: list[Link]

    def folded(self, spans: Sequence[Span], make: Callable[[Members], int]) -> Members:
        """With each span replaced by the item that is made of it. Spans do not overlap."""
        if not spans:
            return self
        stops, pieces, start = dict(spans), list[Span](), 0
        while start < len(self.items):
            pieces.append((start, start := stops.get(start, start + 1)))
        places = [place for place, (a, b) in enumerate(pieces) for _ in range(a, b)]
        inner: dict[int, list[Link]] = {start: [] for start in stops}
        outer = set()
        for a, b in self.links:
            if places[a] == places[b]:
                start = pieces[places[a]][0]
                inner[start].append((a - start, b - start))
            else:
                outer.add((places[a], places[b]))
        items = [
            make(Members(self.items[a:b], inner[a])) if a in stops else self.items[a]
            for a, b in pieces
        ]
        return Members(items, sorted(outer))

    def widths(self) -> Integers:
        """How many results are still needed just before each place, and at the end.

        One that is needed for half the way, such as a mask, does not count.
        """
        count = len(self.items)
        last_uses = list(range(count))
        for source, user in self.links:
            last_uses[source] = max(last_uses[source], user)
        ends, starts = np.array(last_uses), np.arange(count)
        is_brief = ends - starts <= count // 2
        opened = np.bincount(starts[is_brief] + 1, minlength=count + 1)
        return np.cumsum(opened - np.bincount(ends[is_brief] + 1, minlength=count + 1))


def blocks(members: Members, is_finish: Callable[[int], bool]) -> list[Span]:
    """Stretches in which the data forks and joins again, such as a residual block.

    Where most are followed by an item that `is_finish`, such as an activation, they take it in.
    """
    cuts = np.flatnonzero(members.widths() <= 1).tolist()
    spans = [
        (a, b) for a, b in zip(cuts, cuts[1:]) if _LEAST_BLOCK <= b - a < len(members.items) - 2
    ]
    singles = {a for a, b in zip(cuts, cuts[1:]) if b - a == 1 and is_finish(members.items[a])}
    if 2 * sum(stop in singles for _, stop in spans) > len(spans):
        return [(start, stop + (stop in singles)) for start, stop in spans]
    return spans


def periods(members: Members, signatures: Sequence[int], least_turns: int) -> list[Span]:
    """Each turn of a stretch in which several items come again and again."""
    codes, widths = np.array(signatures), members.widths()
    found = []
    for period in range(1, min(len(codes) // least_turns, _LONGEST_PERIOD) + 1):
        same = np.concatenate([[False], codes[period:] == codes[:-period], [False]])
        starts, stops = np.flatnonzero(same[1:] != same[:-1]).reshape(-1, 2).T
        is_long = stops - starts >= max(period, 3)
        found += [(a - b, period, a, b + period) for a, b in zip(starts[is_long], stops[is_long])]
    is_taken, spans = np.zeros(len(codes), bool), list[Span]()
    for _, period, start, stop in sorted(found):
        free = np.flatnonzero(~is_taken[start:stop])
        if len(free) < least_turns * period or free[-1] - free[0] >= len(free):
            continue
        start, (turns, slack) = start + free[0], divmod(len(free), period)
        # Of the places where a turn could begin, the one that cuts the fewest links.
        start = int(start + widths[start + period :][: slack + 1].argmin())
        is_taken[start : start + turns * period] = True
        if period > 1:
            spans += [(start + n * period, start + (n + 1) * period) for n in range(turns)]
    return sorted(spans)


def repeats(members: Members, signatures: Sequence[int], sizes: Sequence[int]) -> Iterator[Span]:
    """Equal items in a row. A few are folded only if each is a block that feeds the next."""
    start, links = 0, None
    for _, equal in groupby(signatures):
        stop = start + len(list(equal))
        if stop - start >= MANY:
            yield start, stop
        elif stop - start > 1 and sizes[start] >= _LEAST_BLOCK:
            links = set(members.links) if links is None else links
            if all((place, place + 1) in links for place in range(start, stop - 1)):
                yield start, stop
        start = stop


def parts(members: Members) -> list[Span]:
    """Pieces of about equal length, cut where the fewest links cross."""
    count, widths = len(members.items), members.widths()
    length, spans, start = min(count // 5, MOST_MEMBERS), [], 0
    while count - start > length:
        stop = start + length - int(widths[start + length // 2 : start + length + 1][::-1].argmin())
        spans.append((start, start := stop))
    return [*spans, (start, count)] if count - start > 1 else spans
