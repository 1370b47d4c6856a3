"""Writing tensors, histograms, images and text as the values of MindSpore's summary records."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mindinsight.formats import landscape_values
from mindinsight.formats.png import encode_png
from mindinsight.formats.value_types import MINDSPORE_NUMBERS
from mindinsight.formats.wire import message
from mindinsight.model.landscape import Landscape
from mindinsight.model.values import Tensor, histogram_of


def utf8(text: str) -> bytes:
    return text.encode("utf-8", "backslashreplace")


def _tensor(tensor: Tensor) -> bytes:
    values = tensor.values
    name = tensor.dtype if tensor.dtype in MINDSPORE_NUMBERS else "float32"
    with np.errstate(over="ignore", invalid="ignore"):
        floats = values.astype("<f4")
        is_exact = np.array_equal(floats.astype(values.dtype), values, equal_nan=True)
    payload: bytes = message("ms.PackedTensor")(
        dims=values.shape,
        data_type=MINDSPORE_NUMBERS[name],
        floats=floats.tobytes(),
        exact=None if is_exact else values.astype(np.dtype(name).newbyteorder("<")).tobytes(),
    ).SerializeToString()
    return payload


# A bucket on the wire, so that NumPy can write them all at once. The count is a varint padded
# to a fixed width, which every protobuf decoder accepts.
_COUNT_BYTES = 6
_BUCKET = np.dtype(
    [
        ("start", "u1", 3),
        ("left", "<f8"),
        ("width_key", "u1"),
        ("width", "<f8"),
        ("count_key", "u1"),
        ("count", "u1", _COUNT_BYTES),
    ]
)
_EMPTY_BUCKET = np.array(((0x0A, _BUCKET.itemsize - 2, 0x09), 0, 0x11, 0, 0x18, 0), _BUCKET)
_COUNT_SHIFTS = 7 * np.arange(_COUNT_BYTES)
_COUNT_CONTINUES = np.array([0x80] * (_COUNT_BYTES - 1) + [0])


def _histogram(array: NDArray[Any]) -> bytes:
    histogram = histogram_of(array)
    figures = histogram.statistics
    buckets = np.frombuffer(bytearray(_EMPTY_BUCKET.tobytes() * len(histogram.count)), _BUCKET)
    buckets["left"], buckets["width"] = histogram.left, histogram.right - histogram.left
    counts = histogram.count.astype(np.int64)[:, None]
    buckets["count"] = counts >> _COUNT_SHIFTS & 0x7F | _COUNT_CONTINUES
    rest: bytes = message("ms.Histogram")(
        nan_count=figures.nan,
        positive_infinity_count=figures.positive_infinity,
        negative_infinity_count=figures.negative_infinity,
        min=figures.min,
        max=figures.max,
        sum=(figures.mean or 0) * (figures.count - figures.non_finite),
        count=figures.count,
    ).SerializeToString()
    return buckets.tobytes() + rest


_GRID_COLUMNS = 8
_NON_FINITE_COLOUR = (255, 0, 212, 255)  # As in the page's heat maps.


def _image(batch: NDArray[Any]) -> bytes:
    """A batch (N, H, W, C) as one PNG, eight pictures to a row."""
    pixels = _pixels(batch)
    count, height, width, channels = pixels.shape
    columns = min(count, _GRID_COLUMNS)
    rows = -(-count // columns)
    cells = np.zeros((rows * columns, height, width, channels), np.uint8)
    cells[:count] = pixels
    grid = cells.reshape(rows, columns, height, width, channels).swapaxes(1, 2)
    grid = grid.reshape(rows * height, columns * width, channels)
    payload: bytes = message("ms.Image")(
        height=grid.shape[0], width=grid.shape[1], channels=channels, encoded=encode_png(grid)
    ).SerializeToString()
    return payload


def _pixels(values: NDArray[Any]) -> NDArray[Any]:
    """Integers from 0 to 255 stay, 0 to 1 is scaled up, and any other range is stretched."""
    if values.dtype.kind in "iu" and values.min() >= 0 and values.max() <= 255:
        return values
    with np.errstate(over="ignore"):
        floats = values.astype(np.float32, copy=False)
    if not (finite := np.isfinite(floats)).all():
        rest = _pixels(np.where(finite, floats, floats[finite].min() if finite.any() else 0))
        colour = _NON_FINITE_COLOUR[: max(values.shape[-1], 3)]
        return np.where(finite.all(axis=-1, keepdims=True), rest, colour)
    low, high = float(floats.min()), float(floats.max())
    if low >= 0 and high <= 1:
        low, high = 0, 1
    scale = 255 / (high - low) if high > low else 0
    pixels: NDArray[Any] = np.clip(floats * scale + (0.5 - low * scale), 0, 255)
    return pixels


def landscape_message(landscape: Landscape) -> bytes:
    return landscape_values.encode(_tensor, landscape)


ENCODERS: dict[str, Callable[[Any], bytes]] = {
    "image": _image,
    "tensor": _tensor,
    "histogram": _histogram,
    "landscape": bytes,
    "text": utf8,
    "config": utf8,
}
