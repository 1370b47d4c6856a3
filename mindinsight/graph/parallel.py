"""What a parallel compiler did to a graph: the operators that it sharded or added."""

from __future__ import annotations

import re
from collections.abc import Sequence

from mindinsight.formats.graphs.anf import INSTANCE
from mindinsight.formats.graphs.strategy import STAGE
from mindinsight.model.graph import Graph, Input, Node

_STRATEGIES = ("gen_strategy", "in_strategy", "strategy")
_COMMUNICATION = re.compile(
    r"_?(AllReduce|AllGather|ReduceScatter|All[tT]oAll\w*|Broadcast|Send|Receive|"
    r"NeighborExchange\w*|Mirror\w*)"
)


def sharding(node: Node) -> list[list[int]]:
    """For each input, into how many parts each of its dimensions is cut."""
    given = next((node.attributes[name] for name in _STRATEGIES if name in node.attributes), None)
    is_plain = isinstance(given, list) and all(
        isinstance(own, list) and all(type(cut) is int for cut in own) for own in given
    )
    return given if is_plain and given else []


def sharding_text(shards: Sequence[Sequence[int]]) -> str:
    """`(2, 1) (1, 4)`"""
    return " ".join(f"({', '.join(map(str, cuts))})" for cuts in shards)


def parallel_parts(graph: Graph) -> dict[str, list[int]]:
    """The `sharded` operators, those for a `redistribution` between two shardings, and other
    `communication`. All are empty in a graph that has no strategy.
    """
    parts: dict[str, list[int]] = {"sharded": [], "redistribution": [], "communication": []}
    for number, node in enumerate(graph.nodes if any(map(sharding, graph.nodes)) else ()):
        if "redistribution" in str(node.attributes.get(INSTANCE, "")).lower():
            parts["redistribution"].append(number)
        elif _COMMUNICATION.fullmatch(node.type):
            parts["communication"].append(number)
        elif any(cut > 1 for cuts in sharding(node) for cut in cuts):
            parts["sharded"].append(number)
    return parts


def stage_of(node: Node) -> int | None:
    return stage if type(stage := node.attributes.get(STAGE)) is int else None


def connect_stages(graph: Graph) -> Graph:
    """Each Receive gets as its input the Send with its tag of the nearest other stage."""
    sends = [(number, node) for number, node in enumerate(graph.nodes) if node.type == "Send"]
    for node in (node for node in graph.nodes if node.type == "Receive"):
        own, is_backward = node.attributes, node.name.startswith("Gradients")
        fitting = [
            (abs(other[STAGE] - own[STAGE]), number)
            for number, send in sends
            if (other := send.attributes).get("sr_tag") == own.get("sr_tag")
            and (other[STAGE] > own[STAGE] if is_backward else other[STAGE] < own[STAGE])
        ]
        node.inputs += [Input(min(fitting)[1])] if fitting else []
    return graph
