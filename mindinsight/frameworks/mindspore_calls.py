"""Seeing MindSpore's operators and cells being called, in PyNative mode.

MindSpore has no hook for operators. Python's profiling hook therefore reports its functions, and
those methods of `Tensor` that are written in C++ are wrapped. Cells are seen through
`Cell.__call__`, since a hook on a cell would be compiled along with it.
"""

from __future__ import annotations

import inspect
import re
import sys
import types
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import Any, NamedTuple, Protocol

from mindspore import Tensor, nn, ops

from mindinsight.frameworks.trace import tensors_in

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


class Settings(dict[str, Any]):
    """A call's arguments by name, with a primitive's attributes after them.

    The `callee` is a primitive, one of `Tensor`'s methods in C++, or the code of a function. It
    was given the `positional` ones and the `keywords`.
    """

    callee: Any
    positional: Sequence[str]
    keywords: Sequence[str]


class _Call(NamedTuple):
    """A call that is under way. Without a `kind` it is no operator."""

    frame: types.FrameType
    kind: str = ""
    operands: Sequence[Any] = ()
    settings: Settings = Settings()


class Listener(Protocol):
    def operands(self, arguments: Any) -> list[Any]: ...

    def add(
        self,
        kind: str,
        operands: list[Any],
        settings: Settings,
        result: Any,
        frame: types.FrameType | None,
    ) -> Any: ...


class _Hook:
    """Python has one profiling hook. The tracing of a graph and a capture share it."""

    def __init__(self) -> None:
        self._members, self._undo = list[Callable[..., None]](), ExitStack()

    def __call__(self, frame: types.FrameType, event: str, result: Any) -> None:
        for member in self._members:
            member(frame, event, result)

    def join(self, member: Callable[..., None]) -> None:
        if not self._members:
            self._undo.enter_context(_wrapped_methods())
            self._undo.callback(sys.setprofile, None)
            sys.setprofile(self)
        self._members.append(member)

    def leave(self, member: Callable[..., None]) -> None:
        self._members.remove(member)
        if not self._members:
            self._undo.close()


class Operators:
    """Tells the listener, while there is one. `safely` calls something and catches its errors."""

    def __init__(self, listener: Callable[[], Listener | None], safely: Callable[..., Any]) -> None:
        self._listener, self._safely = listener, safely
        self._call: _Call | None = None

    @contextmanager
    def observed(self) -> Iterator[None]:
        hook = sys.getprofile() or _Hook()
        if not isinstance(hook, _Hook):
            raise RuntimeError("a profiler is running")
        hook.join(self._observe)
        try:
            yield
        finally:
            hook.leave(self._observe)

    def forget(self) -> None:
        """What calls a cell, as `recompute` does, is no operator."""
        self._call = None

    def _observe(self, frame: types.FrameType, event: str, result: Any) -> None:
        if self._call is None:
            if event == "call" and (listener := self._listener()):
                self._call = self._safely(_operator, listener, frame)
        elif event == "return" and frame is self._call.frame:
            call, self._call = self._call, None
            if call.kind and (listener := self._listener()):
                self._safely(_add, listener, call, result)


def around_cells(call: Callable[..., Any]) -> Callable[[], None]:
    """`call(original, cell, args, kwargs)` runs for each cell, until the result is called."""
    original, is_active = nn.Cell.__call__, True

    def wrapper(cell: Any, /, *args: Any, **kwargs: Any) -> Any:
        return call(original, cell, args, kwargs) if is_active else original(cell, *args, **kwargs)

    def remove() -> None:
        nonlocal is_active
        is_active = False
        if nn.Cell.__call__ is wrapper:  # Otherwise another is on top of this one.
            nn.Cell.__call__ = original

    nn.Cell.__call__ = wrapper
    return remove


def _add(trace: Listener, call: _Call, result: Any) -> None:
    if call.kind == "setitem":
        result = next(tensors_in(call.settings, Tensor))
    elif call.kind == "array":
        result = None
    trace.add(call.kind, list(call.operands), call.settings, result, call.frame.f_back)


def _operator(trace: Listener, frame: types.FrameType) -> _Call | None:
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
    settings = Settings((one, values.get(one)) for one in names)
    settings.update((f"argument {i}", arg) for i, arg in enumerate(values[rest] if rest else ()))
    named = names[frame.f_code.co_argcount :]
    settings.callee, settings.positional = frame.f_code, [n for n in settings if n not in named]
    settings.update(others := values[keywords] if keywords else {})
    settings.keywords = [*named, *others]
    if isinstance(primitive := settings.get("self"), ops.Primitive):
        if name != "__call__":
            return _Call(frame)
        name, declared = primitive.name, primitive.attrs.items()
        settings.callee, settings.positional = primitive, settings.positional[1:]
        settings.update({"self": None}, **{k: v for k, v in declared if k not in _DECLARATIONS})
    elif is_ours:
        settings.callee = values["original"]
        name = settings.callee.__name__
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
