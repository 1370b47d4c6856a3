"""Pairing the nodes of two graphs by their structure. Names play no part.

Pairs grow from the few nodes that are unmistakable, along the edges. Where that stops, it looks a
few nodes ahead for a way to go on. The work is about linear in the graphs' size.
"""

from __future__ import annotations

from collections import Counter, deque
from collections.abc import Hashable, Iterable, Mapping, Sequence
from typing import NamedTuple

from mindinsight.graph.flow import Flow

Labels = Mapping[int, Hashable]
Neighbours = Mapping[int, Sequence[int]]

_RADIUS = 3
_FARTHEST, _MOST_SEEN = 12, 64


class Side(NamedTuple):
    """Each label of a node is looser than the one before. The last is its type."""

    flow: Flow
    labels: Sequence[Labels]


def matched(old: Side, new: Side) -> dict[int, int]:
    """For each node of the old graph that has one, its counterpart."""
    return _Matching(old, new).run()


class _Matching:
    def __init__(self, old: Side, new: Side) -> None:
        self._flows = old.flow, new.flow
        self._labels = [
            (_with_surroundings(old), _with_surroundings(new)),
            *zip(old.labels, new.labels),
        ]
        self._ways = [(old.flow.sources, new.flow.sources), (old.flow.users, new.flow.users)]
        self._pairs: dict[int, int] = {}
        self._taken: set[int] = set()
        # Operands have an order and users have none, so pairs grow towards the sources first.
        steps = [(self._adjoin, labels, way) for labels in self._labels for way in self._ways]
        steps += [(self._bridge, self._labels[i], way) for i in (1, -1) for way in self._ways]
        self._steps = [(deque[int](), *step) for step in steps]

    def run(self) -> dict[int, int]:
        self._pair_unique(*self._labels[0])
        self._grow()
        for labels in self._labels[1:]:
            for way in reversed(self._ways):
                ends = ([n for n, near in side.items() if not near] for side in way)
                self._pair_equal(next(ends), next(ends), labels)
                self._grow()
            self._pair_unique(*labels)
            self._grow()
        self._pair_substitutes()
        return self._pairs

    def _pair(self, old: int, new: int) -> None:
        self._pairs[old] = new
        self._taken.add(new)
        for queue, *_ in self._steps:
            queue.append(old)

    def _grow(self) -> None:
        """Always take the surest step that is left."""
        while step := next((step for step in self._steps if step[0]), None):
            queue, take, labels, way = step
            old = queue.popleft()
            take(old, self._pairs[old], labels, way)

    def _adjoin(
        self, old: int, new: int, labels: tuple[Labels, Labels], way: tuple[Neighbours, Neighbours]
    ) -> None:
        self._pair_equal(way[0][old], way[1][new], labels)

    def _bridge(
        self, old: int, new: int, labels: tuple[Labels, Labels], way: tuple[Neighbours, Neighbours]
    ) -> None:
        """Pair the nearest equal nodes beyond some that were added, removed or replaced."""
        nearest: dict[Hashable, tuple[int, int]] = {}
        for distance, node in _unpaired_near(old, way[0], self._pairs):
            nearest.setdefault(labels[0][node], (distance, node))
        options = [
            (distance + nearest[label][0], nearest[label][1], node)
            for distance, node in (_unpaired_near(new, way[1], self._taken) if nearest else ())
            if (label := labels[1][node]) in nearest
        ]
        if options:
            self._pair(*min(options)[1:])

    def _pair_equal(
        self, olds: Iterable[int], news: Iterable[int], labels: tuple[Labels, Labels]
    ) -> None:
        """In their order, among those with the same label."""
        waiting: dict[Hashable, deque[int]] = {}
        for new in news:
            if new not in self._taken:
                waiting.setdefault(labels[1][new], deque()).append(new)
        for old in olds if waiting else ():
            if old not in self._pairs and (equal := waiting.get(labels[0][old])):
                self._pair(old, equal.popleft())

    def _pair_unique(self, old_labels: Labels, new_labels: Labels) -> None:
        def unique(labels: Labels, paired: Iterable[int]) -> list[int]:
            free = labels.keys() - paired
            counts = Counter(labels[node] for node in free)
            return sorted(node for node in free if counts[labels[node]] == 1)

        olds, news = unique(old_labels, self._pairs), unique(new_labels, self._taken)
        self._pair_equal(olds, news, (old_labels, new_labels))

    def _pair_substitutes(self) -> None:
        """Nodes of different types that stand between the same neighbours."""
        old, new = self._flows
        olds = {
            node: tuple(
                tuple(map(self._pairs.get, side[node])) for side in (old.sources, old.users)
            )
            for node in old.shown
            if node not in self._pairs
        }
        news = {
            node: (tuple(new.sources[node]), tuple(new.users[node]))
            for node in new.shown
            if node not in self._taken
        }
        self._pair_equal([n for n, near in olds.items() if any(near)], news, (olds, news))


def _with_surroundings(side: Side) -> Labels:
    """Labels that also stand for all that lies within a few edges."""
    flow, labels = side.flow, side.labels[0]
    for _ in range(_RADIUS):
        labels = {
            node: hash(
                (
                    label,
                    tuple(labels[source] for source in flow.sources[node]),
                    tuple(sorted(hash(labels[user]) for user in flow.users[node])),
                )
            )
            for node, label in labels.items()
        }
    return labels


def _unpaired_near(
    start: int, neighbours: Neighbours, paired: Mapping[int, int] | set[int]
) -> list[tuple[int, int]]:
    """With their distances, the nearest first."""
    found, seen = [(0, start)], {start}
    for distance, node in found:
        if distance == _FARTHEST or len(found) > _MOST_SEEN:
            break
        fresh = [near for near in neighbours[node] if near not in paired and near not in seen]
        seen.update(fresh)
        found += [(distance + 1, near) for near in fresh]
    return found[1:]
