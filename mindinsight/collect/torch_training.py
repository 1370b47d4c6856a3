"""What the callbacks for Lightning and for Transformers both record of a PyTorch training."""

from __future__ import annotations

import re
from typing import Any

from mindinsight.collect import options
from mindinsight.collect.graphs import NetworkGraph
from mindinsight.collect.journal import Journal
from mindinsight.core.errors import InvalidValueError


class NetworkNotes:
    """A module's graph, traced in the training's own calls, and histograms of its parameters."""

    def __init__(self, collect_graph: bool, histogram_regular: str | None) -> None:
        self._wants_graph = options.checked("collect_graph", collect_graph, bool)
        self._pattern = options.histogram_pattern(histogram_regular)
        self._candidates: list[Any] = []
        self._graph: NetworkGraph | None = None

    def begin(self, journal: Journal, module: Any) -> None:
        """A wrapper's `forward` may never be called. The next step then tries its largest part."""
        with journal.attempting("the graph"):
            parts = sorted(module.children(), key=_size, reverse=True)[:1]
            self._candidates = [module, *parts] if self._wants_graph else []

    def begin_step(self, journal: Journal) -> None:
        if self._candidates and not self._graph:
            with journal.attempting("the graph"):
                self._graph = NetworkGraph(self._candidates.pop(0))

    def end_step(self, journal: Journal) -> None:
        graph, self._graph = self._graph, None
        if graph and (graph.is_ready or not self._candidates):
            self._candidates = []
            with journal.attempting("the graph"):
                journal.add("graph", "graph", graph.take())
        elif graph:
            graph.cancel()

    def end(self, journal: Journal) -> None:
        """Leave nothing hooked to the module."""
        self._candidates = []
        self.end_step(journal)

    def add_histograms(self, journal: Journal, module: Any, step: int) -> None:
        if self._pattern is None:
            return
        with journal.attempting("the histograms"):
            chosen = {
                name: value
                for name, value in module.named_parameters()
                if re.match(self._pattern, name)
            }
            if not chosen:
                raise InvalidValueError(f"no parameter's name matches {self._pattern!r}")
            for name, value in chosen.items():
                journal.add("histogram", f"{name}/auto", value, step)


def _size(module: Any) -> int:
    return sum(parameter.numel() for parameter in module.parameters())
