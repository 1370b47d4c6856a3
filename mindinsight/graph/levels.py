"""What is drawn inside each open box: its members, the edges between them, and its ports.

Data enters and leaves a box through ports. An edge's end is a member's item, or a port's number.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from mindinsight.graph.hierarchy import Hierarchy
from mindinsight.graph.overlays import Overlay
from mindinsight.model.graph import TensorType
from mindinsight.model.series import Integers

PORT = -1
"""In place of an item: the box's own border."""
_MOST_PORTS = 8
_FEW, _MOST_AT_FIRST, _DEEPEST = 5, 32, 5
_DOMINANT, _ALL = 0.7, 0.99


class Edge(NamedTuple):
    """`exit` and `entry` are the ports at its ends, where those are open boxes or the border."""

    source: int
    target: int
    exit: int | None
    entry: int | None
    label: str
    is_control: bool


@dataclass
class Level:
    box: int
    members: list[int]
    entries: int = 0
    exits: int = 0
    edges: list[Edge] = field(default_factory=list)


@dataclass
class _Inside:
    """`wires` are those that cross between members. The ports are by the node that is carried."""

    wires: list[tuple[int, int, int]]
    entries: dict[int, int]
    exits: dict[int, int]


class Levels:
    def __init__(self, hierarchy: Hierarchy) -> None:
        self._hierarchy = hierarchy
        flow = hierarchy.flow
        self._wires = [wire for wires in flow.wires.values() for wire in wires]
        places = np.zeros(len(flow.graph.nodes), np.int64)
        places[hierarchy.leaves] = np.arange(len(hierarchy.leaves))
        self._sources = places[[wire.source for wire in self._wires]]
        self._targets = places[[user for user, wires in flow.wires.items() for _ in wires]]
        self._insides: dict[int, _Inside] = {}

    def first_open(self, parameters: Overlay) -> list[int]:
        """Boxes are opened while there is little to see, or one of them holds nearly all."""
        hierarchy, boxes = self._hierarchy, self._hierarchy.boxes

        def share(item: int) -> float:
            """A training's graph is mostly gradients, but its weights are all in the network."""
            weights, total = (parameters.of(hierarchy, one) for one in (item, hierarchy.root))
            has_all = bool(weights and total and weights > _ALL * total)
            return has_all + len(hierarchy.nodes_in(item)) / len(hierarchy.leaves)

        opened, seen = list[int](), list(boxes[hierarchy.root].members)
        while len(opened) < _DEEPEST and (closed := [item for item in seen if item in boxes]):
            item = max(closed, key=share)
            box = boxes[item]
            is_wanted = box.count == 1 and (len(seen) <= _FEW or share(item) > _DOMINANT)
            if len(seen) > 1 and not (is_wanted and len(seen) + len(box.members) <= _MOST_AT_FIRST):
                break
            opened.append(item)
            seen = [one for one in seen if one != item] + box.members
        return opened

    def open(self, wanted: Collection[int]) -> Iterator[Level]:
        """The root's level, and then those of the wanted boxes that can be seen."""
        boxes = self._hierarchy.boxes
        wanted = boxes.keys() & set(wanted)
        waiting = [self._hierarchy.root]
        for box in waiting:
            waiting += [item for item in boxes[box].members if item in wanted]
            yield self._level(box, wanted)

    def _level(self, box: int, opened: Collection[int]) -> Level:
        inside = self._inside(box)
        bundles: dict[tuple[int, int, int | None, int | None], list[int]] = {}
        for source, target, index in inside.wires:
            node = self._wires[index].source
            exits = self._inside(source).exits if source in opened else {}
            entries = self._inside(target).entries if target in opened else {}
            exit_port = (inside.entries if source == PORT else exits).get(node)
            entry_port = (inside.exits if target == PORT else entries).get(node)
            bundles.setdefault((source, target, exit_port, entry_port), []).append(index)
        edges = []
        for ends, indices in bundles.items():
            wires = {self._wires[index] for index in indices}
            label = edge_label(next(iter(wires)).type) if len(wires) == 1 else ""
            edges.append(Edge(*ends, label, all(wire.is_control for wire in wires)))
        counts = (len(set(ports.values())) for ports in (inside.entries, inside.exits))
        return Level(box, self._hierarchy.boxes[box].members, next(counts), next(counts), edges)

    def _inside(self, box: int) -> _Inside:
        if box not in self._insides:
            self._insides[box] = self._look_into(box)
        return self._insides[box]

    def _look_into(self, box: int) -> _Inside:
        hierarchy = self._hierarchy
        members = hierarchy.boxes[box].members
        bounds = [hierarchy.span(item)[0] for item in members] + [hierarchy.span(box)[1]]

        def is_inside(places: Integers) -> Integers:
            return np.asarray((places >= bounds[0]) & (places < bounds[-1]))

        chosen = np.flatnonzero(is_inside(self._sources) | is_inside(self._targets))
        ends = np.array([PORT, *members, PORT])
        sources, targets = (
            ends[np.searchsorted(bounds, places[chosen], "right")]
            for places in (self._sources, self._targets)
        )
        is_loop = (self._sources[chosen] == self._targets[chosen]) & (sources < hierarchy.root)
        crosses = (sources != targets) | is_loop
        wires = list(zip(*(column[crosses].tolist() for column in (sources, targets, chosen))))
        takers: dict[int, set[int]] = {}
        givers: dict[int, set[int]] = {}
        for source, target, index in wires:
            if source == PORT:
                takers.setdefault(self._wires[index].source, set()).add(target)
            elif target == PORT:
                givers[self._wires[index].source] = {source}
        return _Inside(wires, _ports(takers), _ports(givers))


def edge_label(kind: TensorType) -> str:
    return "×".join("?" if size is None else str(size) for size in kind.shape or ())


def _ports(members: dict[int, set[int]]) -> dict[int, int]:
    """Values that touch the same members share a port."""
    numbers: dict[frozenset[int], int] = {}
    return {
        node: numbers.setdefault(frozenset(own), len(numbers)) % _MOST_PORTS
        for node, own in members.items()
    }
