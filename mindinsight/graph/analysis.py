"""One graph with all that is worked out from it, each part when first asked for."""

from __future__ import annotations

import threading
from collections import Counter
from collections.abc import Callable, Hashable, Sequence
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np

from mindinsight.core.diagnostics import Diagnostic
from mindinsight.core.errors import NotFoundError
from mindinsight.core.garbage import collector_paused
from mindinsight.core.text import suggestion
from mindinsight.graph import costs
from mindinsight.graph.difference import Difference, difference
from mindinsight.graph.flow import Flow
from mindinsight.graph.hierarchy import Hierarchy
from mindinsight.graph.levels import Levels
from mindinsight.graph.order import topological
from mindinsight.graph.overlays import ATTRIBUTE, Overlay, attribute_overlay, numeric_attributes
from mindinsight.graph.parallel import parallel_parts
from mindinsight.graph.precision import Reduction, reductions
from mindinsight.graph.scope_tree import ScopeTree
from mindinsight.graph.scopes import tidy_scopes
from mindinsight.graph.search import Index, reached
from mindinsight.graph.shapes import infer_shapes
from mindinsight.model.graph import Graph, Model, Origin, Role

T = TypeVar("T")

_MOST_SUGGESTED = 5000
_CUT_OFF_FLOW = "No input leads to an output. The data may have passed code that is not traced."


class Drawing(NamedTuple):
    """What the page needs of a graph, with or without its bookkeeping."""

    flow: Flow
    hierarchy: Hierarchy
    levels: Levels


class Analysis:
    """`function` is the part of the model that `graph` is, or "" for its main graph.

    `flow` hides the bookkeeping.
    """

    def __init__(
        self, file: str, name: str, model: Model, function: str, diagnostics: Sequence[Diagnostic]
    ) -> None:
        self._diagnostics = diagnostics
        self.file, self.name, self.function, self.format = file, name, function, model.format
        self.functions = sorted(filter(None, model.parts))
        self.graph: Graph = model.parts[function]()
        self.index = Index(self.graph)
        self._order = topological([[s.node for s in node.inputs] for node in self.graph.nodes])
        infer_shapes(self.graph, self._order)
        self.flow = Flow(self.graph, self._order, has_bookkeeping=False)
        self._memo: dict[Hashable, Any] = {}
        self._lock = threading.RLock()
        self._difference: tuple[Flow, Difference] | None = None

    @property
    def diagnostics(self) -> list[Diagnostic]:
        problems = [*self.graph.problems, *[_CUT_OFF_FLOW] * self._has_lost_flow]
        return [*self._diagnostics, *(Diagnostic(self.file, None, one) for one in problems)]

    @cached_property
    def parallel_parts(self) -> dict[str, list[int]]:
        return {part: nodes for part, nodes in parallel_parts(self.graph).items() if nodes}

    @cached_property
    def _has_lost_flow(self) -> bool:
        if self.graph.origin is not Origin.TRACE:
            return False
        nodes = self.graph.nodes
        inputs = [number for number in self.flow.shown if nodes[number].role is Role.INPUT]
        fed = self.flow.traced(inputs, is_upstream=False)
        return bool(inputs) and not any(nodes[number].role is Role.OUTPUT for number in fed)

    @cached_property
    def scopes(self) -> ScopeTree:
        return tidy_scopes(self.flow)

    @cached_property
    def parameters(self) -> Overlay:
        return Overlay(costs.parameters(self.flow))

    @cached_property
    def flops(self) -> Overlay:
        return Overlay(costs.flops(self.graph, set(self.functions)))

    @cached_property
    def reductions(self) -> list[Reduction]:
        return reductions(self.graph)

    @cached_property
    def overlay_names(self) -> list[str]:
        attributes = (ATTRIBUTE + name for name in numeric_attributes(self.graph))
        return ["parameters", "flops", "memory", *attributes]

    @cached_property
    def users(self) -> dict[int, list[int]]:
        """Of every node, drawn or not."""
        users: dict[int, list[int]] = {}
        for number, node in enumerate(self.graph.nodes):
            for source in dict.fromkeys(source.node for source in node.inputs):
                users.setdefault(source, []).append(number)
        return users

    @cached_property
    def summary(self) -> dict[str, Any]:
        """The counts cover what the format itself counts as nodes, and the edges between those."""
        nodes = self.graph.nodes
        counted = [node for node in nodes if node.is_counted]
        shapes = {kind.shape or () for node in nodes for kind in node.outputs}
        return {
            "name": self.name,
            "format": self.format,
            "function": self.function,
            "functions": self.functions,
            "node_count": len(counted),
            "edge_count": sum(nodes[s.node].is_counted for node in counted for s in node.inputs),
            "op_types": dict(Counter(node.type for node in counted).most_common()),
            **self.costs_of(slice(None)),
            "has_dynamic_shapes": any(not isinstance(size, int) for s in shapes for size in s),
        }

    def costs_of(self, numbers: Any) -> dict[str, Any]:
        """`unestimated` counts the operators of unknown cost, which the sums leave out."""
        totals = (overlay.over(numbers) for overlay in (self.parameters, self.flops))
        parameters, flops = (None if total is None else int(total) for total in totals)
        is_unknown = np.isnan(self.parameters.values[numbers] + self.flops.values[numbers])
        return {"parameters": parameters, "flops": flops, "unestimated": int(is_unknown.sum())}

    def drawing(self, has_bookkeeping: bool = False) -> Drawing:
        def draw() -> Drawing:
            flow = Flow(self.graph, self._order, True) if has_bookkeeping else self.flow
            hierarchy = Hierarchy(flow, self.scopes)
            return Drawing(flow, hierarchy, Levels(hierarchy))

        return self.remembered((Drawing, has_bookkeeping), draw)

    def overlay(self, name: str, has_bookkeeping: bool = False) -> Overlay:
        """One of `overlay_names`."""

        def make() -> Overlay:
            if name == "memory":
                return Overlay(costs.output_bytes(self.graph))
            own = {"parameters": self.parameters, "flops": self.flops}.get(name)
            own = own or attribute_overlay(self.graph, name.removeprefix(ATTRIBUTE))
            return own.hosted(self.drawing(has_bookkeeping).flow)

        return self.remembered((Overlay, name, has_bookkeeping), make)

    def traced(self, number: int, is_upstream: bool, hops: int | None = None) -> list[int]:
        """From any node. A weight's data goes into all its users."""
        flow = self.flow
        if number in flow.wires:
            return flow.traced([number], is_upstream, hops)
        raw = {n: [s.node for s in node.inputs] for n, node in enumerate(self.graph.nodes)}
        near = reached([number], [raw if is_upstream else self.users], hops)
        return [one for one in near if one in flow.wires]

    def remembered(self, key: Hashable, compute: Callable[[], T]) -> T:
        """Work something out once, however many requests ask for it at the same time."""
        with self._lock, collector_paused():
            if key not in self._memo:
                self._memo[key] = compute()
            result: T = self._memo[key]
        return result

    def difference(self, old: Analysis) -> Difference:
        """From another graph to this one."""
        known = self._difference
        if known is None or known[0] is not old.flow:
            with collector_paused():
                known = self._difference = old.flow, difference(old.flow, self.flow)
        return known[1]

    def number_of(self, name: str) -> int:
        """The first node of a name."""
        names = [node.name for node in self.graph.nodes]
        if name not in names:
            hint = suggestion(name, names[:_MOST_SUGGESTED])
            raise NotFoundError(f"There is no node {name!r} in {self.name}.{hint}")
        return names.index(name)
