"""A network's weights at some time, from whatever a user has kept of them."""

from __future__ import annotations

import os
from collections.abc import Callable, Iterator, Mapping
from functools import partial
from typing import Any

import numpy as np

from mindinsight.core.errors import InvalidValueError
from mindinsight.core.files import expanded
from mindinsight.core.text import path_text, suggestion
from mindinsight.formats.checkpoints.contents import Saved
from mindinsight.formats.checkpoints.reading import saved_tensors
from mindinsight.frameworks.adapter import Adapter
from mindinsight.model.landscape import Weights
from mindinsight.model.series import Array


class Kept(Mapping[str, Array]):
    """Those of a checkpoint or a state dictionary that a network has. Each is read when needed."""

    def __init__(self, source: Any, network: Adapter, title: str) -> None:
        is_file = isinstance(source, (str, os.PathLike))
        self._title = path_text(source) if is_file else title
        tensors = saved_tensors(expanded(source)) if is_file else source
        if not isinstance(tensors, Mapping):
            raise TypeError(
                f"{title} must be a checkpoint's path, or a mapping of names to weights."
            )
        state, self._readers = network.state(), dict[str, Callable[[], Array]]()
        prefix = _prefix(tensors, network.trained())
        for name in network.trained():
            if prefix + name not in tensors:
                raise InvalidValueError(
                    f"{self._title} has no {name!r}.{suggestion(name, tensors)}"
                )
        for name, own in state.items():
            if (tensor := tensors.get(prefix + name)) is None:
                continue
            shapes = (
                tuple(np.shape(tensor) if isinstance(tensor, list) else tensor.shape),
                tuple(own.shape),
            )
            if shapes[0] != shapes[1] and {*shapes} != {(), (1,)}:
                raise InvalidValueError(
                    f"In {self._title}, {name!r} has the shape {shapes[0]}. Expected {shapes[1]}."
                )
            self._readers[name] = partial(_read, tensor, shapes[1])

    def __getitem__(self, name: str) -> Array:
        if not np.isfinite(values := self._readers[name]()).all():
            raise InvalidValueError(f"In {self._title}, {name!r} holds NaN or an infinity.")
        return values

    def __iter__(self) -> Iterator[str]:
        return iter(self._readers)

    def __len__(self) -> int:
        return len(self._readers)


def _prefix(tensors: Mapping[str, Any], names: list[str]) -> str:
    """A checkpoint may hold the network under a key such as `model`."""
    offered = (one.removesuffix(names[0]) for one in tensors if one.endswith(names[0]))
    fitting = (one for one in offered if all(one + name in tensors for name in names))
    return min(fitting, key=len, default="")


def _read(tensor: Any, shape: tuple[int, ...]) -> Array:
    if isinstance(tensor, Saved):
        with open(tensor.path, "rb") as file:
            values = tensor.read(file)
    else:
        values = Adapter.array(tensor)
    is_narrow = values.dtype.itemsize < 4 and values.dtype.kind not in "biu"
    return (values.astype(np.float32) if is_narrow else values).reshape(shape)


def only(weights: Weights, names: list[str]) -> dict[str, Array]:
    return {name: weights[name] for name in names}
