"""Noting how one of MindSpore's operators was called, and calling it again on the CPU."""

from __future__ import annotations

import inspect
import types
from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from operator import attrgetter
from typing import Any

import mindspore as ms
import ml_dtypes
import numpy as np

from mindinsight.core.errors import FormatError, InvalidValueError
from mindinsight.frameworks.mindspore import compiles
from mindinsight.frameworks.mindspore_autograd import differentiating
from mindinsight.frameworks.mindspore_calls import Settings
from mindinsight.frameworks.operators import CPU, Results, encoder
from mindinsight.frameworks.trace import tensors_in
from mindinsight.model.arguments import decoded
from mindinsight.model.dump import Invocation, dtype_name
from mindinsight.model.series import Array

VERSION = f"MindSpore {ms.__version__}"

_PATHS = {
    "Tensor": "Tensor",
    "Functional": "ops",
    "Mint": "mint",
    "MintFunctional": "mint.nn.functional",
}
_SCRIPT = """\
import mindspore as ms

ms.set_context(mode=ms.PYNATIVE_MODE, device_target=DEVICE.title().replace("pu", "PU"))
variables = {{}}


def dtype(name):
    return getattr(ms, name.replace("bool", "bool_"))


def tensor(slot, name, is_variable):
    own = ms.Tensor(data[f"input {{slot}}"]).astype(dtype(name))
    if is_variable:
        own = variables[slot] = ms.Parameter(own, f"input {{slot}}")
    return own


operator = ms.{path}


def results(args, kwargs):
    def forward():
        result = operator(*args, **kwargs)
        outputs = tuple(result) if isinstance(result, (tuple, list)) else (result,)
        pairs = [(one, data.get(f"gradient {{n}}")) for n, one in enumerate(outputs)]
        parts = [one * ms.Tensor(by).astype(one.dtype) for one, by in pairs if by is not None]
        return (sum(part.sum() for part in parts), *outputs)

    if variables:
        both = ms.value_and_grad(forward, None, list(variables.values()), has_aux=True)
    (_, *outputs), made = both() if variables else (forward(), ())
    found = {{f"forward {{slot}}": one for slot, one in enumerate(outputs)}}
    found.update((f"backward {{slot}}", one) for slot, one in zip(variables, made))
    wide = (one.astype(ms.float32) if one.dtype == ms.bfloat16 else one for one in found.values())
    return {{name: one.asnumpy().astype("float64") for name, one in zip(found, wide)}}
"""


def host_array(tensor: Any) -> Array | None:
    """Perhaps not copied."""
    try:
        if narrow := getattr(ml_dtypes, dtype_name(str(tensor.dtype)), None):
            return tensor.astype("float32").asnumpy().astype(narrow)  # type: ignore[no-any-return]
        array: Array = tensor.asnumpy()
    except (RuntimeError, TypeError, ValueError):
        return None
    return array if array.dtype.kind in "biufc" else None


class Invocations:
    """A function is seen only as code, which does not say under which name it is offered."""

    def of(self, settings: Settings) -> Invocation:
        encode = encoder(ms.Tensor, ms.Type, _takes_gradient)
        plain = {key: encode(one) for key, one in settings.items()}
        callee, attributes = settings.callee, None
        if isinstance(callee, types.CodeType):
            function = self._names.get(callee, callee.co_name)
        elif isinstance(callee, ms.ops.Primitive):
            name = type(callee).__name__
            function = f"Primitive.{name}" if _primitive(name) is type(callee) else name
            attributes = {key: encode(one) for key, one in callee.init_attrs.items()}
        else:
            function = f"Tensor.{callee.__name__}"
        args = [plain[key] for key in settings.positional]
        kwargs = {key: plain[key] for key in settings.keywords}
        return Invocation("mindspore", function, args, kwargs, attributes)

    @cached_property
    def _names(self) -> dict[types.CodeType, str]:
        """The code of a decorator is that of many functions, and so tells none."""
        offered: dict[types.CodeType, dict[Any, str]] = defaultdict(dict)
        for namespace, path in _PATHS.items():
            for name, one in _members(path):
                known = offered[one.__code__]
                if one not in known or known[one].partition(".")[2] != name == one.__name__:
                    known[one] = f"{namespace}.{name}"
        return {code: next(iter(own.values())) for code, own in offered.items() if len(own) == 1}


