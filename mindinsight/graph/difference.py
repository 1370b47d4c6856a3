"""What was added, removed and changed between two graphs."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from mindinsight.formats.graphs.anf import INSTANCE
from mindinsight.graph.flow import Flow
from mindinsight.graph.matching import Side, matched
from mindinsight.graph.operators import stem
from mindinsight.model.graph import Input, Node, Role

# These name a node or its place. They do not change what it computes.
_NAMING = (INSTANCE, "shared_name", "f")
_COMMUTATIVE = ("add", "addn", "sum", "mul", "maximum", "minimum", "equal", "and", "or")


class Change(NamedTuple):
    """`what` is `type`, `output`, `weights`, `constants`, `inputs`, `slots`, or an attribute."""

    what: str
    old: Any
    new: Any


class Changed(NamedTuple):
    old: int
    new: int
    changes: list[Change]


@dataclass(frozen=True)
class Difference:
    """Of the drawn nodes, by their numbers. Weights and constants count as part of their users."""

    added: list[int]
    removed: list[int]
    changed: list[Changed]
    unchanged: int


def difference(old: Flow, new: Flow) -> Difference:
    facts = [{number: _facts(flow, number) for number in flow.shown} for flow in (old, new)]
    pairs = matched(_side(old, facts[0]), _side(new, facts[1]))
    taken, changed = set(pairs.values()), []
    for before in filter(pairs.__contains__, old.shown):
        after = pairs[before]
        changes = list(_changes(facts[0][before], facts[1][after]))
        mapped, sources = [pairs.get(source) for source in old.sources[before]], new.sources[after]
        arranged = set if stem(facts[1][after]["type"]) in _COMMUTATIVE else list
        # Where a source is new or gone, that is the news. Otherwise it was wired differently.
        if (
            None not in mapped
            and taken.issuperset(sources)
            and arranged(mapped) != arranged(sources)
        ):
            changes.append(Change("inputs", _source_names(old, before), _source_names(new, after)))
        if changes:
            changed.append(Changed(before, after, changes))
    return Difference(
        [number for number in new.shown if number not in taken],
        [number for number in old.shown if number not in pairs],
        changed,
        len(pairs) - len(changed),
    )


def _facts(flow: Flow, number: int) -> dict[str, Any]:
    nodes = flow.graph.nodes
    node, tucked = nodes[number], [nodes[one] for one in flow.tucked.get(number, ())]
    own = node.attributes.items()
    return {
        **{name: value for name, value in own if name not in _NAMING and not name.startswith("_")},
        "type": node.type,
        "output": ", ".join(map(str, node.outputs)),
        "weights": ", ".join(str(one.output()) for one in tucked if one.role is Role.PARAMETER),
        "slots": [slot for one in node.inputs if (slot := _slot(nodes, one))],
        "constants": [
            str(one.output()) if one.value is None else one.value
            for one in tucked
            if one.role is Role.CONSTANT
        ],
    }


def _slot(nodes: list[Node], source: Input) -> Any:
    """Which of a node's outputs is taken, if not the first. MindSpore has a node for that."""
    taker = nodes[source.node]
    if stem(taker.type) == "tuplegetitem" and len(taker.inputs) == 2:
        return nodes[taker.inputs[1].node].value
    return max(source.slot, 0)


def _side(flow: Flow, facts: dict[int, dict[str, Any]]) -> Side:
    exact = {number: hash(repr(sorted(own.items()))) for number, own in facts.items()}
    weighted = {number: (own["type"], own["weights"]) for number, own in facts.items()}
    return Side(flow, [exact, weighted, {n: stem(own["type"]) for n, own in facts.items()}])


def _changes(old: dict[str, Any], new: dict[str, Any]) -> Iterator[Change]:
    for what in dict.fromkeys(["type", *old, *new]):
        if repr(old.get(what)) != repr(new.get(what)):  # So that NaN equals itself.
            yield Change(what, old.get(what), new.get(what))


def _source_names(flow: Flow, number: int) -> list[str]:
    return [flow.graph.nodes[source].name for source in flow.sources[number]]
