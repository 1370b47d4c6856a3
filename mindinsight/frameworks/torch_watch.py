"""Tracing a PyTorch module. The hooks are global, so the module can still be copied and saved."""

from __future__ import annotations

import sys
import threading
import warnings
from collections.abc import Callable, Mapping
from contextlib import ExitStack
from typing import Any

import torch
from torch.nn.modules import module as hooks
from torch.overrides import TorchFunctionMode, get_testing_overrides

from mindinsight.core.errors import InvalidValueError
from mindinsight.frameworks.torch_parallel import unwrapped
from mindinsight.frameworks.trace import Contents, Trace, named_arguments
from mindinsight.frameworks.watch import Watch


class TorchWatch(Watch):
    def __init__(self, network: Any) -> None:
        super().__init__(network)
        if not hasattr(hooks, "_global_forward_hooks_with_kwargs"):
            raise InvalidValueError(f"PyTorch {torch.__version__} is too old to be traced.")
        self._depth = 0
        self._is_own_call = False
        self._during = ExitStack()
        self._handles = [
            hooks.register_module_forward_pre_hook(self._before),
            hooks.register_module_forward_hook(self._after, with_kwargs=True, always_call=True),
        ]

    def cancel(self) -> None:
        super().cancel()
        for handle in self._handles:
            remove_hook(handle)
        self._during.close()

    def run(self, args: tuple[Any, ...], kwargs: Mapping[str, Any]) -> None:
        # DistributedDataParallel would wait for the other ranks.
        self.network = unwrapped(self.network)
        self._is_own_call = True
        modes = {module: module.training for module in self.network.modules()}
        gpus = range(torch.cuda.device_count() if torch.cuda.is_initialized() else 0)
        try:
            with torch.no_grad(), torch.random.fork_rng(devices=gpus):
                self.network.eval()(*args, **kwargs)
        finally:
            for module, is_training in modes.items():
                module.training = is_training

    def note(self, function: Any, args: Any, kwargs: Any) -> Any:
        """Run one of PyTorch's functions, and add it to the trace."""
        trace = self._trace
        operands = trace and self._safely(trace.operands, (args, kwargs))
        result = function(*args, **kwargs)
        if self._trace:
            self._safely(_add, trace, function, operands, args, kwargs, result)
        return result

    def _before(self, module: Any, args: Any) -> None:
        if torch.compiler.is_compiling():
            return
        if self._thread is None and module is self.network:
            self._meet()
        elif self._trace and self._is_tracing:
            self._depth += 1
            self._safely(self._trace.enter, module)

    def _after(self, module: Any, args: Any, *rest: Any) -> None:
        """After an exception, PyTorch leaves out the keyword arguments."""
        if torch.compiler.is_compiling() or self._thread != threading.get_ident():
            return
        is_inner = bool(self._trace and self._depth)
        if self._trace and len(rest) == 2 and isinstance(module, torch.jit.ScriptModule):
            given = args, rest[0], list(module.parameters())
            self._safely(
                self._quietly, self._trace.add_opaque, module.original_name, given, rest[1]
            )
        if self._trace and is_inner:
            self._depth -= 1
            self._trace.leave()
        elif module is self.network:
            self._during.close()
            if len(rest) == 2:
                self._finish(module.forward, args, *rest)
            self.cancel()

    def _quietly(self, action: Callable[..., None], *arguments: Any) -> None:
        """Looking at a tensor is one of PyTorch's functions too."""
        with torch._C.DisableTorchFunction():
            action(*arguments)

    def _meet(self) -> None:
        """The network is being called."""
        if any(map(torch.nn.parameter.is_lazy, self.network.parameters())):
            self._failure = "it has lazy modules, and must be called once before it can be traced"
        elif not self._is_own_call and any(map(_is_compiled, self.network.modules())):
            # Run eagerly, the training's own call would draw other random numbers.
            self._failure = "it is compiled. Use add_graph, which makes a call of its own"
            self.cancel()
        else:
            self._begin(self._start)

    def _start(self) -> Trace:
        network = self.network
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")  # It names functions that are deprecated.
            get_testing_overrides()
        if "torch._dynamo" in sys.modules:
            self._during.enter_context(torch.compiler.set_stance("force_eager"))
        contents = Contents(
            network.named_modules(), network.named_parameters(), network.named_buffers()
        )
        trace = Trace(torch.Tensor, contents)
        self._during.enter_context(Mode(self.note))
        return trace


class Mode(TorchFunctionMode):  # type: ignore[misc]
    """`note(function, args, kwargs)` runs in place of each of PyTorch's functions."""

    def __init__(self, note: Callable[[Any, Any, Any], Any]) -> None:
        super().__init__()
        self._note = note

    def __torch_function__(self, function: Any, _: Any, args: Any = (), kwargs: Any = None) -> Any:
        return self._note(function, args, kwargs or {})


def remove_hook(handle: Any) -> None:
    handle.remove()
    # PyTorch leaves this behind, and then takes it for a hook.
    hooks._global_forward_hooks_with_kwargs.pop(handle.id, None)


def _is_compiled(module: Any) -> bool:
    return hasattr(module, "_orig_mod") or getattr(module, "_compiled_call_impl", None) is not None


def names_of(function: Any) -> tuple[str, str]:
    """As it is spelled, and without underscores."""
    name = getattr(function, "__name__", type(function).__name__)
    if name == "__get__":  # A property, such as `T`.
        name = getattr(function.__self__, "__name__", name)
    return name, name.strip("_") if name.startswith("__") else name.removesuffix("_")


def _add(trace: Trace, function: Any, operands: Any, args: Any, kwargs: Any, result: Any) -> None:
    (name, kind), settings = names_of(function), {}
    if name == "__setitem__":
        result = args[0]
    if any(True for _ in trace.tensors(result)):
        # Most of PyTorch's functions have no signature, but their stand-ins for tests do.
        settings = named_arguments(get_testing_overrides().get(function, function), args)
        is_written = name == "__setitem__" or name.startswith("__i") or name == f"{kind}_"
        if is_written and result is args[0] and result._base is not None:
            # What is written into a view changes the tensor that it is a view of.
            operands, result = operands + trace.operands(result._base), (result, result._base)
    trace.add(kind, operands, {**settings, **kwargs}, result, sys._getframe())
