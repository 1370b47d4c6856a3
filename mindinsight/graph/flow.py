"""Which nodes are drawn, and how data flows between those.

Weights and constants are tucked into their users, together with what only prepares them.
Bookkeeping can be hidden, and the data then flows past it.
"""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import NamedTuple

from mindinsight.graph.operators import Family, family, stem
from mindinsight.graph.search import reached
from mindinsight.model.graph import CONTROL, STORED, UNKNOWN, Graph, Input, Node, Role, TensorType

_ADAPTERS = re.compile(
    "reshape|transpose|t|transdata|dequantizelinear|(un)?squeeze|split|chunk|slice|concat"
)
_SHAPE_ARITHMETIC = {"add", "sub", "mul", "div", "floordiv", "floordivide", "mod", "equal", "where"}
_PASSES_FIRST = {"load", "depend", "tuplegetitem", "listgetitem"}
_PASSES_NONE = {"updatestate", "controldepend", "noop", "size"}
_MOST_CARRIED = 256


class Wire(NamedTuple):
    """What a drawn node takes from the drawn node `source`."""

    source: int
    type: TensorType
    is_control: bool = False


class _Yield(NamedTuple):
    """What a user of a node gets: drawn nodes, and nodes to tuck in."""

    sources: tuple[int, ...] = ()
    tucked: tuple[int, ...] = ()


class Flow:
    """`shown` is in the order of computation. `hosts` has, for each node, where to look for it."""

    def __init__(self, graph: Graph, order: Sequence[int], has_bookkeeping: bool) -> None:
        self.graph, self._has_bookkeeping = graph, has_bookkeeping
        self._yields: dict[int, _Yield] = {}
        self._is_done = [False] * len(graph.nodes)
        used = {source.node for node in graph.nodes for source in node.inputs}
        for number in order:
            node = graph.nodes[number]
            if number in used or node.role is Role.OPERATOR or not node.is_counted:
                self._classify(number, node, number in used)
            self._is_done[number] = True
        if len(self._yields) == len(graph.nodes):
            self._yields.clear()  # There would be no picture.
        self.shown = [number for number in order if number not in self._yields]
        self.wires: dict[int, list[Wire]] = {}
        self.tucked: dict[int, list[int]] = {}
        for number in self.shown:
            self._connect(number)
        self.hosts = self._hosts(order)

    @cached_property
    def sources(self) -> dict[int, list[int]]:
        """The drawn nodes whose data each one takes, in the order of its operands."""
        return {
            number: list(dict.fromkeys(wire.source for wire in wires if not wire.is_control))
            for number, wires in self.wires.items()
        }

    @cached_property
    def users(self) -> dict[int, list[int]]:
        users: dict[int, list[int]] = {number: [] for number in self.shown}
        for number, sources in self.sources.items():
            for source in sources:
                users[source].append(number)
        return users

    def traced(
        self, starts: Iterable[int], is_upstream: bool, hops: int | None = None
    ) -> list[int]:
        """The drawn nodes that the data of some comes from, or goes into."""
        return reached(starts, [self.sources if is_upstream else self.users], hops)

    def weights(self, number: int) -> list[int]:
        nodes = self.graph.nodes
        return [one for one in self.tucked.get(number, ()) if nodes[one].role is Role.PARAMETER]

    def _classify(self, number: int, node: Node, is_used: bool) -> None:
        if node.role in STORED:
            self._yields[number] = _Yield(tucked=(number,))
            return
        sort = family(node.type)
        if node.role is not Role.OPERATOR or not (
            sort is Family.BOOKKEEPING or all(s.node in self._yields for s in node.inputs)
        ):
            return
        passed = self._passed(node) if sort is Family.BOOKKEEPING else _data(node)
        if not all(self._is_done[source.node] for source in passed):
            return  # It closes a cycle.
        parts = [self._yields.get(source.node) or _Yield((source.node,)) for source in passed]
        sources = tuple(dict.fromkeys(one for part in parts for one in part.sources))
        tucked = tuple(dict.fromkeys(one for part in parts for one in part.tucked))
        if len(sources) + len(tucked) > _MOST_CARRIED:
            return
        if sort is Family.BOOKKEEPING:
            if not self._has_bookkeeping:
                self._yields[number] = _Yield(sources, tucked)
        elif is_used and passed and not sources and self._only_prepares(node, tucked):
            self._yields[number] = _Yield(tucked=(*tucked, number))

    def _passed(self, node: Node) -> list[Input]:
        """The operands whose data a bookkeeping node hands on."""
        name, data = stem(node.type), _data(node)
        if name in _PASSES_NONE or "shape" in name:
            return []
        if name.endswith("getitem") and len(data) == 2:
            packed, index = self.graph.nodes[data[0].node], self.graph.nodes[data[1].node].value
            is_made = stem(packed.type) in ("maketuple", "makelist")
            if is_made and type(index) is int and 0 <= index < len(packed.inputs):
                return [packed.inputs[index]]
        return data[:1] if name in _PASSES_FIRST else data

    def _only_prepares(self, node: Node, tucked: Sequence[int]) -> bool:
        name, sort = stem(node.type), family(node.type)
        if _ADAPTERS.fullmatch(name) or sort is Family.CAST:
            return True
        has_weight = any(self.graph.nodes[one].role is Role.PARAMETER for one in tucked)
        return not has_weight and (sort is Family.MOVEMENT or name in _SHAPE_ARITHMETIC)

    def _connect(self, number: int) -> None:
        wires, tucked = [], list[int]()
        for source in self.graph.nodes[number].inputs:
            passed, is_control = self._yields.get(source.node), source.slot == CONTROL
            if is_control and not self._has_bookkeeping:
                continue
            if passed is None:
                wires.append(Wire(source.node, self.graph.type_of(source), is_control))
                continue
            kind = self.graph.type_of(source) if len(passed.sources) == 1 else UNKNOWN
            wires += [Wire(one, kind, is_control) for one in passed.sources]
            tucked += () if is_control else passed.tucked
        self.wires[number] = wires
        if tucked:
            self.tucked[number] = list(dict.fromkeys(tucked))

    def _hosts(self, order: Sequence[int]) -> list[int | None]:
        """A node that is not drawn is with its first user, or else with a source."""
        nodes = self.graph.nodes
        hosts: list[int | None] = [None if n in self._yields else n for n in range(len(nodes))]
        for number in sorted(self.tucked, key=lambda n: family(nodes[n].type) is Family.STATE):
            for one in self.tucked[number]:
                hosts[one] = number if hosts[one] is None else hosts[one]
        homeless = {number for number in self._yields if hosts[number] is None}
        for number in reversed(order) if homeless else ():
            for source in nodes[number].inputs:
                if source.node in homeless and hosts[number] is not None:
                    hosts[source.node] = hosts[number]
        for number in order if homeless else ():
            if hosts[number] is None:
                known = (hosts[source.node] for source in nodes[number].inputs)
                hosts[number] = next((host for host in known if host is not None), None)
        return hosts


def _data(node: Node) -> list[Input]:
    return [source for source in node.inputs if source.slot != CONTROL]
