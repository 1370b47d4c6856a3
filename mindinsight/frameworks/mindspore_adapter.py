"""A MindSpore cell as an `Adapter`."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from typing import Any
from unittest.mock import patch

import mindspore as ms
import numpy as np
from mindspore import nn, ops

from mindinsight.frameworks.adapter import Adapter, Backward, Rectifier, one_hot, tapped
from mindinsight.frameworks.mindspore_autograd import differentiating
from mindinsight.model.series import Array


class _Custom(nn.Cell):  # type: ignore[misc]
    """A function whose gradient is given."""

    def __init__(self, forward: Callable[[Any], Any], back: Callable[[Any, Any], Any]) -> None:
        super().__init__()
        self.forward, self.back = forward, back

    def construct(self, values: Any) -> Any:
        return self.forward(values)

    def bprop(self, values: Any, output: Any, gradient: Any) -> tuple[Any]:
        return (self.back(values, gradient),)


class MindSporeAdapter(Adapter):
    def tensor(self, values: Any, is_float: bool = True) -> Any:
        floats = (w.dtype for w in self.network.get_parameters() if "float" in str(w.dtype).lower())
        tensor = values if isinstance(values, ms.Tensor) else ms.Tensor(np.asarray(values))
        dtype = next(floats, ms.float32) if is_float else tensor.dtype
        return tensor if tensor.dtype == dtype else tensor.astype(dtype)

    def layers(self) -> dict[str, Any]:
        return dict(self.network.cells_and_names())

    def state(self) -> dict[str, Any]:
        self.network.init_parameters_data()
        return {weight.name: weight for weight in self.network.get_parameters()}

    def trained(self) -> list[str]:
        return [weight.name for weight in self.network.trainable_params()]

    def assign(self, tensor: Any, values: Array) -> None:
        # In place: in PyNative mode, what `jit` has compiled would not see `set_data`.
        # Older releases have no `copy_`.
        write = tensor.data.copy_ if hasattr(tensor, "copy_") else tensor.set_data
        write(ms.Tensor(values, tensor.dtype))

    @contextmanager
    def evaluating(self, batch_statistics: bool = False) -> Iterator[None]:
        modes = [(cell, cell.training, cell.phase) for cell in self.layers().values()]
        try:
            self.network.set_train(False)
            for cell, _, _ in modes:
                if batch_statistics and hasattr(cell, "moving_mean"):
                    cell.set_train(True)
            yield
        finally:
            for cell, mode, phase in modes:  # A parent comes first, and also sets its children.
                cell.set_train(mode)
                cell.phase = phase

    @contextmanager
    def eagerly(self) -> Iterator[None]:
        if (mode := ms.get_context("mode")) == ms.PYNATIVE_MODE:
            yield
            return
        ms.set_context(mode=ms.PYNATIVE_MODE)
        try:
            yield
        finally:
            ms.set_context(mode=mode)

    def backward(self, batch: Any, targets: Array, layer: Any = None) -> Backward:
        activations: list[Any] = []
        gradients: dict[int, Any] = {}

        def tap(_: Any, __: Any, output: Any) -> Any:
            first, call = output[0] if isinstance(output, tuple) else output, len(activations)
            activations.append(first)
            watched = _Custom(lambda x: x * 1, lambda _, back: gradients.setdefault(call, back))
            return (watched(first), *output[1:]) if isinstance(output, tuple) else watched(first)

        def total(images: Any) -> Any:
            scores = self.outputs(images)
            return (scores * self.tensor(one_hot(targets, scores.shape[1]))).sum()

        with differentiating(), ExitStack() as stack:
            if layer is not None:
                stack.callback(layer.register_forward_hook(tap).remove)
            gradient = ms.grad(total)(batch)
        if layer is None:
            return Backward(batch, gradient)
        return Backward(tapped(activations), gradients[len(activations) - 1])

    @contextmanager
    def rectifying(self, rule: Rectifier) -> Iterator[list[None]]:
        calls: list[None] = []

        def positive(values: Any) -> Any:
            return values * (values > 0)

        def back(values: Any, gradient: Any) -> Any:
            return positive(gradient) * (values > 0) if rule == "guided" else positive(gradient)

        def relu(values: Any, inplace: bool = False) -> Any:
            calls.append(None)
            result = _Custom(positive, back)(values)
            return values.copy_(result) if inplace else result

        functional = getattr(getattr(getattr(ms, "mint", None), "nn", None), "functional", ops)
        with ExitStack() as stack:
            stack.enter_context(patch.object(ops.ReLU, "__call__", lambda _, x: relu(x)))
            for owner in {ops, functional}:
                stack.enter_context(patch.object(owner, "relu", relu))
            yield calls
