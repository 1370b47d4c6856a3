"""Giving a converted network the weights of the PyTorch network that it was."""

from __future__ import annotations

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mindinsight.accuracy.weight_names import partners
from mindinsight.core.errors import InvalidValueError
from mindinsight.core.files import expanded
from mindinsight.core.text import listed
from mindinsight.formats.checkpoints.reading import saved_tensors
from mindinsight.frameworks.adapter import adapter
from mindinsight.frameworks.arrays import snapshot
from mindinsight.frameworks.networks import is_instance
from mindinsight.model.series import Array

_COUNTER = "num_batches_tracked"
_TRANSFORMER_PARTS = {"dense1": "linear1", "dense2": "linear2"}


def load_torch_weights(
    network: Any, weights: Mapping[str, Any] | str | os.PathLike[str]
) -> list[str]:
    """Load a `state_dict`, or a checkpoint file, which needs no PyTorch and runs no pickle.

    Nothing changes unless every weight of the cell is found with its shape.
    Returns the names that were left over, such as those of an optimizer's state.
    """
    if not is_instance(network, "mindspore.nn", "Cell"):
        raise TypeError(f"Expected a MindSpore cell, not {type(network).__name__}.")
    values = _arrays(weights) if isinstance(weights, Mapping) else _saved(expanded(weights))
    network.init_parameters_data()
    cell = adapter(network)
    tensors, optional = _state(cell.layers())
    sources = partners(tensors, values)
    if missing := [name for name in tensors if name not in sources and name not in optional]:
        raise InvalidValueError(f"The weights lack {listed(missing)}.")
    for name, source in sources.items():
        ours, theirs = tuple(tensors[name].shape), values[source].shape
        # MindSpore keeps the kernel of a convolution in one dimension with a height of 1.
        if ours != theirs and not (len(theirs) == 3 and ours == (*theirs[:2], 1, theirs[2])):
            raise InvalidValueError(f"{source} has the shape {theirs}, but the cell needs {ours}.")
    for name, source in sources.items():
        tensor = tensors[name]
        if hasattr(tensor, "set_data"):
            cell.assign(tensor, values[source].reshape(tensor.shape))
        else:
            tensor.assign_value(cell.tensor(values[source], is_float=False).astype(tensor.dtype))
    used = set(sources.values())
    return [name for name in values if name not in used and not name.endswith(_COUNTER)]


def _state(layers: Mapping[str, Any]) -> tuple[dict[str, Any], set[str]]:
    """By the paths of attributes, as PyTorch names them, and the names that it may not save."""
    tensors, optional = {}, set()
    for path, layer in layers.items():
        owner, dot, own = path.rpartition(".")
        if _is_builtin(layers[owner], "TransformerEncoderLayer", "TransformerDecoderLayer"):
            path = owner + dot + _TRANSFORMER_PARTS.get(own, own)
        prefix, is_prelu = f"{path}." * bool(path), _is_builtin(layer, "PReLU")
        for name, tensor in layer.parameters_and_names(expand=False):
            key = prefix + ("weight" if is_prelu else name.rpartition(".")[2])
            tensors[key] = tensor
            # Without `affine`, MindSpore's norms keep a scale and a shift that never change.
            if name in ("gamma", "beta") and not tensor.requires_grad:
                optional.add(key)
        for name, tensor in getattr(layer, "_buffers", {}).items():
            if tensor is not None and name not in layer._non_persistent_buffers_set:
                tensors[prefix + name] = tensor
    return tensors, optional


def _is_builtin(layer: Any, *classes: str) -> bool:
    return any(is_instance(layer, "mindspore.nn", name) for name in classes)


def _arrays(weights: Mapping[str, Any], prefix: str = "") -> dict[str, Array]:
    found: dict[str, Array] = {}
    for name, value in weights.items():
        if isinstance(value, Mapping):
            found |= _arrays(value, f"{prefix}{name}.")
        elif hasattr(value, "shape"):
            found[f"{prefix}{name}"] = snapshot(value).values
    return found


def _saved(path: Path) -> dict[str, Array]:
    found = {}
    for name, saved in saved_tensors(path).items():
        with open(saved.path, "rb") as file:
            found[name] = snapshot(saved.read(file)).values
    return found
