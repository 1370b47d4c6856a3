"""Checking and copying what a training hands over."""

from __future__ import annotations

import argparse
import dataclasses
import json
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mindinsight.core.errors import InvalidValueError
from mindinsight.core.secrets import masked, masked_text
from mindinsight.formats import lineage_encoding
from mindinsight.formats.entries import MAX_ELEMENTS
from mindinsight.formats.value_encoding import landscape_message
from mindinsight.frameworks.arrays import snapshot
from mindinsight.model.landscape import Landscape
from mindinsight.model.values import Tensor

LINEAGE_FIELDS = {
    "train_lineage": "train",
    "eval_lineage": "evaluation",
    "dataset_graph": "dataset",
    "custom_lineage_data": "custom",
}
_CHANNELS = (1, 3, 4)


def prepared(plugin: str, name: str, value: Any) -> Any:
    """A private copy of a value, in the form that its encoder takes."""
    if plugin not in _PREPARERS:
        raise InvalidValueError(f"{plugin!r} is no plugin. Use one of: {', '.join(_PREPARERS)}.")
    if not isinstance(name, str) or not name:
        raise InvalidValueError(f"The name of a {plugin} must be a non-empty string, not {name!r}.")
    try:
        return _PREPARERS[plugin](value)
    except TypeError as error:
        raise TypeError(f"Cannot record the {plugin} {name!r}: {error}.") from None
    except (ValueError, OverflowError) as error:
        raise InvalidValueError(f"Cannot record the {plugin} {name!r}: {error}.") from None


def size_of(content: Any) -> int:
    """Roughly how much memory a prepared value holds."""
    if type(content) in (float, int):
        return 0
    array = content.values if isinstance(content, Tensor) else content
    return array.nbytes if isinstance(array, np.ndarray) else len(array)


def plain(value: Any) -> Any:
    """A value as JSON can hold it. What it cannot hold becomes text."""
    if value is None or isinstance(value, (str, int, float)):
        return value
    if isinstance(value, argparse.Namespace) or dataclasses.is_dataclass(type(value)):
        value = vars(value) if hasattr(value, "__dict__") else dataclasses.asdict(value)
    if isinstance(value, Mapping):
        return {str(key): plain(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [plain(item) for item in value]
    if hasattr(value, "dtype") and not isinstance(value, type):
        return plain(value.tolist()) if hasattr(value, "tolist") else str(value)
    return str(value)


def _scalar(value: Any) -> float:
    if isinstance(value, (float, int)):
        return float(value)
    if getattr(value, "shape", None) == () and hasattr(value, "item"):
        try:
            number = value.item()  # Much faster than a snapshot.
        except ValueError:  # MindSpore 2.0 refuses it without a dimension.
            number = None
        if isinstance(number, (float, int)):
            return float(number)
    array = snapshot(value).values
    if array.size != 1:
        raise ValueError(f"expected one number, but got the shape {array.shape}")
    return float(array.item())


def _tensor(value: Any) -> Tensor:
    tensor = snapshot(value)
    # A record holds at most 1 GiB, and an element may take 12 bytes: as float32, and exactly.
    if tensor.values.size > MAX_ELEMENTS // 4:
        raise ValueError(f"it has more than {MAX_ELEMENTS // 4:,} elements")
    return tensor


def _images(value: Any) -> NDArray[Any]:
    """A batch as (N, H, W, C). Where both orders would fit, channels come first."""
    array = snapshot(value).values
    if 2 <= array.ndim <= 4 and array.size:
        batch = array.reshape((1,) * (4 - array.ndim) + array.shape)
        if batch.shape[1] in _CHANNELS:
            return batch.transpose(0, 2, 3, 1)
        if batch.shape[3] in _CHANNELS:
            return batch
    raise ValueError(
        f"expected NCHW, NHWC, CHW, HWC or HW with 1, 3 or 4 channels, but got {array.shape}"
    )


def _text(value: Any) -> str:
    if not isinstance(value, str):
        raise TypeError(f"expected a string, but got {type(value).__name__}")
    return masked_text(value)


def _config(value: Any) -> str:
    settings = plain(value)
    if not isinstance(settings, dict):
        raise TypeError(
            f"expected a mapping, a dataclass or a Namespace, but got {type(value).__name__}"
        )
    return json.dumps(masked(settings), ensure_ascii=False)


def _message(value: Any) -> bytes:
    if isinstance(value, bytes):
        return value
    if not hasattr(value, "SerializeToString"):
        raise TypeError(f"expected a protobuf message, but got {type(value).__name__}")
    return bytes(value.SerializeToString())


def _landscape(value: Any) -> bytes:
    return landscape_message(value) if isinstance(value, Landscape) else _message(value)


def _custom_lineage(value: Any) -> bytes:
    if not isinstance(value, Mapping):
        return lineage_encoding.masked_custom(_message(value))
    values = plain(value)
    for key, item in values.items():
        if not isinstance(item, (str, int, float)):
            raise TypeError(f"{key!r} must be text or a number, but is {type(item).__name__}")
    return lineage_encoding.custom(masked(values))


_PREPARERS: dict[str, Callable[[Any], Any]] = {
    "scalar": _scalar,
    "image": _images,
    "histogram": lambda value: snapshot(value).values,
    "tensor": _tensor,
    "text": _text,
    "config": _config,
    "graph": _message,
    "landscape": _landscape,
    **dict.fromkeys(LINEAGE_FIELDS, _message),
    "custom_lineage_data": _custom_lineage,
}
