"""The boxes within boxes as which a graph is drawn.

An item is a node, by its number, or else a box, numbered on from there. Boxes for scopes come
first, so their numbers are the same whether or not the bookkeeping is shown.
"""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Hashable
from dataclasses import dataclass
from enum import Enum
from functools import lru_cache

import numpy as np

from mindinsight.graph import stretches
from mindinsight.graph.flow import Flow
from mindinsight.graph.operators import Family, family
from mindinsight.graph.order import topological
from mindinsight.graph.scope_tree import ScopeTree
from mindinsight.graph.stretches import Members
from mindinsight.model.graph import ROOT, Role, TensorType
from mindinsight.model.series import Integers

_CROWDED, _CROWDED_SCOPE = 16, 28


class Form(str, Enum):
    """Why some items share a box."""

    SCOPE = "scope"
    REPEAT = "repeat"
    BLOCK = "block"
    PART = "part"


@dataclass
class Box:
    """A repeat stands for `count` equal items."""

    form: Form
    members: list[int]
    name: str = ""
    type: str = ""
    count: int = 1


class Hierarchy:
    """`labels` has the name and class of the scope that a lone node is drawn in place of."""

    def __init__(self, flow: Flow, scopes: ScopeTree) -> None:
        self.flow, self._scopes, self._nodes = flow, scopes, flow.graph.nodes
        self.root = len(self._nodes)
        self.boxes: dict[int, Box] = {}
        self.labels: dict[int, tuple[str, str]] = {}
        self._next_item = self.root + len(scopes.scopes)
        self._codes: dict[Hashable, int] = {}
        self._signatures = {number: self._signature(number) for number in flow.shown}
        self._sizes: dict[int, int] = {}
        self._build()
        self.parents = {one: item for item, box in self.boxes.items() for one in box.members}
        self._number_leaves()

    def has(self, item: int) -> bool:
        return item in self._starts

    def span(self, item: int) -> tuple[int, int]:
        """The places in `leaves` of the nodes within an item."""
        return self._starts[item], self._starts[item] + self._sizes.get(item, 1)

    def nodes_in(self, item: int) -> Integers:
        return self.leaves[slice(*self.span(item))]

    def path(self, item: int) -> list[int]:
        """The boxes around an item, the outermost first, without the root."""
        path = []
        while (item := self.parents.get(item, self.root)) != self.root:
            path.append(item)
        return path[::-1]

    def _build(self) -> None:
        scopes, homes = self._scopes.scopes, self._scopes.homes
        places = {number: place for place, number in enumerate(self.flow.shown)}
        contents: list[list[int]] = [[] for _ in scopes]
        for number in self.flow.shown:
            contents[homes[number]].append(number)
        links, is_flat = self._links(), len(contents[ROOT]) == len(places)
        stand_ins: dict[int, int] = {}
        for scope in reversed(range(len(scopes))):
            name, kind, parent = scopes[scope]
            item, own = self.root + scope, sorted(contents[scope], key=places.__getitem__)
            if scope != ROOT:
                if not own:
                    continue
                contents[parent].append(item)
                places[item] = places[own[0]]
                if len(own) == 1:
                    stand_ins[item] = self._merged(stand_ins.get(own[0], own[0]), name, kind)
                    continue
            members = _ordered(own, links.get(scope, set()))
            members = members._replace(items=[stand_ins.get(one, one) for one in members.items])
            is_crowded = len(own) > (_CROWDED if is_flat else _CROWDED_SCOPE)
            self._add(Box(Form.SCOPE, [], name, kind), self._arranged(members, is_crowded), item)

    def _links(self) -> dict[int, set[tuple[int, int]]]:
        """Each link, within the innermost scope that holds both its ends."""
        homes, scopes = self._scopes.homes, self._scopes.scopes
        links: dict[int, set[tuple[int, int]]] = {}
        lifts: dict[tuple[int, int], tuple[int, int, int]] = {}

        def below(scope: int, outer: int) -> int:
            while scope != outer and scopes[scope].parent != outer:
                scope = scopes[scope].parent
            return 0 if scope == outer else self.root + scope

        for user, wires in self.flow.wires.items():
            for wire in wires:
                a, b = pair = homes[wire.source], homes[user]
                if pair not in lifts:
                    common = self._scopes.common(a, b)
                    lifts[pair] = common, below(a, common), below(b, common)
                common, first, second = lifts[pair]
                if wire.source != user:
                    links.setdefault(common, set()).add((first or wire.source, second or user))
        return links

    def _merged(self, item: int, name: str, kind: str) -> int:
        """A scope around one item is not drawn. The item takes its name."""
        box = self.boxes.get(item)
        inner, own = (box.name, box.type) if box else self.labels.get(item, ("", ""))
        name = f"{name}/{inner}" if inner else name
        if box:
            box.name = name
        else:
            self.labels[item] = name, own or kind
        return item

    def _arranged(self, members: Members, is_crowded: bool, is_block: bool = False) -> Members:
        def block(inner: Members) -> int:
            return self._add(Box(Form.BLOCK, []), self._arranged(inner, True, is_block=True))

        def repeat(inner: Members) -> int:
            return self._add(Box(Form.REPEAT, [], count=len(inner.items)), self._in_parts(inner))

        def signatures() -> list[int]:
            return [self._signatures[item] for item in members.items]

        if is_crowded and not is_block:
            members = members.folded(stretches.blocks(members, self._is_finish), block)
        if len(members.items) > _CROWDED:
            turns = 2 if is_crowded else stretches.MANY
            members = members.folded(stretches.periods(members, signatures(), turns), block)
        sizes = [self._sizes.get(item, 1) for item in members.items]
        members = members.folded(list(stretches.repeats(members, signatures(), sizes)), repeat)
        return self._in_parts(members)

    def _in_parts(self, members: Members) -> Members:
        while len(members.items) > stretches.MOST_MEMBERS:
            spans = stretches.parts(members)
            members = members.folded(spans, lambda inner: self._add(Box(Form.PART, []), inner))
        return members

    def _is_finish(self, item: int) -> bool:
        finishes = (Family.ACTIVATION, Family.NORMALIZATION)
        return item < self.root and family(self._nodes[item].type) in finishes

    def _add(self, box: Box, members: Members, item: int | None = None) -> int:
        if item is None:
            item, self._next_item = self._next_item, self._next_item + 1
        box.members, self.boxes[item] = members.items, box
        inside = tuple(self._signatures[one] for one in members.items)
        self._signatures[item] = self._code((box.form, box.type, inside, tuple(members.links)))
        self._sizes[item] = sum(self._sizes.get(one, 1) for one in members.items)
        return item

    def _signature(self, number: int) -> int:
        """Equal for nodes of one type, with results and weights of the same shapes."""
        node = self._nodes[number]
        if node.role is not Role.OPERATOR:
            return self._code((node.role, node.outputs, re.sub(r"\d", "", node.name)))
        weights = tuple(self._nodes[one].outputs for one in self.flow.weights(number))
        return self._code((node.type, tuple(map(_unnamed, node.outputs)), weights))

    def _code(self, key: Hashable) -> int:
        return self._codes.setdefault(key, len(self._codes))

    def _number_leaves(self) -> None:
        self._starts: dict[int, int] = {}
        leaves, waiting = list[int](), [self.root]
        while waiting:
            item = waiting.pop()
            self._starts[item] = len(leaves)
            if item < self.root:
                leaves.append(item)
            else:
                waiting += reversed(self.boxes[item].members)
        self.leaves = np.array(leaves, np.int64)

    def common_types(self, item: int) -> list[tuple[str, int]]:
        """The types of the nodes within an item, the commonest first."""
        return Counter(self._nodes[n].type for n in self.nodes_in(item).tolist()).most_common()


@lru_cache(maxsize=1024)
def _unnamed(kind: TensorType) -> TensorType:
    """Exporters make up a new name for the same size in each layer."""
    sizes = (size if isinstance(size, int) else None for size in kind.shape or ())
    return kind if kind.shape is None else TensorType(kind.dtype, tuple(sizes))


def _ordered(items: list[int], links: set[tuple[int, int]]) -> Members:
    places = {item: place for place, item in enumerate(items)}
    sources: list[list[int]] = [[] for _ in items]
    for source, user in links:
        sources[places[user]].append(places[source])
    items = [items[place] for place in topological([sorted(own) for own in sources])]
    places = {item: place for place, item in enumerate(items)}
    return Members(items, sorted((places[source], places[user]) for source, user in links))
