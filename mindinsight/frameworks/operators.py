"""Calling one of a framework's operators again, on arrays."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from importlib import import_module
from itertools import count
from typing import Any, Protocol, cast

import numpy as np

from mindinsight.core.errors import InvalidValueError, MindInsightError
from mindinsight.model.arguments import DTYPE, TENSOR, VARIABLE, encoded, opaque
from mindinsight.model.dump import Framework, Invocation, dtype_name
from mindinsight.model.replay import Direction
from mindinsight.model.series import Array

CPU = "cpu"
Results = dict[tuple[Direction, int], Array]
"""Outputs by their slots, and gradients by the slots of their inputs."""


class RandomError(MindInsightError):
    """The operator has drawn random numbers."""


class Runner(Protocol):
    """The module of one framework."""

    VERSION: str

    def prepare(self, device: str, is_worker: bool) -> None:
        """Raises InvalidValueError if it cannot use the device."""

    def run(
        self,
        invocation: Invocation,
        inputs: Sequence[Array],
        gradients: Mapping[int, Array],
        device: str,
    ) -> Results:
        """With `gradients` it runs backward too. The caller vouches for the names in it."""

    def script(self, function: str, attributes: str) -> str:
        """Source that defines `tensor`, `dtype`, `operator` and `results` for a script."""


def runner_of(framework: Framework) -> Runner:
    try:
        return cast("Runner", import_module(f"mindinsight.frameworks.{framework}_operators"))
    except ImportError as error:
        raise InvalidValueError(
            f"Replaying this dump needs {framework}, which cannot be imported: {error}."
        ) from None


def encoder(
    tensor_class: type, dtype_class: type, takes_gradient: Callable[[Any], bool]
) -> Callable[[Any], Any]:
    """Encodes the arguments of one call, and numbers their tensors as it meets them."""
    slots = count()

    def other(value: Any) -> Any:
        if isinstance(value, tensor_class):
            return {VARIABLE if takes_gradient(value) else TENSOR: next(slots)}
        if isinstance(value, dtype_class):
            return {DTYPE: dtype_name(str(value))}
        return encoded(value.item()) if isinstance(value, np.generic) else opaque(value)

    return lambda value: encoded(value, other)
