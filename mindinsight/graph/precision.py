"""Operators that compute in a narrower float than their inputs had."""

from __future__ import annotations

from collections.abc import Iterator
from typing import NamedTuple

from mindinsight.graph.costs import bits_of
from mindinsight.graph.operators import Family, family
from mindinsight.graph.search import reached
from mindinsight.model.graph import CONTROL, Graph, Input, Role

_PASSING = (Family.CAST, Family.MOVEMENT, Family.BOOKKEEPING)
_FARTHEST = 8


class Reduction(NamedTuple):
    """`casts` are those on the way to the node, and those that widen its result again."""

    node: int
    given: str
    computed: str
    casts: tuple[int, ...]


def reductions(graph: Graph) -> list[Reduction]:
    """An input counts as it was before any cast. MindSpore on Ascend also marks such operators."""
    floats = {kind.dtype for node in graph.nodes for kind in node.outputs if kind.is_float}
    widest = max(map(bits_of, floats), default=0)
    users: dict[int, list[int]] = {}
    for number, node in enumerate(graph.nodes):
        if family(node.type) in _PASSING and node.inputs:
            users.setdefault(node.inputs[0].node, []).append(number)
    found = []
    for number, node in enumerate(graph.nodes):
        own = node.output()
        is_marked = "reduce" in str(node.attributes.get("precision_flag", ""))
        may_be = own.is_float and bits_of(own.dtype) < widest and family(node.type) not in _PASSING
        if node.role is not Role.OPERATOR or not (may_be or is_marked):
            continue
        before = [
            one for source in node.inputs if source.slot != CONTROL for one in _way(graph, source)
        ]
        types = [kind.dtype for kind in map(graph.type_of, before) if kind.is_float]
        given = max(types, key=bits_of, default="")
        if is_marked or bits_of(given) > bits_of(own.dtype):
            near = [*(source.node for source in before), *reached([number], [users], _FARTHEST)]
            casts = (one for one in near if family(graph.nodes[one].type) is Family.CAST)
            found.append(Reduction(number, given, own.dtype, tuple(dict.fromkeys(casts))))
    return found


def _way(graph: Graph, source: Input) -> Iterator[Input]:
    """A value, and what it was before each step that only converted or moved it."""
    for _ in range(_FARTHEST):
        yield source
        node = graph.nodes[source.node]
        if family(node.type) not in _PASSING or not node.inputs:
            return
        source = node.inputs[0]
