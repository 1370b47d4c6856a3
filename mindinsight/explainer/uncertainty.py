"""Monte Carlo dropout: how much a prediction moves when units are dropped at random."""

from __future__ import annotations

from collections.abc import Callable
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

import numpy as np

from mindinsight.core.errors import InvalidValueError
from mindinsight.explainer.inputs import BATCH_SIZE, Activation, examining, images_of, predictions
from mindinsight.frameworks.adapter import Adapter, adapter
from mindinsight.model.series import Array

_DROPOUTS = {"Dropout": 0, "DropoutExt": 0, "Dropout1d": 1, "Dropout2d": 2, "Dropout3d": 3}
"""For each kind, how many of the last axes are dropped together."""
_LINEAR = ("Linear", "Dense")


@dataclass(frozen=True, eq=False)
class Uncertainty:
    """Arrays as (images, classes). 95 % of the passes lie between `low` and `high`."""

    mean: Array
    deviation: Array
    low: Array
    high: Array


class MonteCarloDropout:
    """The network's own dropout layers drop, and all else is in evaluation mode.

    In a network without any, the input of the last linear layer is dropped at the `rate`.
    """

    def __init__(
        self,
        network: Any,
        activation_fn: Activation | None,
        passes: int = 40,
        *,
        rate: float = 0.2,
        seed: int = 0,
        batch_size: int = BATCH_SIZE,
    ) -> None:
        if passes < 2 or not 0 < rate < 1:
            raise InvalidValueError("There must be at least 2 passes, and a rate between 0 and 1.")
        self._adapter, self._activation = adapter(network), activation_fn
        self._passes, self._batch_size = passes, batch_size
        self._random = np.random.default_rng(seed)
        self._places = _places(self._adapter, rate)

    def __call__(self, inputs: Any) -> Uncertainty:
        images = images_of(inputs)
        with examining(self._adapter), ExitStack() as hooks:
            for layer, rate, together in self._places:
                hooks.callback(layer.register_forward_pre_hook(self._hook(rate, together)).remove)
            given = self._adapter, images, self._activation, self._batch_size
            passes = np.stack([predictions(*given) for _ in range(self._passes)])
        low, high = np.percentile(passes, [2.5, 97.5], axis=0)
        return Uncertainty(passes.mean(axis=0), passes.std(axis=0, ddof=1), low, high)

    def _hook(self, rate: float, together: int) -> Callable[..., Any]:
        """It drops with our own random numbers, so that the framework's are not used up."""

        def drop(_: Any, inputs: tuple[Any, ...]) -> tuple[Any, ...]:
            shape = tuple(inputs[0].shape)
            kept = self._random.random(shape[: len(shape) - together] + (1,) * together) >= rate
            return (inputs[0] * self._adapter.tensor(kept / (1 - rate)), *inputs[1:])

        return drop


def _places(network: Adapter, rate: float) -> list[tuple[Any, float, int]]:
    layers = [(type(layer).__name__, layer) for layer in network.layers().values()]
    dropouts = [
        (layer, _rate(layer), _DROPOUTS[kind]) for kind, layer in layers if kind in _DROPOUTS
    ]
    own = [place for place in dropouts if 0 < place[1] < 1]
    places = own or [(layer, rate, 0) for kind, layer in layers if kind in _LINEAR][-1:]
    if not places:
        raise InvalidValueError("Uncertainty needs a network with a dropout or a linear layer.")
    return places


def _rate(dropout: Any) -> float:
    rate = getattr(dropout, "p", None)
    return float(1 - dropout.keep_prob if rate is None else rate)
