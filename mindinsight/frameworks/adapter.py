"""A network of either framework behind one small protocol, for explaining and for landscapes."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager
from typing import Any, Literal, NamedTuple

import numpy as np

from mindinsight.core.errors import InvalidValueError, MindInsightError, NotFoundError, reason
from mindinsight.core.text import suggestion
from mindinsight.frameworks.arrays import snapshot
from mindinsight.frameworks.networks import is_torch
from mindinsight.model.series import Array

Rectifier = Literal["guided", "deconvolution"]
"""A ReLU hands back only positive gradients: where its input was positive, or everywhere."""

_MOST_LISTED = 60


class Backward(NamedTuple):
    """Tensors. `gradient` is that of the targets' outputs with respect to `activation`."""

    activation: Any
    gradient: Any


class Adapter(ABC):
    """Tensors are the framework's, on the network's device. Both kinds have `+ - * @` and `sum`."""

    def __init__(self, network: Any) -> None:
        self.network = network

    @abstractmethod
    def tensor(self, values: Any, is_float: bool = True) -> Any:
        """Floats get the type of the network's weights."""

    @abstractmethod
    def layers(self) -> dict[str, Any]:
        """By dotted name. The network itself has the empty one."""

    @abstractmethod
    def state(self) -> dict[str, Any]:
        """Its weights and running statistics, under the names that a checkpoint has."""

    @abstractmethod
    def trained(self) -> list[str]:
        """The names of the weights that a training changes."""

    @abstractmethod
    def assign(self, tensor: Any, values: Array) -> None: ...

    @abstractmethod
    def evaluating(self, batch_statistics: bool = False) -> AbstractContextManager[None]:
        """Without dropout and without recording gradients. The modes are put back afterwards."""

    @abstractmethod
    def eagerly(self) -> AbstractContextManager[None]:
        """Operator by operator, so that hooks run."""

    @abstractmethod
    def backward(self, batch: Any, targets: Array, layer: Any = None) -> Backward:
        """Back to the input, or to the output of the last call of a layer."""

    @abstractmethod
    def rectifying(self, rule: Rectifier) -> AbstractContextManager[list[None]]:
        """The list gets an item for each ReLU that runs."""

    @staticmethod
    def array(tensor: Any) -> Array:
        return snapshot(tensor).values

    def outputs(self, batch: Any, activation: Callable[[Any], Any] | None = None) -> Any:
        """A score for each image and class."""
        try:
            result = self.network(batch)
        except (MindInsightError, MemoryError):
            raise
        except (RuntimeError, ValueError) as error:
            raise InvalidValueError(self._refusal(tuple(batch.shape), error)) from error
        scores = result["logits"] if isinstance(result, Mapping) and "logits" in result else result
        scores = scores[0] if isinstance(scores, (tuple, list)) else scores
        shape = tuple(getattr(scores, "shape", ()))
        if len(shape) < 2 or shape[0] != len(batch) or any(size != 1 for size in shape[2:]):
            raise InvalidValueError(
                f"Expected the network to give scores of the shape ({len(batch)}, classes), "
                f"but it gives {shape if hasattr(scores, 'shape') else type(scores).__name__}."
            )
        scores = scores.reshape(shape[:2])
        return activation(scores) if activation else scores

    def layer(self, name: str) -> Any:
        if name in (layers := self.layers()):
            return layers[name]
        names = [one for one in layers if one]
        if len(names) > _MOST_LISTED:  # Whole blocks are what one most often wants.
            names = sorted(names, key=lambda one: one.count("."))[:_MOST_LISTED]
        rest = f" and {len(layers) - 1 - len(names):,} within those" * (
            len(layers) - 1 > len(names)
        )
        shown = ", ".join(one for one in layers if one in names)
        raise NotFoundError(
            f"The network has no layer {name!r}.{suggestion(name, layers)} "
            f"Its layers are: {shown or 'none'}{rest}."
        )

    def values(self) -> dict[str, Array]:
        """A copy of the state."""
        return {name: self.array(tensor) for name, tensor in self.state().items()}

    @contextmanager
    def borrowed(self) -> Iterator[Callable[[Mapping[str, Array]], None]]:
        """Gives a function that sets weights. The whole state is put back afterwards."""
        state, original = self.state(), self.values()

        def load(values: Mapping[str, Array]) -> None:
            for name, value in values.items():
                self.assign(state[name], value)

        try:
            yield load
        finally:
            load(original)

    def _refusal(self, shape: tuple[int, ...], error: Exception) -> str:
        layers = self.layers().values()
        expected = next((one.in_channels for one in layers if hasattr(one, "in_channels")), None)
        cause = reason(error).strip().splitlines()[0]
        if len(shape) == 4 and expected in (1, 2, 3, 4) and expected != shape[1]:
            cause = f"expected (N, {expected}, height, width), with the channels first"
        return f"The network fails on images of the shape {shape}: {cause}"


def one_hot(targets: Array, classes: int) -> Array:
    if len(wrong := targets[targets >= classes]):
        raise InvalidValueError(f"The network has the classes 0 to {classes - 1}, not {wrong[0]}.")
    return np.asarray(targets[:, None] == np.arange(classes), np.float32)


def tapped(outputs: list[Any]) -> Any:
    """The last of what a layer gave."""
    if not outputs:
        raise InvalidValueError("The layer does not run when the network is called.")
    return outputs[-1]


def adapter(network: Any) -> Adapter:
    if is_torch(network):
        from mindinsight.frameworks.torch_adapter import TorchAdapter

        return TorchAdapter(network)
    from mindinsight.frameworks.mindspore_adapter import MindSporeAdapter

    return MindSporeAdapter(network)
