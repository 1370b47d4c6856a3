"""Observing MindSpore's cells, operators and backward pass. Graph mode shows only weights."""

from __future__ import annotations

import re
import sys
import threading
import weakref
from collections.abc import Callable, Iterable
from contextlib import ExitStack
from functools import partial
from types import FrameType
from typing import Any

from mindspore import Parameter, Tensor, nn

from mindinsight.frameworks.mindspore import compiles
from mindinsight.frameworks.mindspore_calls import Operators, Settings, around_cells
from mindinsight.frameworks.mindspore_operators import Invocations, host_array
from mindinsight.frameworks.step_record import Identity, Observer, StepRecord
from mindinsight.model.dump import Call, Value
from mindinsight.model.series import Array

_STATISTICS = re.compile(r"moving_(mean|variance)$|running_(mean|var)$")
# These run the differentiation, and compute nothing of their own.
_UNRECORDED = re.compile(
    r"grad|\w*_grad|grad_\w*|end_graph|new_graph|call|pynative_\w+|[Dd]epend|hook\w*"
)


class MindSporeObserver(Observer):
    """A gradient is seen at each tensor. So a backward call gives the sums over all their users."""

    tensor_class = Tensor

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._thread, self._depth, self._is_busy = threading.get_ident(), 0, False
        self._operators = Operators(self._listener, self.safely)
        self._invocations = Invocations()
        self._users: dict[tuple[str, int], list[tuple[Call, int]]] = {}
        self._remove = around_cells(self._call)

    def close(self) -> None:
        self._remove()

    def modules(self) -> Iterable[tuple[str, Any]]:
        return self.network.cells_and_names()  # type: ignore[no-any-return]

    def weights(self) -> Iterable[tuple[str, Any]]:
        prefixes = tuple(
            f"{name}." for name, cell in self.modules() if isinstance(cell, nn.Optimizer)
        )
        named = self.network.parameters_and_names()
        return [
            (name, one)
            for name, one in named
            if not (_STATISTICS.search(name) or name.startswith(prefixes))
        ]

    def array(self, tensor: Any) -> Array | None:
        return host_array(tensor)

    def identity(self, tensor: Any) -> Identity | None:
        """Python may give a dead tensor's `id` to another, but not its weak reference."""
        holder = weakref.ref(tensor)
        return Identity(id(holder), getattr(tensor, "_version", 0), lambda: holder)

    def operands(self, arguments: Any) -> list[Value]:
        return self.record.operands(arguments) if self.record else []

    def add(
        self,
        kind: str,
        operands: list[Value],
        settings: Settings,
        result: Any,
        frame: FrameType | None,
    ) -> None:
        is_own = not _UNRECORDED.fullmatch(kind) and not isinstance(result, Parameter)
        if not (is_own and (record := self.record)):
            return
        invocation = self._invocations.of(settings) if operands else None
        if call := record.add(kind, operands, settings, result, frame, invocation=invocation):
            self._follow(record, call, result)

    def _listener(self) -> MindSporeObserver | None:
        return None if self._is_busy or self.is_resting or not self.record else self

    def _quietly(self, action: Callable[..., Any], *arguments: Any) -> Any:
        was_busy, self._is_busy = self._is_busy, True
        try:
            return action(*arguments)
        finally:
            self._is_busy = was_busy

    def _attach(self, record: StepRecord, during: ExitStack) -> None:
        self._users = {}
        weights = record.add_weights()
        if compiles():
            return
        for name, weight in weights:
            if weight.requires_grad:
                hook = partial(self._gradient, record, name)
                during.callback(weight.register_hook(hook).remove)
        if self.has_operators:
            during.enter_context(self._operators.observed())

    def _call(self, original: Callable[..., Any], cell: Any, args: Any, kwargs: Any) -> Any:
        if threading.get_ident() != self._thread:
            return original(cell, *args, **kwargs)
        if cell is self.network and not self._depth:
            self.on_root()
        if not (record := self.record) or self.is_resting or compiles():
            return original(cell, *args, **kwargs)
        self._operators.forget()
        if isinstance(cell, nn.Optimizer) or type(cell).__module__.startswith(
            "mindspore.mint.optim"
        ):
            return self._update(
                record, partial(original, cell, *args, **kwargs), type(cell).__name__
            )
        if isinstance(cell, nn.TrainOneStepCell):
            return original(cell, *args, **kwargs)
        result = None
        self.safely(record.enter, cell, (args, kwargs), sys._getframe())
        self._depth += cell is self.network
        try:
            result = original(cell, *args, **kwargs)
        finally:
            self._depth -= cell is self.network
            if call := self.safely(record.leave, cell, result):
                self.safely(self._follow, record, call, result)
        return result

    def _update(self, record: StepRecord, update: Callable[[], Any], name: str) -> Any:
        self.is_resting = True
        try:
            return update()
        finally:
            self.safely(record.add_updates, name, sys._getframe())
            self.is_resting = False

    def _follow(self, record: StepRecord, call: Call, result: Any) -> None:
        for value in (value for value in call.inputs if value.source):
            self._users.setdefault(value.source or ("", 0), []).append((call, value.slot))
        for slot, tensor in enumerate(record.tensors(result)):
            if getattr(tensor, "_requires_grad", False) and not isinstance(tensor, Parameter):
                tensor.register_hook(partial(self._arrived, record, call, slot))

    def _arrived(self, record: StepRecord, call: Call, slot: int, gradient: Any) -> None:
        if record is self.record and isinstance(gradient, Tensor):
            self._hand_back(record, (call.name, slot), gradient)
            self.safely(record.backward, call, [(slot, gradient)], ())

    def _gradient(self, record: StepRecord, name: str, gradient: Any) -> None:
        if record is self.record and isinstance(gradient, Tensor):
            if self.has_operators:
                self._hand_back(record, (name, 0), gradient)
            self.safely(record.add_gradient, name, gradient)

    def _hand_back(self, record: StepRecord, source: tuple[str, int], gradient: Any) -> None:
        for user, place in self._users.pop(source, ()):
            if record.has_backward(user):
                self.safely(record.backward, user, (), [(place, gradient)])
