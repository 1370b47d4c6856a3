"""Ordering things after those that they depend on."""

from __future__ import annotations

from collections.abc import Sequence


def topological(sources: Sequence[Sequence[int]]) -> list[int]:
    """Each number comes after its `sources`, unless they form a cycle. A right order is kept."""
    if all(source < number for number, own in enumerate(sources) for source in own):
        return list(range(len(sources)))
    order, is_seen = [], [False] * len(sources)
    for start, own in enumerate(sources):
        if is_seen[start]:
            continue
        is_seen[start], path = True, [(start, iter(own))]
        while path:
            following = next((source for source in path[-1][1] if not is_seen[source]), None)
            if following is None:
                order.append(path.pop()[0])
            else:
                is_seen[following] = True
                path.append((following, iter(sources[following])))
    return order
