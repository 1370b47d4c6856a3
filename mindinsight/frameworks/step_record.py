"""The calls of one step with their tensors, put together from what a framework's observer sees."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from functools import lru_cache
from types import FrameType
from typing import Any, NamedTuple

import numpy as np
from msgspec.structs import replace

from mindinsight.frameworks.trace import plain_setting, source_lines, tensors_in
from mindinsight.model.dump import FROZEN, GRADIENTS, Call, Invocation, Value, dtype_name
from mindinsight.model.series import Array

_MOST_SETTINGS = 200


class Identity(NamedTuple):
    """Tensors of one `memory` are views of each other. With one `view` too, they are the same.

    What `holder` gives keeps `memory` from being used for anything else.
    """

    memory: Hashable
    view: Hashable
    holder: Callable[[], object]


class Observer(ABC):
    """What is asked of a framework. `on_root` runs before each outermost call of the network."""

    tensor_class: type

    def __init__(
        self,
        network: Any,
        has_operators: bool,
        on_root: Callable[[], None],
        on_failure: Callable[[Exception], None],
    ) -> None:
        self.network, self.has_operators = network, has_operators
        self.on_root, self._on_failure = on_root, on_failure
        self.record: StepRecord | None = None
        self.is_resting = False
        """It is set while the loader or the optimizer runs."""
        self._during = ExitStack()

    def begin(self, record: StepRecord) -> None:
        self.record, self.is_resting = record, False
        self.safely(self._attach, record, self._during)

    def end(self) -> None:
        self.record = None
        self._during.close()

    def safely(self, action: Callable[..., Any], *arguments: Any) -> Any:
        try:
            return self._quietly(action, *arguments)
        except Exception as error:  # noqa: BLE001 - capturing must never end a training
            self.record = None
            self._on_failure(error)
            return None

    @abstractmethod
    def _quietly(self, action: Callable[..., Any], *arguments: Any) -> Any:
        """What we do with tensors is not to be recorded."""

    @abstractmethod
    def _attach(self, record: StepRecord, during: ExitStack) -> None: ...

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    def modules(self) -> Iterable[tuple[str, Any]]: ...

    @abstractmethod
    def weights(self) -> Iterable[tuple[str, Any]]:
        """Frozen ones too, but no running statistics."""

    @abstractmethod
    def array(self, tensor: Any) -> Array | None:
        """Its elements in host memory, perhaps not copied. None if it has no plain ones."""

    @abstractmethod
    def identity(self, tensor: Any) -> Identity | None: ...

    def rank(self) -> int | None:
        return None

    def shared_gradient(self, weight: Any) -> Any:
        """In a job, a weight's gradient with the other ranks' in it."""
        return None

    def settle(self, record: StepRecord) -> None:  # noqa: B027 - few have anything to do
        """Add the calls that have ended in the background."""


class _Open(NamedTuple):
    path: str
    inputs: list[Value]
    lines: tuple[str, ...]


class StepRecord:
    """Each tensor is measured once. `measure` fills a value in, and `on_call` sees each call."""

    def __init__(
        self,
        observer: Observer,
        scopes: Sequence[str],
        measure: Callable[[Value, Array, str | None], None],
        on_call: Callable[[Call], None],
    ) -> None:
        self._observer, self._measure, self._on_call = observer, measure, on_call
        self._scopes = tuple(f"{scope}." for scope in scopes)
        self._paths = {id(module): name for name, module in observer.modules()}
        self.calls: dict[str, Call] = {}
        self.has_updates = False
        self._known: dict[Hashable, dict[Hashable, Value]] = {}
        self._holders: dict[Hashable, object] = {}
        self._writers: dict[Hashable, tuple[str, int]] = {}
        self._open, self._uses = [_Open("", [], ())], Counter[str]()

    @property
    def is_wanted(self) -> bool:
        return self._covers(self._open[-1].path)

    def tensors(self, value: Any) -> Iterator[Any]:
        return tensors_in(value, self._observer.tensor_class)

    def operands(self, arguments: Any) -> list[Value]:
        """To be asked before the call, since that may change them."""
        tensors = self.tensors(arguments) if self.is_wanted else ()
        return [self._value(tensor, slot) for slot, tensor in enumerate(tensors)]

    def forget(self, written: Any) -> None:
        """These tensors have changed, whatever their versions say, and all their views too."""
        for identity in filter(None, map(self._observer.identity, self.tensors(written))):
            self._known.pop(identity.memory, None)

    def add(
        self,
        kind: str,
        operands: list[Value],
        settings: Mapping[Any, Any],
        result: Any,
        frame: FrameType | None,
        backward_of: str = "",
        invocation: Invocation | None = None,
    ) -> Call | None:
        """Note an operator, if it gave any tensor. It may be part of a function's backward pass."""
        if not self.is_wanted or not (results := list(self.tensors(result))):
            return None
        path = f"{GRADIENTS}/{backward_of}" if backward_of else self._open[-1].path
        plain = (
            one
            for one in settings.values()
            if one is not None and next(self.tensors(one), None) is None
        )
        call = Call(self._unique(f"{path}/{kind}".lstrip("/")), kind, "forward", _scope(path))
        call.phase = "backward" if backward_of else "forward"
        call.is_inside = len(self._open) > 1 and not backward_of
        call.lines, call.inputs, call.invocation = source_lines(frame), operands, invocation
        call.settings = ", ".join(str(plain_setting(one)) for one in plain)[:_MOST_SETTINGS]
        return self._finish(call, enumerate(results))

    def enter(self, module: Any, arguments: Any, frame: FrameType | None) -> None:
        outer = self._open[-1].path
        path = self._paths.get(id(module), f"{outer}.{type(module).__name__}".lstrip("."))
        self._open.append(_Open(path, [], ()))
        if not self._observer.has_operators:
            self._open[-1] = _Open(path, self.operands(arguments), source_lines(frame))

    def leave(self, module: Any, result: Any) -> Call | None:
        if len(self._open) == 1:  # It was entered before this step began.
            return None
        (path, inputs, lines), kind = self._open.pop(), type(module).__name__
        if self._observer.has_operators or not self._covers(path):
            return None
        call = Call(self._unique(path or kind), kind, "forward", _scope(path), lines, inputs)
        call.is_module = True
        return self._finish(call, enumerate(self.tensors(result)))

    def backward(
        self, forward: Call, given: Iterable[tuple[int, Any]], made: Iterable[tuple[int, Any]]
    ) -> None:
        """Some gradients that enter or leave a call's backward pass, with their slots."""
        name, scope = f"{GRADIENTS}/{forward.name}", f"{GRADIENTS}/{forward.scope}".rstrip("/")
        call = self.calls.get(name) or Call(name, forward.type, "backward", scope, forward.lines)
        call.is_module, call.forward = forward.is_module, forward.name
        for slot, tensor in given:
            call.inputs = _with(call.inputs, self._value(tensor, slot))
        self.calls[name] = call
        if made := list(made):
            self._finish(call, made)

    def has_backward(self, forward: Call) -> bool:
        return f"{GRADIENTS}/{forward.name}" in self.calls

    def add_weights(self) -> list[tuple[str, Any]]:
        """Gives those that are within the scopes."""
        weights = [pair for pair in self._observer.weights() if self._covers(pair[0])]
        for name, tensor in weights:
            call = Call(self._unique(name), "Parameter", "weight", _scope(name.rpartition(".")[0]))
            call.settings = FROZEN * (not tensor.requires_grad)
            call.outputs = [self._value(tensor, 0, call)]
            self.calls[call.name] = call
        for call in list(self.calls.values()):  # Each is judged beside all the others.
            self._on_call(call)
        return weights

    def add_gradient(self, weight: str, tensor: Any, kind: str = "Gradient") -> Call:
        scope = f"{GRADIENTS}/{_scope(weight.rpartition('.')[0])}".rstrip("/")
        call = Call(self._unique(f"{GRADIENTS}/{weight}"), kind, "gradient", scope)
        call.inputs = [value for value in [self._value(tensor, 0)] if value.source]
        return self._finish(call, [(0, tensor)])

    def add_updates(self, optimizer: str, frame: FrameType | None) -> None:
        """Only where a weight has stopped being finite. The others are in the next step."""
        self.has_updates = True
        self._observer.settle(self)
        self._known.clear()
        for name, tensor in self._observer.weights():
            old, array = self.calls.get(name), self._observer.array(tensor)
            own = old and old.outputs[0].figures
            if not (own and own.is_finite) or f"{name}/update" in self.calls or _is_finite(array):
                continue
            gradient = self.calls.get(f"{GRADIENTS}/{name}")
            if (shared := self._observer.shared_gradient(tensor)) is not None:
                gradient = self.add_gradient(name, shared, "AllReduce")
                gradient.inputs = []
            givers = filter(None, (old, gradient))
            inputs = [
                replace(one.outputs[0], slot=n, source=(one.name, 0))
                for n, one in enumerate(givers)
            ]
            call = Call(
                f"{name}/update", optimizer, "optimizer", "Optimizer", source_lines(frame), inputs
            )
            self._finish(call, [(0, tensor)])

    def _finish(self, call: Call, results: Iterable[tuple[int, Any]]) -> Call:
        for slot, tensor in results:
            call.outputs = _with(call.outputs, self._value(tensor, slot, call))
        self.calls.pop(call.name, None)
        self.calls[call.name] = call
        self._on_call(call)
        return call

    def _value(self, tensor: Any, slot: int, maker: Call | None = None) -> Value:
        identity = self._observer.identity(tensor)
        known = identity and self._known.get(identity.memory, {}).get(identity.view)
        value = Value(slot, _type_name(tensor.dtype), tuple(tensor.shape))
        if known:
            value.figures, value.stored = known.figures, known.stored
        elif (array := self._observer.array(tensor)) is not None:
            self._measure(value, array, maker.name if maker and maker.phase == "weight" else None)
        if identity is None:
            return value
        if not known:
            self._known.setdefault(identity.memory, {})[identity.view] = value
            self._holders[identity.memory] = identity.holder()
        if maker is None:
            value.source = self._writers.get(identity.memory)
        elif not known or identity.memory not in self._writers:
            self._writers[identity.memory] = maker.name, slot
        return value

    def _covers(self, path: str) -> bool:
        return not self._scopes or f"{path}.".startswith(self._scopes)

    def _unique(self, name: str) -> str:
        self._uses[name] += 1
        return name if self._uses[name] == 1 else f"{name} ({self._uses[name]})"


@lru_cache(64)
def _type_name(dtype: Any) -> str:
    return dtype_name(str(dtype))


def _scope(path: str) -> str:
    return path.replace(".", "/")


def _with(values: list[Value], new: Value) -> list[Value]:
    """A second backward pass through a call replaces the first."""
    return [value for value in values if value.slot != new.slot] + [new]


def _is_finite(array: Array | None) -> bool:
    with np.errstate(all="ignore"):
        return array is None or bool(np.isfinite(array).all())
