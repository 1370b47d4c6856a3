"""Tracing a MindSpore cell in PyNative mode."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from contextlib import ExitStack
from typing import Any

from mindspore import Tensor

from mindinsight.frameworks.mindspore_calls import Operators, around_cells
from mindinsight.frameworks.trace import Contents, Trace
from mindinsight.frameworks.watch import Watch


class MindSporeWatch(Watch):
    def __init__(self, network: Any) -> None:
        super().__init__(network)
        self._operators = Operators(lambda: self._trace, self._safely)
        self._remove = around_cells(self._call)

    def cancel(self) -> None:
        super().cancel()
        self._remove()

    def _call(self, original: Callable[..., Any], cell: Any, args: Any, kwargs: Any) -> Any:
        if self._thread is None and cell is self.network:
            return self._trace_network(original, args, kwargs)
        if not (trace := self._trace) or not self._is_tracing:
            return original(cell, *args, **kwargs)
        self._operators.forget()
        trace.enter(cell)
        try:
            return original(cell, *args, **kwargs)
        finally:
            trace.leave()

    def run(self, args: tuple[Any, ...], kwargs: Mapping[str, Any]) -> None:
        modes = [(cell, cell.training) for _, cell in self.network.cells_and_names()]
        try:
            self.network.set_train(False)(*args, **kwargs)
        finally:
            for cell, is_training in modes:  # Outer cells come first.
                cell.set_train(is_training)

    def _trace_network(self, original: Callable[..., Any], args: Any, kwargs: Any) -> Any:
        network = self.network
        with ExitStack() as during:
            during.callback(self.cancel)
            self._begin(lambda: self._start(during))
            result = original(network, *args, **kwargs)
        self._finish(network.construct, args, kwargs, result)
        return result

    def _start(self, during: ExitStack) -> Trace:
        contents = Contents(self.network.cells_and_names(), self.network.parameters_and_names())
        trace = Trace(Tensor, contents)
        during.enter_context(self._operators.observed())
        return trace
