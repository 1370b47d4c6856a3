"""What page, command line and Python say about a graph's nodes and scopes."""

from __future__ import annotations

import math
from copy import deepcopy
from dataclasses import dataclass
from typing import Any

from mindinsight.graph.analysis import Analysis
from mindinsight.graph.parallel import sharding, stage_of
from mindinsight.model.graph import ROOT, Role, Shape


@dataclass(frozen=True)
class GraphNode:
    """`inputs` are numbers of nodes. `shapes` and `dtypes` have an item for each output.

    `role` is `operator`, `input`, `output`, `parameter`, `constant` or `missing`. What the file
    does not tell is None, or for a type empty.
    """

    number: int
    name: str
    type: str
    role: str
    scope: str
    inputs: tuple[int, ...]
    shapes: tuple[Shape | None, ...]
    dtypes: tuple[str, ...]
    attributes: dict[str, Any]
    source: tuple[str, ...]
    parameters: int | None
    flops: int | None


@dataclass(frozen=True)
class ParallelOperator:
    """`part` is `sharded`, `redistribution` or `communication`.

    `sharding` has, for each input, into how many parts each of its dimensions is cut.
    """

    node: GraphNode
    part: str
    sharding: tuple[tuple[int, ...], ...]
    stage: int | None


@dataclass(frozen=True)
class GraphScope:
    """The figures cover all within it. `depth` is 1 for the outermost."""

    name: str
    type: str
    depth: int
    node_count: int
    parameters: int | None
    flops: int | None


@dataclass(frozen=True)
class ReducedPrecision:
    """An operator that was `given` a wider float than it `computed` in, and the casts around it."""

    node: GraphNode
    given: str
    computed: str
    casts: tuple[GraphNode, ...]


@dataclass(frozen=True)
class ChangedNode:
    """`changes` has the old and the new value of each thing that differs."""

    old: GraphNode
    new: GraphNode
    changes: dict[str, tuple[Any, Any]]


@dataclass(frozen=True)
class GraphDifference:
    """`removed` are nodes of the old graph, and `added` of the new."""

    added: tuple[GraphNode, ...]
    removed: tuple[GraphNode, ...]
    changed: tuple[ChangedNode, ...]
    unchanged: int


def node_report(analysis: Analysis, number: int) -> GraphNode:
    node = analysis.graph.nodes[number]
    value = {} if node.value is None or "value" in node.attributes else {"value": node.value}
    costs = (overlay.values[number] for overlay in (analysis.parameters, analysis.flops))
    parameters, flops = (int(cost) if math.isfinite(cost) else None for cost in costs)
    return GraphNode(
        number,
        node.name,
        node.type,
        node.role.value,
        analysis.scopes.path(analysis.scopes.homes[number]),
        tuple(source.node for source in node.inputs),
        tuple(kind.shape for kind in node.outputs),
        tuple(kind.dtype for kind in node.outputs),
        deepcopy({**node.attributes, **(value if node.role is Role.CONSTANT else {})}),
        node.source,
        parameters,
        flops,
    )


def scope_reports(analysis: Analysis, depth: int | None = None) -> list[GraphScope]:
    """Each scope comes before those within it, in the order of computation."""
    tidy, hosts = analysis.scopes, analysis.flow.hosts
    members: dict[int, list[int]] = {}
    for number in (*analysis.flow.shown, *(n for n, host in enumerate(hosts) if host != n)):
        host = hosts[number]
        scope = tidy.homes[number if host is None else host]
        while scope != ROOT:
            if depth is None or tidy.depths[scope] <= depth:
                members.setdefault(scope, []).append(number)
            scope = tidy.scopes[scope].parent
    children: dict[int, list[int]] = {}
    for scope in members:
        children.setdefault(tidy.scopes[scope].parent, []).append(scope)
    reports, waiting = [], children.get(ROOT, [])[::-1]
    while waiting:
        scope = waiting.pop()
        own = members[scope]
        waiting += children.get(scope, [])[::-1]
        costs, count = analysis.costs_of(own), sum(analysis.graph.nodes[n].is_counted for n in own)
        place = tidy.path(scope), tidy.scopes[scope].type, tidy.depths[scope]
        reports.append(GraphScope(*place, count, costs["parameters"], costs["flops"]))
    return reports


def precision_reports(analysis: Analysis, limit: int | None = None) -> list[ReducedPrecision]:
    return [
        ReducedPrecision(
            node_report(analysis, node),
            given,
            computed,
            tuple(node_report(analysis, cast) for cast in casts),
        )
        for node, given, computed, casts in analysis.reductions[:limit]
    ]


def parallel_reports(analysis: Analysis) -> list[ParallelOperator]:
    parts = sorted((n, part) for part, numbers in analysis.parallel_parts.items() for n in numbers)
    nodes = analysis.graph.nodes
    return [
        ParallelOperator(
            node_report(analysis, number),
            part,
            tuple(map(tuple, sharding(nodes[number]))),
            stage_of(nodes[number]),
        )
        for number, part in parts
    ]


def difference_report(old: Analysis, new: Analysis, limit: int | None = None) -> GraphDifference:
    found = new.difference(old)
    return GraphDifference(
        tuple(node_report(new, number) for number in found.added[:limit]),
        tuple(node_report(old, number) for number in found.removed[:limit]),
        tuple(
            ChangedNode(
                node_report(old, before),
                node_report(new, after),
                {change.what: (change.old, change.new) for change in changes},
            )
            for before, after, changes in found.changed[:limit]
        ),
        found.unchanged,
    )
