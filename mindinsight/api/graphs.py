"""Graphs, from Python."""

from __future__ import annotations

import os
from functools import cached_property
from typing import Union

from mindinsight.core.diagnostics import Diagnostic
from mindinsight.core.text import counted
from mindinsight.graph import reports
from mindinsight.graph.analysis import Analysis
from mindinsight.graph.reports import GraphDifference, GraphNode, GraphScope, ReducedPrecision
from mindinsight.graph.sources import opened, path_sources

NodeOrName = Union[GraphNode, str]


class Graph:
    """A model's graph. Where a node is asked for, its name will do."""

    name: str
    format: str
    function: str
    """The function that this is the graph of. Empty for a model's main graph."""
    functions: list[str]
    node_count: int
    edge_count: int
    op_types: dict[str, int]
    parameters: int | None
    flops: int | None
    unestimated: int
    """How many operators `parameters` and `flops` leave out, since their cost is unknown."""
    has_dynamic_shapes: bool
    """Some sizes are not fixed. In `flops` they count as 1."""

    def __init__(self, analysis: Analysis) -> None:
        self._analysis = analysis
        vars(self).update(analysis.summary)

    def __repr__(self) -> str:
        return f"<Graph {self.name!r} of {counted(self.node_count, 'node')}>"

    @property
    def diagnostics(self) -> list[Diagnostic]:
        return self._analysis.diagnostics

    @cached_property
    def nodes(self) -> list[GraphNode]:
        """By their numbers. Inputs, outputs and weights are among them."""
        return self._reports(list(range(len(self._analysis.graph.nodes))))

    def node(self, name: str) -> GraphNode:
        """The first of this name."""
        return reports.node_report(self._analysis, self._analysis.number_of(name))

    def search(self, query: str) -> list[GraphNode]:
        """A text or a pattern, which may follow `name:`, `type:`, `attribute:` or `source:`."""
        return self._reports(self._analysis.index.search(query))

    def upstream(self, node: NodeOrName, hops: int | None = None) -> list[GraphNode]:
        """The operators and inputs that a node's data comes from, the nearest first."""
        return self._reports(self._analysis.traced(self._number(node), True, hops))

    def downstream(self, node: NodeOrName, hops: int | None = None) -> list[GraphNode]:
        """The operators and outputs that a node's data goes into, the nearest first."""
        return self._reports(self._analysis.traced(self._number(node), False, hops))

    def scopes(self, depth: int | None = None) -> list[GraphScope]:
        return reports.scope_reports(self._analysis, depth)

    def reduced_precision(self) -> list[ReducedPrecision]:
        return reports.precision_reports(self._analysis)

    def parallel_operators(self) -> list[reports.ParallelOperator]:
        """Those that a parallel strategy has sharded, or added in order to communicate."""
        return reports.parallel_reports(self._analysis)

    def difference(self, old: Graph) -> GraphDifference:
        """What was added, removed and changed on the way from another graph to this one."""
        return reports.difference_report(old._analysis, self._analysis)

    def _number(self, node: NodeOrName) -> int:
        return self._analysis.number_of(node) if isinstance(node, str) else node.number

    def _reports(self, numbers: list[int]) -> list[GraphNode]:
        return [reports.node_report(self._analysis, number) for number in numbers]


def open_graph(
    path: str | os.PathLike[str],
    name: str | None = None,
    function: str | None = None,
    workspace: str | os.PathLike[str] | None = None,
) -> Graph:
    """The graph of a model file, an event file or a folder, as `mindinsight graph` reads it.

    >>> open_graph("resnet50.onnx").op_types["Conv"]
    53
    """
    return Graph(opened(path_sources(path, workspace), name, function))
