"""Seeing the steps of a PyTorch optimizer, through its own hooks."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

import torch

from mindinsight.frameworks.torch_parallel import unwrapped
from mindinsight.frameworks.updates import Function, Listener

_MOMENTS = (("exp_avg", "momentum_buffer"), ("exp_avg_sq", "square_avg", "sum"))
_COMPILED = re.compile(r"(?<![^.])_orig_mod\.")


class TorchUpdates:
    def __init__(self, network: Any, optimizer: Any, listener: Listener) -> None:
        if not isinstance(optimizer, torch.optim.Optimizer):
            raise TypeError(f"optimizer must be PyTorch's, not {type(optimizer).__name__}.")
        # Accelerate's wrapper passes for an optimizer, but has no hooks of its own.
        while isinstance(inner := getattr(optimizer, "optimizer", None), torch.optim.Optimizer):
            optimizer = inner
        # A parameter keeps its name however the network is wrapped, so that runs can be compared.
        network = unwrapped(network)
        self._network, self._optimizer, self._listener = network, optimizer, listener
        self._is_skipped = self._has_closure = False
        self._handles = [
            optimizer.register_step_pre_hook(torch._dynamo.disable(self._before)),
            optimizer.register_step_post_hook(torch._dynamo.disable(self._after)),
        ]

    def parameters(self) -> dict[str, Any]:
        named = {one: _COMPILED.sub("", name) for name, one in self._network.named_parameters()}
        own = (one for group in self._optimizer.param_groups for one in group["params"])
        for number, one in enumerate(own):
            named.setdefault(one, f"parameter{number}")
        return {
            name: one
            for one, name in named.items()
            if one.requires_grad and not torch.nn.parameter.is_lazy(one)
        }

    def moments(self, parameter: Any) -> tuple[Any, Any]:
        state = self._optimizer.state.get(parameter, {})
        first, second = (next((state[n] for n in names if n in state), None) for names in _MOMENTS)
        return first, second

    def loss_scale(self) -> float:
        """A fused optimizer gets the scaled gradients from `GradScaler`, with their scale."""
        scale = getattr(self._optimizer, "grad_scale", None)
        return 1 if scale is None else float(scale)

    def count(self) -> int:
        return max((int(one.get("step", 0)) for one in self._optimizer.state.values()), default=0)

    def wait(self) -> None:
        """A device's error is raised again by each later call."""

    def wrapped(self, function: Function) -> Function:
        return function

    def close(self) -> None:
        for handle in self._handles:
            handle.remove()

    def _before(self, optimizer: Any, args: Any, kwargs: Any) -> None:
        self._is_skipped = bool(getattr(optimizer, "found_inf", False))
        self._has_closure = any(map(callable, (*args[1:], kwargs.get("closure"))))
        if not self._is_skipped:
            self._listener.begin()
            if not self._has_closure:  # Some optimizers write into the gradients.
                self._listener.measure(self._gradients)

    def _after(self, *_: Any) -> None:
        if not self._is_skipped:
            if self._has_closure:  # Only that has computed them.
                self._listener.measure(self._gradients)
            self._listener.end()

    def _gradients(self) -> Iterator[tuple[Any, Any]]:
        return ((one, one.grad) for one in self.parameters().values() if one.grad is not None)
