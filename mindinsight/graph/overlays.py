"""Colouring a graph by a number for each node."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from mindinsight.graph.flow import Flow
from mindinsight.graph.hierarchy import Hierarchy
from mindinsight.model.graph import Graph
from mindinsight.model.series import Floats

ATTRIBUTE = "attribute:"
_MOST_ATTRIBUTES = 100


@dataclass(frozen=True, eq=False)
class Overlay:
    """A value for each node, NaN where it has none. A box has their sum, or else their greatest."""

    values: Floats
    adds_up: bool = True

    def of(self, hierarchy: Hierarchy, item: int) -> float | None:
        return self.over(hierarchy.nodes_in(item))

    def over(self, numbers: Any) -> float | None:
        """None if nothing is known, or if all that is known adds up to 0 while more is not."""
        values = self.values[numbers]
        known = values[~np.isnan(values)]
        if not self.adds_up:
            return float(known.max()) if len(known) else None
        return float(known.sum()) if known.any() or len(known) == len(values) else None

    def hosted(self, flow: Flow) -> Overlay:
        """With the values of tucked and hidden nodes given to the nodes that they are found at."""
        values, combine = self.values.copy(), np.add if self.adds_up else np.fmax
        for number in np.flatnonzero(~np.isnan(values) & (values != 0)).tolist():
            if (host := flow.hosts[number]) not in (None, number):
                values[host] = combine(values[host], values[number])
        return Overlay(values, self.adds_up)


def numeric_attributes(graph: Graph) -> list[str]:
    names = {name for node in graph.nodes for name, v in node.attributes.items() if _is_number(v)}
    return sorted(names)[:_MOST_ATTRIBUTES]


def attribute_overlay(graph: Graph, name: str) -> Overlay:
    values = (node.attributes.get(name) for node in graph.nodes)
    return Overlay(np.array([v if _is_number(v) else math.nan for v in values], np.float64), False)


def _is_number(value: object) -> bool:
    return type(value) in (int, float) and abs(value) < 1e300  # type: ignore[arg-type]
