"""Seeing an optimizer's steps, in either framework. Nothing here changes what it computes."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any, Protocol, TypeVar

from mindinsight.frameworks.networks import is_torch

Function = TypeVar("Function", bound=Callable[..., Any])


class Listener(Protocol):
    """It raises only the training's own errors. A skipped step may have only a `begin`."""

    def begin(self) -> None:
        """The weights are about to change."""

    def measure(self, gradients: Callable[[], Iterable[tuple[Any, Any]]]) -> None:
        """The function gives each parameter with its gradient, as the optimizer gets it."""

    def end(self) -> None:
        """The weights have changed."""


class Updates(Protocol):
    def parameters(self) -> dict[str, Any]:
        """Those that are to be trained, in the network's order."""

    def moments(self, parameter: Any) -> tuple[Any, Any]:
        """The optimizer's first and second. Each is None if it keeps none."""

    def loss_scale(self) -> float:
        """What the optimizer itself will divide the gradients by."""

    def count(self) -> int:
        """How many steps the optimizer has made, or 0 if it does not know."""

    def wait(self) -> None:
        """Raises what queued operators have failed with, which reading a tensor would swallow."""

    def wrapped(self, function: Function) -> Function:
        """A compiled function that makes one step, in a form in which that is seen."""

    def close(self) -> None: ...


def observed(network: Any, optimizer: Any, listener: Listener) -> Updates:
    if is_torch(network):
        from mindinsight.frameworks.torch_updates import TorchUpdates

        return TorchUpdates(network, optimizer, listener)
    from mindinsight.frameworks.mindspore_updates import MindSporeUpdates

    return MindSporeUpdates(network, optimizer, listener)
