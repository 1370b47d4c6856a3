"""Seeing the steps of a MindSpore optimizer.

Called from Python, it is handed its gradients. Within a compiled graph nothing can be seen, so
there a hook copies them to where they can be read once the graph has run.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import partial, wraps
from typing import Any, cast

import mindspore
from mindspore import Parameter, ParameterTuple, Tensor, nn, ops
from mindspore.common.api import _pynative_executor

from mindinsight.core.errors import InvalidValueError
from mindinsight.frameworks.mindspore import compiles
from mindinsight.frameworks.mindspore_calls import around_cells
from mindinsight.frameworks.updates import Function, Listener

_FIRST = ("moment1", "moments1", "exp_avg", "momentum_buf", "moments", "moment")
_SECOND = ("moment2", "moments2", "exp_avg_sq", "ms", "mean_square")
# These use the same names for other things.
_OWN_MOMENTS = {"SGD": (("accum", *_FIRST), ()), "Adagrad": ((), ("accum",)), "FTRL": ((), ())}
_FROM_MINUS_ONE = ("mindspore.mint.optim.adamw", "mindspore.mint.optim.fused_adamw")


class _Tap:
    """Copies of the gradients. They belong to no cell, and so are in no checkpoint."""

    def __init__(self, optimizer: Any) -> None:
        if "auto_parallel" in mindspore.get_auto_parallel_context("parallel_mode"):
            raise InvalidValueError("The gradients of a graph that is split cannot be recorded.")
        self.copies = copies = ParameterTuple(
            Parameter(ops.zeros(one.shape, one.dtype), f"mindinsight.gradient{number}", False)
            for number, one in enumerate(optimizer.parameters)
        )
        self._calls = calls = Parameter(Tensor(0, mindspore.int32), "mindinsight.calls", False)

        def copy(cell: Any, inputs: Any, output: Any) -> Any:
            if inputs:
                for target, gradient in zip(copies, inputs[0]):
                    if isinstance(gradient, Tensor):
                        ops.assign(target, gradient.astype(target.dtype))
                ops.assign(calls, calls + 1)
            return output

        # With a hook that runs before the optimizer, MindSpore 2.10 builds a graph with a cycle.
        self.handle = optimizer.register_forward_hook(copy)

    @property
    def calls(self) -> int:
        return int(self._calls.asnumpy())


class MindSporeUpdates:
    def __init__(self, network: Any, optimizer: Any, listener: Listener) -> None:
        if not (isinstance(optimizer, nn.Cell) and hasattr(optimizer, "parameters")):
            raise TypeError(f"optimizer must be MindSpore's, not {type(optimizer).__name__}.")
        self._network, self._optimizer, self._listener = network, optimizer, listener
        self._places = {id(one): place for place, one in enumerate(optimizer.parameters)}
        self._tap = _Tap(optimizer) if compiles() else None
        self._is_within = False
        self._remove = around_cells(self._call)

    def parameters(self) -> dict[str, Any]:
        state = {id(one) for one in self._optimizer.get_parameters()} - self._places.keys()
        named = {
            id(one): (name, one)
            for name, one in self._network.parameters_and_names()
            if id(one) not in state
        }
        for one in self._optimizer.parameters:
            named.setdefault(id(one), (one.name, one))
        return {name: one for name, one in named.values() if one.requires_grad}

    def moments(self, parameter: Any) -> tuple[Any, Any]:
        def moment(names: tuple[str, ...]) -> Any:
            held = (getattr(self._optimizer, name, None) for name in names)
            found = next((one for one in held if isinstance(one, tuple)), ())
            return found[place] if place is not None and place < len(found) else None

        place = self._places.get(id(parameter))
        first, second = _OWN_MOMENTS.get(type(self._optimizer).__name__, (_FIRST, _SECOND))
        return moment(first), moment(second)

    def loss_scale(self) -> float:
        return float(getattr(self._optimizer, "loss_scale", 1))

    def count(self) -> int:
        counts = (getattr(self._optimizer, name, None) for name in ("global_step", "state_step"))
        count = next((int(one.asnumpy().max()) for one in counts if isinstance(one, Tensor)), 0)
        return count + (type(self._optimizer).__module__ in _FROM_MINUS_ONE)

    def wait(self) -> None:
        _pynative_executor.sync()

    def wrapped(self, function: Function) -> Function:
        self._tap = self._tap or _Tap(self._optimizer)

        @wraps(function, updated=())
        def step(*args: Any, **kwargs: Any) -> Any:
            return self._step(partial(function, *args, **kwargs), None)

        return cast(Function, step)

    def close(self) -> None:
        self._remove()
        if self._tap:
            self._tap.handle.remove()

    def _call(self, original: Callable[..., Any], cell: Any, args: Any, kwargs: Any) -> Any:
        if cell is self._optimizer:
            gradients = args[0] if args else next(iter(kwargs.values()), ())
            return self._step(partial(original, cell, *args, **kwargs), gradients)
        if self._tap and compiles() and self._holds_optimizer(cell):
            return self._step(partial(original, cell, *args, **kwargs), None)
        return original(cell, *args, **kwargs)

    def _holds_optimizer(self, cell: Any) -> bool:
        return any(inner is self._optimizer for _, inner in cell.cells_and_names())

    def _step(self, call: Callable[[], Any], gradients: Any) -> Any:
        """Without `gradients` the tap has them afterwards, unless an overflow skips the step."""
        if self._is_within:
            return call()
        listener, weights = self._listener, self._optimizer.parameters
        tap = self._tap if gradients is None else None
        calls = tap and tap.calls
        listener.begin()
        if tap is None:
            listener.measure(lambda: zip(weights, gradients))
        self._is_within = True
        try:
            result = call()
        finally:
            self._is_within = False
        if tap and tap.calls == calls:
            return result
        if tap:
            listener.measure(lambda: zip(weights, tap.copies))
        listener.end()
        return result
