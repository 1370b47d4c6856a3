"""A PyTorch module as an `Adapter`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from typing import Any

import numpy as np
import torch
from torch.overrides import TorchFunctionMode

from mindinsight.core.errors import InvalidValueError
from mindinsight.frameworks.adapter import Adapter, Backward, Rectifier, one_hot, tapped
from mindinsight.model.series import Array

_RELUS = (torch.relu, torch.Tensor.relu, torch.nn.functional.relu)
_RELUS_IN_PLACE = (torch.relu_, torch.Tensor.relu_)


class _Rectified(torch.autograd.Function):  # type: ignore[misc]
    @staticmethod
    def forward(context: Any, values: Any, is_guided: bool) -> Any:
        context.passes = values > 0 if is_guided else 1
        return values.clamp(min=0)

    @staticmethod
    def backward(context: Any, gradient: Any) -> tuple[Any, None]:
        return gradient.clamp(min=0) * context.passes, None


class _Rectifying(TorchFunctionMode):  # type: ignore[misc]
    """Unlike a hook, it also sees a ReLU that is called as a function."""

    def __init__(self, rule: Rectifier) -> None:
        super().__init__()
        self.rule = rule
        self.calls: list[None] = []

    def __torch_function__(self, func: Any, types: Any, args: Any = (), kwargs: Any = None) -> Any:
        kwargs = kwargs or {}
        if func not in _RELUS and func not in _RELUS_IN_PLACE:
            return func(*args, **kwargs)
        self.calls.append(None)
        values = args[0] if args else kwargs["input"]
        result = _Rectified.apply(values, self.rule == "guided")
        return values.copy_(result) if func in _RELUS_IN_PLACE or kwargs.get("inplace") else result


class TorchAdapter(Adapter):
    _takes_channels_last: bool | None = None

    def outputs(self, batch: Any, activation: Callable[[Any], Any] | None = None) -> Any:
        """Convolutions are faster with the channels last in memory, but not every network copes."""
        relaid = batch.contiguous(memory_format=torch.channels_last)
        if self._takes_channels_last is None:
            with torch.no_grad():
                self._takes_channels_last = False
                with suppress(InvalidValueError):
                    expected, found = super().outputs(batch[:1]), super().outputs(relaid[:1])
                    error, size = (found - expected).abs().max(), expected.abs().max()
                    self._takes_channels_last = bool(error <= 1e-5 * size)
        return super().outputs(relaid if self._takes_channels_last else batch, activation)

    def tensor(self, values: Any, is_float: bool = True) -> Any:
        floats = (one for one in self.network.parameters() if one.is_floating_point())
        like = next(floats, torch.zeros(()))
        if not isinstance(values, torch.Tensor):
            values = torch.from_numpy(np.require(values, requirements=["C", "W"]))
        return values.detach().to(like.device, like.dtype if is_float else None)

    def layers(self) -> dict[str, Any]:
        return dict(self.network.named_modules())

    def state(self) -> dict[str, Any]:
        return {**dict(self.network.named_parameters()), **dict(self.network.named_buffers())}

    def trained(self) -> list[str]:
        return [name for name, weight in self.network.named_parameters() if weight.requires_grad]

    def assign(self, tensor: Any, values: Array) -> None:
        # Through `data`, so that a gradient which the user has yet to take stays valid.
        tensor.data.copy_(torch.from_numpy(np.asarray(values)))

    @contextmanager
    def evaluating(self, batch_statistics: bool = False) -> Iterator[None]:
        modes = [(module, module.training) for module in self.network.modules()]
        try:
            for module, _ in modes:
                is_norm = isinstance(module, torch.nn.modules.batchnorm._BatchNorm)
                module.training = batch_statistics and is_norm
            with torch.no_grad():
                yield
        finally:
            for module, mode in modes:
                module.training = mode

    def eagerly(self) -> AbstractContextManager[None]:
        return nullcontext()

    def backward(self, batch: Any, targets: Array, layer: Any = None) -> Backward:
        taps: list[Any] = []

        def tap(_: Any, __: Any, output: Any) -> Any:
            first = output[0] if isinstance(output, tuple) else output
            taps.append(first if first.requires_grad else first.detach().requires_grad_())
            copy = taps[-1].clone()  # What follows may work in place.
            return (copy, *output[1:]) if isinstance(output, tuple) else copy

        with ExitStack() as stack:
            stack.enter_context(torch.enable_grad())
            if layer is None:
                batch = tap(None, None, batch.detach())
            else:
                stack.enter_context(layer.register_forward_hook(tap))
            scores = self.outputs(batch)
            weights = self.tensor(one_hot(targets, scores.shape[1]))
            [gradient] = torch.autograd.grad(scores, tapped(taps), weights)
        return Backward(taps[-1].detach(), gradient)

    @contextmanager
    def rectifying(self, rule: Rectifier) -> Iterator[list[None]]:
        with _Rectifying(rule) as mode:
            yield mode.calls
