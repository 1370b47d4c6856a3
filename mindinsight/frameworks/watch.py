"""Waiting for a network's next call, to trace it. No extra call is made, and none is changed."""

from __future__ import annotations

import threading
from collections.abc import Callable, Mapping
from typing import Any

from mindinsight.core.errors import InvalidValueError, reason
from mindinsight.frameworks.networks import is_torch
from mindinsight.frameworks.trace import Trace
from mindinsight.model.graph import Graph


class Watch:
    """It ends by itself after one call. A mistake of the tracer never reaches the training."""

    def __init__(self, network: Any) -> None:
        self.network = network
        self.is_over = False
        self._graph: Graph | None = None
        self._trace: Trace | None = None
        self._thread: int | None = None
        self._failure = "it was not called"

    def graph(self) -> Graph:
        """End the watch, and give what it saw."""
        self.cancel()
        if self._graph is None:
            raise InvalidValueError(self._failure)
        return self._graph

    def cancel(self) -> None:
        self.is_over = True

    def run(self, args: tuple[Any, ...], kwargs: Mapping[str, Any]) -> None:
        """Call the network now, in a way that leaves it as it was."""
        raise NotImplementedError

    @property
    def _is_tracing(self) -> bool:
        return self._trace is not None and self._thread == threading.get_ident()

    def _safely(self, action: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return action(*arguments)
        except Exception as error:  # noqa: BLE001 - recording must never end a training
            self._trace, self._failure = None, f"tracing failed: {reason(error).rstrip('.')}"
            return None

    def _begin(self, make: Callable[[], Trace]) -> None:
        self._thread, self._failure = threading.get_ident(), "its call did not end"
        self._trace = self._safely(make)

    def _finish(self, function: Any, args: Any, kwargs: Any, result: Any) -> None:
        trace, self._trace = self._trace, None
        graph = trace and self._safely(trace.finish, function, args, kwargs, result)
        if graph and any(node.type for node in graph.nodes):
            self._graph = graph
        elif graph:
            self._failure = "its call ran no operator"


def watch(network: Any) -> Watch:
    if is_torch(network):
        from mindinsight.frameworks.torch_watch import TorchWatch

        return TorchWatch(network)
    from mindinsight.frameworks.mindspore_watch import MindSporeWatch

    return MindSporeWatch(network)
