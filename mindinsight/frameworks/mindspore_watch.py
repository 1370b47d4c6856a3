"""Tracing a MindSpore cell in PyNative mode.

MindSpore has no hook for operators. For the one call, Python's profiling hook therefore reports
its functions, and those methods of `Tensor` that are written in C++ are wrapped. Cells are seen
through `Cell.__call__`, since a hook on a cell would be compiled along with it.
"""

from __future__ import annotations

import inspect
import re
import sys
import types
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple

from mindspore import Tensor, nn, ops

from mindinsight.frameworks.trace import Contents, Trace
from mindinsight.frameworks.watch import Watch
from mindinsight.model.graph import Input

_OPERATORS = ("mindspore.ops.", "mindspore.mint.", "mindspore.numpy.", "mindspore.common.")
_JIT = "staging_specialize"
# `Tensor(x)` is made in C++, which only has its arguments checked by `_init`.
_KINDS = {_JIT: "jit", "_init": "array"}
_INITIALIZING = ("initializer", "init_data", "set_data")
_LAYERS = "mindspore.mint.nn.layer."
# Python calls these while it builds other objects, which a wrapper would only slow down.
_UNWRAPPED = ("__dir__", "__format__", "__reduce__", "__reduce_ex__", "__sizeof__")
_ARITHMETIC = re.compile(
    "__(call|array|iter|[gs]etitem|neg|pos|abs|invert|round|eq|ne|[gl][te]|"
    "[ri]?(add|sub|mul|matmul|truediv|floordiv|mod|pow|and|x?or))__"
)
_DECLARATIONS = ("input_names", "output_names")


class _Call(NamedTuple):
    """A call that is under way. Without a `kind` it is no operator."""

    frame: types.FrameType
    kind: str = ""
    operands: Sequence[Input] = ()
    settings: Mapping[str, Any] = types.MappingProxyType({})


class MindSporeWatch(Watch):
    def __init__(self, network: Any) -> None:
        super().__init__(network)
        self._call: _Call | None = None
        self._original = original = nn.Cell.__call__

        def call(cell: Any, /, *args: Any, **kwargs: Any) -> Any:
            if self._thread is None and cell is network and not self.is_over:
                return self._trace_network(args, kwargs)
            if not (trace := self._trace) or not self._is_tracing:
                return original(cell, *args, **kwargs)
            self._call = None  # What calls a cell, as `recompute` does, is no operator.
            trace.enter(cell)
            try:
                return original(cell, *args, **kwargs)
            finally:
                trace.leave()

        nn.Cell.__call__ = self._wrapper = call

    def cancel(self) -> None:
        super().cancel()
        if nn.Cell.__call__ is self._wrapper:  # Otherwise another watch is on top of this one.
            nn.Cell.__call__ = self._original

    def run(self, args: tuple[Any, ...], kwargs: Mapping[str, Any]) -> None:
        modes = [(cell, cell.training) for _, cell in self.network.cells_and_names()]
        try:
            self.network.set_train(False)(*args, **kwargs)
        finally:
            for cell, is_training in modes:  # Outer cells come first.
                cell.set_train(is_training)

    def _trace_network(self, args: Any, kwargs: Any) -> Any:
        network = self.network
        with ExitStack() as during:
            during.callback(self.cancel)
            self._begin(lambda: self._start(during))
            result = self._original(network, *args, **kwargs)
        self._finish(network.construct, args, kwargs, result)
        return result

    def _start(self, during: ExitStack) -> Trace:
        if sys.getprofile() is not None:
            raise RuntimeError("a profiler is running")
        contents = Contents(self.network.cells_and_names(), self.network.parameters_and_names())
        trace = Trace(Tensor, contents)
        during.enter_context(_wrapped_methods())
        during.callback(sys.setprofile, None)
        sys.setprofile(self._observe)
        return trace

    def _observe(self, frame: types.FrameType, event: str, result: Any) -> None:
        if not self._trace:
            return
        if self._call is None:
            if event == "call":
                self._call = self._safely(_operator, self._trace, frame)
        elif event == "return" and frame is self._call.frame:
            call, self._call = self._call, None
            if call.kind:
                self._safely(_add, self._trace, call, result)


def _add(trace: Trace, call: _Call, result: Any) -> None:
    if call.kind == "setitem":
        result = next(trace.tensors(call.settings))
    elif call.kind == "array":
        result = None
    trace.add(call.kind, list(call.operands), call.settings, result, call.frame.f_back)


def _operator(trace: Trace, frame: types.FrameType) -> _Call | None:
    """The outermost call into MindSpore's operators is one operator, whatever it calls."""
    module, name = f"{frame.f_globals.get('__name__')}.", frame.f_code.co_name
    is_ours = (module, name) == (f"{__name__}.", "method")
    is_listed = module.startswith(_OPERATORS) and not module.startswith(_LAYERS)
    if not (is_listed or is_ours or name == _JIT):
        return None
    # An object that is being made or inspected is not to be touched: that can crash MindSpore.
    if name in _INITIALIZING or (name.startswith("__") and not _ARITHMETIC.fullmatch(name)):
        return _Call(frame)
    names, rest, keywords, values = inspect.getargvalues(frame)
    settings = {one: values.get(one) for one in names}
    settings.update((f"argument {i}", arg) for i, arg in enumerate(values[rest] if rest else ()))
    settings.update(values[keywords] if keywords else {})
    if isinstance(primitive := settings.get("self"), ops.Primitive):
        if name != "__call__":
            return _Call(frame)
        name, declared = primitive.name, primitive.attrs.items()
        settings.update({"self": None}, **{k: v for k, v in declared if k not in _DECLARATIONS})
    elif is_ours:
        name = values["original"].__name__
    return _Call(frame, _KINDS.get(name, name.strip("_")), trace.operands(settings), settings)


@contextmanager
def _wrapped_methods() -> Iterator[None]:
    def wrapper(original: Any) -> Callable[..., Any]:
        def method(*args: Any, **kwargs: Any) -> Any:
            return original(*args, **kwargs)

        return method

    own = dict(vars(Tensor))
    methods = {
        name: found
        for name in dir(Tensor)
        if isinstance(found := inspect.getattr_static(Tensor, name), types.MethodDescriptorType)
        and name not in _UNWRAPPED
        and (name.startswith("__") or not name.startswith("_"))
    }
    try:
        for name, original in methods.items():
            setattr(Tensor, name, wrapper(original))
        yield
    finally:
        for name in methods.keys() & vars(Tensor).keys():
            if name in own:
                setattr(Tensor, name, own[name])
            else:
                delattr(Tensor, name)
