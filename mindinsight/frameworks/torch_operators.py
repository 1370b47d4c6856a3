"""Noting how one of PyTorch's functions was called, and calling it again."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from importlib import import_module
from operator import attrgetter
from typing import Any

import ml_dtypes
import numpy as np
import torch

from mindinsight.core.errors import InvalidValueError
from mindinsight.frameworks.operators import RandomError, Results, encoder
from mindinsight.frameworks.trace import tensors_in
from mindinsight.model.arguments import decoded
from mindinsight.model.dump import Invocation, dtype_name
from mindinsight.model.series import Array

VERSION = f"PyTorch {torch.__version__}"

_NARROW = re.compile("torch.(bfloat|float8)")
_PATHS = {
    "Tensor": "Tensor.",
    "Torch": "",
    "Functional": "nn.functional.",
    "Linalg": "linalg.",
    "Special": "special.",
}
_SPELLINGS = {"log_sigmoid": "logsigmoid"}
_METHODS = ("Tensor.", "TensorBase.", "_TensorBase.")
_NAMESPACES = {
    "torch": "Torch",
    "torch.functional": "Torch",
    "torch.nn.functional": "Functional",
    "torch._C._nn": "Functional",
    "torch._C._linalg": "Linalg",
    "torch._C._special": "Special",
}
_SCRIPT = """\
import torch

operator = torch.{path}
variables = {{}}


def dtype(name):
    return getattr(torch, name)


def tensor(slot, name, is_variable):
    own = torch.from_numpy(data[f"input {{slot}}"]).to(DEVICE, dtype(name))
    if is_variable:
        variables[slot] = own.requires_grad_()
    return own.clone()


def results(args, kwargs):
    result = operator(*args, **kwargs)
    result = args[0] if result is None else result
    outputs = dict(enumerate(result if isinstance(result, (tuple, list)) else [result]))
    found = {{f"forward {{slot}}": one for slot, one in outputs.items()}}
    if variables:
        slots = [n for n, one in outputs.items() if f"gradient {{n}}" in data and one.requires_grad]
        given = [torch.from_numpy(data[f"gradient {{n}}"]).to(outputs[n]) for n in slots]
        torch.autograd.backward([outputs[n] for n in slots], given)
        found.update((f"backward {{slot}}", one.grad) for slot, one in variables.items())
    return {{k: one.detach().cpu().double().numpy() for k, one in found.items() if one is not None}}
"""


def host_array(tensor: Any) -> Array | None:
    """Perhaps not copied. That of a narrow float is flat."""
    try:
        if tensor.element_size() > 2 or not _NARROW.match(str(tensor.dtype)):
            return tensor.contiguous().numpy(force=True)  # type: ignore[no-any-return]
        bits = tensor.detach().contiguous().reshape(-1).view(torch.uint8).numpy(force=True)
        return bits.view(getattr(ml_dtypes, dtype_name(str(tensor.dtype))))  # type: ignore[no-any-return]
    except (RuntimeError, TypeError, AttributeError):  # Sparse, sharded, or without data.
        return None


def invocation_of(function: Any, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Invocation:
    name, module = getattr(function, "__name__", ""), str(getattr(function, "__module__", ""))
    is_method = getattr(function, "__qualname__", "").startswith(_METHODS)
    namespace = "Tensor" if is_method else _NAMESPACES.get(module, module)
    encode = encoder(torch.Tensor, torch.dtype, attrgetter("requires_grad"))
    return Invocation(
        "torch",
        f"{namespace}.{_SPELLINGS.get(name) or name.removeprefix(f'{namespace.lower()}_')}",
        [encode(one) for one in args],
        {key: encode(one) for key, one in kwargs.items()},
    )


def prepare(device: str, is_worker: bool) -> None:
    if is_worker:
        torch.set_num_threads(1)  # The other cores have workers of their own.
    try:
        if device.startswith("npu"):
            import_module("torch_npu")
        torch.ones(1, device=device).cpu()
    except (RuntimeError, AssertionError, ImportError) as error:
        cause = str(error).partition("\n")[0].partition(". ")[0].rstrip(".")
        raise InvalidValueError(f"PyTorch cannot use the device {device!r}: {cause}.") from None


def run(
    invocation: Invocation, inputs: Sequence[Array], gradients: Mapping[int, Array], device: str
) -> Results:
    variables = {}

    def tensor(slot: int, is_variable: bool) -> Any:
        own = _tensor(inputs[slot]).to(device)
        if not (is_variable and gradients and own.is_floating_point()):
            return own
        variables[slot] = own.requires_grad_()
        return own.clone()  # An operator may write into it.

    function = attrgetter(_path(invocation.function))(torch)
    with torch.enable_grad(), _without_drawing(device):
        args = [decoded(one, tensor, _dtype) for one in invocation.args]
        kwargs = {key: decoded(one, tensor, _dtype) for key, one in invocation.kwargs.items()}
        result = function(*args, **kwargs)
    outputs = list(tensors_in(args[0] if result is None else result, torch.Tensor))
    results: Results = {("forward", slot): _array(one) for slot, one in enumerate(outputs)}
    if slots := [slot for slot in gradients if outputs[slot].requires_grad]:
        given = [_tensor(gradients[slot]).to(outputs[slot]) for slot in slots]
        torch.autograd.backward([outputs[slot] for slot in slots], given)
        made = ((slot, one.grad) for slot, one in variables.items() if one.grad is not None)
        results.update({("backward", slot): _array(one.to_dense()) for slot, one in made})
    return results


@contextmanager
def _without_drawing(device: str) -> Iterator[None]:
    """Raises RandomError, and puts the numbers back. An accelerator has a generator of its own."""
    generators: list[tuple[Any, tuple[str, ...]]] = [(torch, ())]
    if hasattr(own := getattr(torch, device.partition(":")[0], None), "get_rng_state"):
        generators.append((own, (device,)))
    states = [owner.get_rng_state(*place) for owner, place in generators]
    yield
    now = (owner.get_rng_state(*place) for owner, place in generators)
    if not all(map(torch.equal, states, now)):
        for (owner, place), state in zip(generators, states):
            owner.set_rng_state(state, *place)
        raise RandomError


def script(function: str, attributes: str) -> str:
    return _SCRIPT.format(path=_path(function))


def _path(function: str) -> str:
    namespace, _, name = function.partition(".")
    return _PATHS[namespace] + name


def _dtype(name: str) -> Any:
    return getattr(torch, name)


def _tensor(array: Array) -> Any:
    """A copy. PyTorch takes no narrow floats from NumPy, so all go as bytes."""
    bits = torch.from_numpy(np.array(array, order="C").reshape(-1).view(np.uint8))
    own = _dtype(array.dtype.name)
    return (bits.view(own) if array.size else bits.to(own)).reshape(array.shape).clone()


def _array(tensor: Any) -> Array:
    if (array := host_array(tensor)) is None:
        raise TypeError("a result has no plain elements")
    return array.reshape(tensor.shape)
