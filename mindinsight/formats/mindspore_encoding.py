"""Writing the records of MindSpore's summary files."""

from __future__ import annotations

import io
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mindinsight.core.version import VERSION
from mindinsight.formats.mindspore_events import DATA_TYPES, FILE_VERSION, FORMAT_VERSION
from mindinsight.formats.wire import message, parse
from mindinsight.model.values import Tensor, histogram_of


def _event(wall_time: float, **fields: Any) -> bytes:
    payload: bytes = message("ms.Event")(wall_time=wall_time, **fields).SerializeToString()
    return payload


def header(wall_time: float, mindspore_version: str | None) -> bytes:
    """The first record of a file."""
    writer = {
        "format_version": FORMAT_VERSION,
        "mindinsight_version": VERSION.encode(),
        "mindspore_version": mindspore_version and mindspore_version.encode(),
    }
    return _event(wall_time, version=FILE_VERSION, writer=writer)


def gap(wall_time: float, records: int, cause: str) -> bytes:
    """A record that tells readers of records that were lost."""
    return _event(wall_time, gap={"records": records, "cause": _utf8(cause)})


def closing(wall_time: float) -> bytes:
    """A record that tells readers that the writer has finished."""
    return _event(wall_time, closing=True)


def graph(wall_time: float, step: int, model: bytes) -> bytes:
    """A record with the graph of a serialised model."""
    return _event(wall_time, step=step, graph=parse("ms.Model", model).graph)


def summary(wall_time: float, step: int, values: Iterable[tuple[str, str, Any]]) -> bytes:
    """A record with values, each given as its field in `ms.Value`, its tag and its content."""
    event = message("ms.Event")()
    event.wall_time, event.step = wall_time, step
    add = event.summary.value.add
    for field, tag, content in values:
        value = add()
        value.tag = _utf8(tag)
        setattr(value, field, content if field in _AS_IS else _ENCODERS[field](content))
    payload: bytes = event.SerializeToString()
    return payload


def _utf8(text: str) -> bytes:
    return text.encode("utf-8", "backslashreplace")


def _tensor(tensor: Tensor) -> bytes:
    values = tensor.values
    name = tensor.dtype if tensor.dtype in DATA_TYPES else "float32"
    with np.errstate(over="ignore", invalid="ignore"):
        floats = values.astype("<f4")
        is_exact = np.array_equal(floats.astype(values.dtype), values, equal_nan=True)
    payload: bytes = message("ms.PackedTensor")(
        dims=values.shape,
        data_type=DATA_TYPES[name],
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
    from PIL import Image  # Only trainings that record images pay for the import.

    pixels = _pixels(batch)
    count, height, width, channels = pixels.shape
    columns = min(count, _GRID_COLUMNS)
    rows = -(-count // columns)
    cells = np.zeros((rows * columns, height, width, channels), np.uint8)
    cells[:count] = pixels
    grid = cells.reshape(rows, columns, height, width, channels).swapaxes(1, 2)
    grid = grid.reshape(rows * height, columns * width, channels)
    png = io.BytesIO()
    Image.fromarray(grid[..., 0] if channels == 1 else grid).save(png, "PNG", compress_level=1)
    payload: bytes = message("ms.Image")(
        height=grid.shape[0], width=grid.shape[1], channels=channels, encoded=png.getvalue()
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


_AS_IS = ("scalar", "landscape")
_ENCODERS: dict[str, Callable[[Any], bytes]] = {
    "image": _image,
    "tensor": _tensor,
    "histogram": _histogram,
    "text": _utf8,
    "config": _utf8,
}
