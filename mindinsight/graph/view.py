"""The part of a graph that is open in the page, with a label, a value and marks for each item."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np

from mindinsight.core.errors import NotFoundError
from mindinsight.graph.analysis import Analysis
from mindinsight.graph.hierarchy import Box, Form
from mindinsight.graph.levels import Edge, Level, edge_label
from mindinsight.graph.operators import Family, family
from mindinsight.graph.overlays import Overlay
from mindinsight.graph.parallel import sharding, sharding_text
from mindinsight.graph.search import reached
from mindinsight.model.graph import Role

MOST_NEIGHBOURS = 100
_NAMED_TYPES = 3
_LONGEST_LABEL = 120


class View:
    def __init__(
        self, analysis: Analysis, has_bookkeeping: bool, overlay: Overlay | None = None
    ) -> None:
        self._nodes = analysis.graph.nodes
        self.flow, self.hierarchy, self.levels = analysis.drawing(has_bookkeeping)
        self._overlay = overlay
        self._marks: dict[str, Any] = {}

    def mark(self, marks: Mapping[str, Iterable[int]]) -> None:
        """Point out some nodes, for a reason. One that is not drawn counts where it is found."""
        for reason, numbers in marks.items():
            hosts = [host for n in numbers if (host := self.flow.hosts[n]) is not None]
            self._marks[reason] = np.bincount(hosts, minlength=len(self._nodes))

    def place_of(self, item: int) -> int | None:
        """The item itself, or where a node that is not drawn is found."""
        if 0 <= item < len(self._nodes):
            return self.flow.hosts[item]
        return item if self.hierarchy.has(item) and item != self.hierarchy.root else None

    def traced(self, item: int, is_upstream: bool) -> list[int]:
        """All that an item's data comes from, or goes into."""
        place = self.place_of(item)
        starts = [] if place is None else self.hierarchy.nodes_in(place).tolist()
        return self.flow.traced(starts, is_upstream)

    def neighbourhood(self, item: int, hops: int) -> tuple[Level, int]:
        """A node with those near it, without scopes, and how many more there would be."""
        if (centre := self.place_of(item)) is None or centre >= len(self._nodes):
            raise NotFoundError("Only a node that is drawn has a neighbourhood.")
        near = reached([centre], [self.flow.sources, self.flow.users], hops)
        members = sorted([centre, *near[:MOST_NEIGHBOURS]])
        edges = {
            (wire.source, user): Edge(
                wire.source, user, None, None, edge_label(wire.type), wire.is_control
            )
            for user in members
            for wire in self.flow.wires[user]
            if wire.source in members
        }
        level = Level(self.hierarchy.root, members, edges=list(edges.values()))
        return level, len(near[MOST_NEIGHBOURS:])

    def described(self, level: Level) -> dict[str, Any]:
        return {
            **vars(level),
            "members": list(map(self.item, level.members)),
            "edges": [edge._asdict() for edge in level.edges],
        }

    def item(self, item: int) -> dict[str, Any]:
        inside, box = self.hierarchy.nodes_in(item), self.hierarchy.boxes.get(item)
        counts = {reason: int(marks[inside].sum()) for reason, marks in self._marks.items()}
        return {
            "id": item,
            **self.label(item),
            "size": len(inside),
            "count": box.count if box else 1,
            "value": self._overlay and self._overlay.of(self.hierarchy, item),
            "marks": {reason: count for reason, count in counts.items() if count},
        }

    def label(self, item: int) -> dict[str, str]:
        """`form` is a node's role or a box's form. `weights` is the shape of a node's largest.

        An operator of a parallel graph has its sharding there.
        """
        box = self.hierarchy.boxes.get(item)
        label = self._box_label(item, box) if box else self._node_label(item)
        return {
            key: text if len(text) <= _LONGEST_LABEL else f"…{text[-_LONGEST_LABEL:]}"
            for key, text in {"family": Family.OTHER.value, "weights": "", **label}.items()
        }

    def _node_label(self, number: int) -> dict[str, str]:
        node = self._nodes[number]
        name, kind = self.hierarchy.labels.get(number, ("", ""))
        is_operator = node.role is Role.OPERATOR
        weights = [self._nodes[one].output() for one in self.flow.weights(number)]
        largest = max(weights, key=lambda weight: weight.size or 0, default=None)
        return {
            "form": node.role.value,
            "name": (name or node.name.rpartition("/")[2]) if is_operator else node.name,
            "type": (kind or node.type) if is_operator else str(node.output()).removeprefix("?"),
            "family": family(node.type).value,
            "weights": sharding_text(sharding(node)) or (edge_label(largest) if largest else ""),
        }

    def _box_label(self, item: int, box: Box) -> dict[str, str]:
        if box.form is Form.SCOPE:
            own = {"name": box.name, "type": box.type, "family": family(box.type).value}
        elif box.form is Form.BLOCK:
            kinds = [kind for kind, _ in self.hierarchy.common_types(item)]
            own = {"name": self._main_scope(box), "type": ", ".join(kinds[:_NAMED_TYPES])}
        else:
            first, last = (self._end(item, place) for place in (0, -1))
            names = [label["name"] for label in (first, last)]
            own = {**(first if box.form is Form.REPEAT else {"type": ""}), "weights": ""}
            own["name"] = " … ".join(names) if all(names) else ""
        return {**own, "form": box.form.value}

    def _main_scope(self, block: Box) -> str:
        """The name of the one scope that a block holds, if it holds just one."""
        boxes = self.hierarchy.boxes
        names = [boxes[one].name for one in block.members if one in boxes and boxes[one].name]
        return names[0] if len(names) == 1 else ""

    def _end(self, item: int, place: int) -> dict[str, str]:
        """The label of a row's first or last item. In a part, that is one with a name."""
        boxes = self.hierarchy.boxes
        passed = (
            (Form.PART,)
            if boxes[item].form is Form.REPEAT
            else (Form.PART, Form.REPEAT, Form.BLOCK)
        )
        item = boxes[item].members[place]
        while item in boxes and boxes[item].form in passed:
            item = boxes[item].members[place]
        return self.label(item)
