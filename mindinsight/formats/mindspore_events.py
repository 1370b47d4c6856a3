"""Reading the records of MindSpore's summary files."""

from __future__ import annotations

import json
import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np

from mindinsight.core.errors import FormatError
from mindinsight.core.text import counted, decoded
from mindinsight.formats import landscape_values
from mindinsight.formats.entries import Entry, Event, elements, graph_entry, shaped, unviewable
from mindinsight.formats.value_types import MINDSPORE_NAMES
from mindinsight.formats.wire import parse
from mindinsight.model.series import Kind
from mindinsight.model.values import Histogram, Image, Statistics, Tensor

FILE_VERSION = b"MindSpore.Event:1"
FORMAT_VERSION = 3
"""The version of the fields that we add to MindSpore's format."""
NEWEST_TESTED = (2, 10)


def read_event(payload: bytes) -> Event:
    """Decode one record of a summary file."""
    event = parse("ms.Event", payload)
    entries = [_entry(value) for value in event.summary.value]
    if event.HasField("origin"):
        entries.append(Entry(Kind.LINEAGE, "origin", partial(json_object, event.origin)))
    if event.HasField("graph"):
        entries.append(graph_entry(decoded(event.graph_name) or "graph", "anf.Graph", event.graph))
    if entries:
        return Event(event.step, event.wall_time, entries)
    return Event(
        event.step,
        event.wall_time,
        [],
        is_restart=event.restart,
        is_closing=event.closing,
        mindspore_version=decoded(event.writer.mindspore_version) or None,
        warnings=list(_warnings(event)),
    )


def _entry(value: Any) -> Entry:
    field = value.WhichOneof("content")
    if field is None:
        return unviewable("unknown value")
    kind, decode = _CONTENTS[field]
    return Entry(kind, decoded(value.tag), partial(decode, getattr(value, field)))


def _warnings(event: Any) -> Iterator[str]:
    if event.version and event.version != FILE_VERSION:
        yield (
            f"The file declares the format {decoded(event.version)!r}. "
            f"It is read as {decoded(FILE_VERSION)!r}, so values may be missing."
        )
    if event.writer.format_version > FORMAT_VERSION:
        yield (
            f"MindInsight {decoded(event.writer.mindinsight_version)} wrote this file in a newer "
            "format, so values may be missing. Upgrade MindInsight."
        )
    version = decoded(event.writer.mindspore_version)
    if tuple(map(int, re.findall(r"\d{1,9}", version)[:2])) > NEWEST_TESTED:
        yield (
            f"MindSpore {version} wrote this file. The newest release tested is "
            f"{NEWEST_TESTED[0]}.{NEWEST_TESTED[1]}."
        )
    if event.gap.records:
        lost, cause = counted(event.gap.records, "record"), decoded(event.gap.cause).rstrip()
        if event.version:  # The first record has room for what could not be appended.
            yield f"The training lost at least {lost}, so this file is cut short: {cause}."
        else:
            yield f"The training lost {lost} before this point: {cause}."


def _image(data: bytes) -> list[Image]:
    image = parse("ms.Image", data)
    return [Image(image.encoded, image.width, image.height)]


def _histogram(data: bytes) -> Histogram:
    source = parse("ms.Histogram", data)
    rows = np.array([(b.left, b.width, b.count) for b in source.buckets], np.float64)
    left, width, count = rows.reshape(-1, 3).T
    non_finite = (source.nan_count, source.positive_infinity_count, source.negative_infinity_count)
    finite = source.count - sum(non_finite)
    figures = (source.min, source.max, source.sum / finite) if finite > 0 else (None, None, None)
    with np.errstate(invalid="ignore", over="ignore"):
        return Histogram(left, left + width, count, Statistics(source.count, *non_finite, *figures))


def _tensor(data: bytes) -> Tensor:
    source = parse("ms.Tensor", data)
    name = MINDSPORE_NAMES.get(source.data_type, "float32")
    dtype = np.dtype("float32" if name == "bfloat16" else name)
    if source.HasField("exact"):
        return Tensor(shaped(elements(source.exact, dtype), source.dims), name)
    floats = np.array(source.floats, np.float32)
    with np.errstate(invalid="ignore", over="ignore"):
        flat = floats.astype(dtype)
        if not np.array_equal(flat, floats, equal_nan=True):
            flat = floats  # Rounding to float32 took a large integer out of its type's range.
    return Tensor(shaped(flat, source.dims), name)


def json_object(data: bytes | str) -> dict[str, Any]:
    """Decode a JSON object that a record holds."""
    try:
        value = json.loads(data)
        json.dumps(value, ensure_ascii=False).encode()  # Refuses escapes that are no characters.
    except (ValueError, RecursionError) as error:
        raise FormatError(f"it is not valid JSON ({error})") from None
    if not isinstance(value, dict):
        raise FormatError("it is not a JSON object")
    return value


_CONTENTS: dict[str, tuple[Kind, Callable[[Any], Any]]] = {
    "scalar": (Kind.SCALAR, float),
    "image": (Kind.IMAGE, _image),
    "tensor": (Kind.TENSOR, _tensor),
    "histogram": (Kind.HISTOGRAM, _histogram),
    "landscape": (Kind.LANDSCAPE, partial(landscape_values.decode, _tensor)),
    "text": (Kind.TEXT, decoded),
    "config": (Kind.CONFIG, json_object),
}
