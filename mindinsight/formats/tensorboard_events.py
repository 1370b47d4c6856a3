"""Reading the records of TensorBoard's event files."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from mindinsight.core.errors import FormatError
from mindinsight.core.text import decoded
from mindinsight.formats.entries import Entry, Event, graph_entry, shaped, unviewable
from mindinsight.formats.tensorboard_hparams import hparams_entry
from mindinsight.formats.tensorboard_tensors import STRING, numeric, shape_of
from mindinsight.formats.wire import parse
from mindinsight.model.series import Kind
from mindinsight.model.values import Histogram, Image, Statistics

_SESSION_START = 1
_UNVIEWABLE = {"log_message": "log message", "run_metadata": "run metadata"}
_GRAPHS = {"graph": ("graph", "tf.Graph"), "meta_graph": ("meta graph", "tf.MetaGraph")}
_GRAPH_PLUGINS = {
    "graph_keras_model": "keras",
    "graph_run_metadata": "tf.RunMetadata",
    "graph_run_metadata_graph": "tf.RunMetadata",
}


def read_event(payload: bytes, plugins: dict[str, str]) -> Event:
    """Decode one record.

    TensorFlow may name the plug-in that a tag belongs to only once per file. `plugins` carries
    that knowledge from record to record, and is updated here.
    """
    event = parse("tb.Event", payload)
    field = event.WhichOneof("content")
    if field in _UNVIEWABLE:
        entries = [unviewable(_UNVIEWABLE[field])]
    elif field in _GRAPHS:
        entries = [graph_entry(*_GRAPHS[field], getattr(event, field))]
    else:
        entries = [entry for value in event.summary.value if (entry := _entry(value, plugins))]
    return Event(event.step, event.wall_time, entries, event.session.status == _SESSION_START)


def _entry(value: Any, plugins: dict[str, str]) -> Entry | None:
    tag = decoded(value.tag or value.node_name)
    field = value.WhichOneof("content")
    if field in _CONTENTS:
        kind, decode = _CONTENTS[field]
        return Entry(kind, tag, partial(decode, getattr(value, field)))
    plugin = decoded(value.metadata.plugin.name)
    if plugin == "hparams":
        return hparams_entry(value.metadata.plugin.content)
    if field != "tensor":
        return unviewable(plugin or field or "unknown value")
    # Scalars are known by their shape. Not remembering them keeps the fast path free of state.
    if plugin and plugin != "scalars":
        plugins[tag] = plugin
    return _tensor_entry(tag, parse("tb.Tensor", value.tensor), plugin or plugins.get(tag))


def _tensor_entry(tag: str, tensor: Any, plugin: str | None) -> Entry:
    if plugin is None:
        if tensor.data_type == STRING:
            plugin = "text"
        elif tensor.shape.dims:
            return Entry(Kind.TENSOR, tag, partial(numeric, tensor))
        else:
            plugin = "scalars"
    if plugin in _GRAPH_PLUGINS and any(tensor.strings[:1]):
        return graph_entry(tag, _GRAPH_PLUGINS[plugin], tensor.strings[0])
    if plugin not in _PLUGINS:
        return unviewable(plugin)
    kind, decode = _PLUGINS[plugin]
    return Entry(kind, tag, partial(decode, tensor))


def _image(data: bytes) -> list[Image]:
    image = parse("tb.Image", data)
    return [Image(image.encoded, image.width, image.height)]


def _histogram(data: bytes) -> Histogram:
    source = parse("tb.Histogram", data)
    limits, counts = np.array(source.limits, np.float64), np.array(source.counts, np.float64)
    if len(limits) != len(counts):
        raise FormatError(f"it has {len(limits)} bucket limits, but {len(counts)} counts")
    total = _total(counts)
    figures = (source.min, source.max, source.sum / total) if total else (None, None, None)
    left = np.concatenate([np.minimum(limits[:1], source.min), limits[:-1]])
    return Histogram(left, limits, counts, Statistics(total, 0, 0, 0, *figures))


def _total(counts: Any) -> int:
    if not np.all((counts >= 0) & (counts < 2.0**63)):
        raise FormatError("a bucket's count is negative or not finite")
    return round(float(counts.sum()))


def _scalar_tensor(tensor: Any) -> float:
    values = numeric(tensor).values
    if values.size != 1:
        raise FormatError(f"it has {values.size:,} elements, not one")
    return float(values.item())


def _histogram_tensor(tensor: Any) -> Histogram:
    rows = numeric(tensor).values.astype(np.float64)
    if rows.size and (rows.ndim != 2 or rows.shape[1] != 3):
        raise FormatError(f"its shape is {list(rows.shape)}, not [buckets, 3]")
    left, right, counts = rows.reshape(-1, 3).T
    total, filled = _total(counts), counts > 0
    # This form does not record a mean.
    low, high = (float(left[filled].min()), float(right[filled].max())) if total else (None, None)
    return Histogram(left, right, counts, Statistics(total, 0, 0, 0, low, high, None))


def _image_tensor(tensor: Any) -> list[Image]:
    try:
        width, height, *pictures = tensor.strings
        return [Image(picture, int(width), int(height)) for picture in pictures]
    except ValueError:
        raise FormatError("it does not start with a width and a height") from None


def _text_tensor(tensor: Any) -> str:
    cells = shaped(np.array([decoded(text) for text in tensor.strings], object), shape_of(tensor))
    if cells.ndim < 2 or not cells.size:
        return "\n".join(cells.ravel())
    return "\n".join("\t".join(row) for row in cells.reshape(-1, cells.shape[-1]))


_Decoders = dict[str, tuple[Kind, Callable[[Any], Any]]]
_CONTENTS: _Decoders = {
    "scalar": (Kind.SCALAR, float),
    "image": (Kind.IMAGE, _image),
    "histogram": (Kind.HISTOGRAM, _histogram),
}
_PLUGINS: _Decoders = {
    "scalars": (Kind.SCALAR, _scalar_tensor),
    "images": (Kind.IMAGE, _image_tensor),
    "histograms": (Kind.HISTOGRAM, _histogram_tensor),
    "text": (Kind.TEXT, _text_tensor),
}