def prepare(device: str, is_worker: bool) -> None:
    if device != CPU:
        raise InvalidValueError(
            "MindSpore's operators are replayed only on the CPU. To check another device, "
            "capture there with tensors=True: the outputs in the dump are judged too."
        )
    if (target := ms.get_context("device_target")) != "CPU":
        if not is_worker:
            raise InvalidValueError(f"This process uses {target}. Replay in parallel instead.")
        ms.set_context(device_target="CPU")


def run(
    invocation: Invocation, inputs: Sequence[Array], gradients: Mapping[int, Array], device: str
) -> Results:
    slots: list[int] = []
    function, tensors = _function(invocation), [_tensor(one) for one in inputs]

    def note(slot: int, is_variable: bool) -> None:
        if is_variable and gradients and "float" in inputs[slot].dtype.name:
            slots.append(slot)

    def forward(*variables: Any) -> list[Any]:
        own = {**dict(enumerate(tensors)), **dict(zip(slots, variables))}
        args = [decoded(one, lambda slot, _: own[slot], _dtype) for one in invocation.args]
        kwargs = {k: decoded(v, lambda slot, _: own[slot], _dtype) for k, v in named.items()}
        return list(tensors_in(function(*args, **kwargs), ms.Tensor))

    def weighted(*variables: Any) -> tuple[Any, ...]:
        outputs = forward(*variables)
        parts = (outputs[n] * _tensor(one).astype(outputs[n].dtype) for n, one in gradients.items())
        return sum(part.sum() for part in parts), *outputs

    named = invocation.kwargs
    for argument in (*invocation.args, *named.values()):
        decoded(argument, note, _dtype)
    with _eagerly(), differentiating():
        if slots:
            both = ms.value_and_grad(weighted, tuple(range(len(slots))), has_aux=True)
            (_, *outputs), made = both(*(tensors[slot] for slot in slots))
        else:
            outputs, made = forward(), ()
        results: Results = {("forward", slot): _array(one) for slot, one in enumerate(outputs)}
        made = zip(slots, tensors_in(made, ms.Tensor))
        results.update({("backward", slot): _array(one) for slot, one in made})
    return results


def script(function: str, attributes: str) -> str:
    namespace, _, name = function.partition(".")
    if namespace != "Primitive":
        return _SCRIPT.format(path=f"{_PATHS[namespace]}.{name}")
    owner = "ops" if hasattr(ms.ops, name) else "ops.auto_generate"
    return _SCRIPT.format(path=f"{owner}.{name}(**{attributes})")


def _members(path: str) -> Iterator[tuple[str, Any]]:
    try:
        members = vars(attrgetter(path)(ms))
    except AttributeError:  # Older releases have no `mint`.
        return iter(())
    return (pair for pair in members.items() if type(pair[1]) is types.FunctionType)


def _takes_gradient(tensor: Any) -> bool:
    name = "requires_grad" if isinstance(tensor, ms.Parameter) else "_requires_grad"
    return bool(getattr(tensor, name, False))


def _primitive(name: str) -> Any:
    return getattr(ms.ops, name, None) or getattr(getattr(ms.ops, "auto_generate", ms), name, None)


def _function(invocation: Invocation) -> Callable[..., Any]:
    namespace, _, name = invocation.function.partition(".")
    if namespace != "Primitive":
        return attrgetter(f"{_PATHS[namespace]}.{name}")(ms)  # type: ignore[no-any-return]
    made = _primitive(name)
    wanted = inspect.signature(getattr(made.__init__, "decorated_func", made.__init__)).parameters
    if invocation.attributes is None and len(wanted) > 1:
        raise FormatError("the dump does not hold the attributes of its primitive")
    given = (invocation.attributes or {}).items()
    return made(**{key: decoded(one, _no_tensor, _dtype) for key, one in given})  # type: ignore[no-any-return]


def _no_tensor(slot: int, is_variable: bool) -> None:
    raise FormatError("an attribute of its primitive is a tensor")


@contextmanager
def _eagerly() -> Iterator[None]:
    if was_compiling := compiles():
        ms.set_context(mode=ms.PYNATIVE_MODE)
    try:
        yield
    finally:
        if was_compiling:
            ms.set_context(mode=ms.GRAPH_MODE)


def _dtype(name: str) -> Any:
    return getattr(ms, "bool_" if name == "bool" else name)


def _tensor(array: Array) -> Any:
    if hasattr(ml_dtypes, array.dtype.name):
        return ms.Tensor(array.astype(np.float32), _dtype(array.dtype.name))
    return ms.Tensor(np.array(array, order="C"))


def _array(tensor: Any) -> Array:
    if (array := host_array(tensor)) is None:
        raise TypeError("a result has no plain elements")
    return array.copy()
