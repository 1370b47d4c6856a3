"""Writing the records of MindSpore's summary files."""

from __future__ import annotations

import math
import struct
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from mindinsight.core.version import VERSION
from mindinsight.formats.mindspore_events import FILE_VERSION, FORMAT_VERSION
from mindinsight.formats.value_encoding import ENCODERS, utf8
from mindinsight.formats.wire import message, parse
from mindinsight.formats.wire_fields import nested, varint

_EVENT_START, _FLOAT = struct.Struct("<BdB"), struct.Struct("<f")
_WALL_TIME_KEY, _STEP_KEY, _SUMMARY_KEY, _SCALAR_KEY = 0x09, 0x10, b"\x2a", b"\x1d"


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


def closing(wall_time: float) -> bytes:
    """A record that tells readers that the writer has finished."""
    return _event(wall_time, closing=True)


def restart(wall_time: float, step: int) -> bytes:
    """A record that supersedes all earlier values from a step on."""
    return _event(wall_time, step=step, restart=True)


def origin(wall_time: float, step: int, facts: str) -> bytes:
    """A record that says, as a JSON object, how and where the training was started."""
    return _event(wall_time, step=step, origin=utf8(facts))


def graph(wall_time: float, step: int, name: str, model: bytes) -> bytes:
    """A record with the graph of a serialised model."""
    content = parse("ms.Model", model).graph
    return _event(wall_time, step=step, graph=content, graph_name=utf8(name))


def summary(wall_time: float, step: int, values: Iterable[tuple[str, str, Any]]) -> bytes:
    """A record with values, each given as its field in `ms.Value`, its tag and its content.

    This one message is put together by hand. Importing MindSpore switches protobuf to its
    pure-Python implementation, which takes several times as long for each scalar.
    """
    encoded = b"".join(
        [
            _scalar_start(tag) + _float32(content)
            if field == "scalar"
            else _value(field, tag, content)
            for field, tag, content in values
        ]
    )
    start = _EVENT_START.pack(_WALL_TIME_KEY, wall_time, _STEP_KEY)
    return start + varint(step & 2**64 - 1) + _SUMMARY_KEY + varint(len(encoded)) + encoded


def _value(field: str, tag: str, content: Any) -> bytes:
    number = message("ms.Value").DESCRIPTOR.fields_by_name[field].number
    return nested(1, nested(1, utf8(tag)) + nested(number, ENCODERS[field](content)))


@lru_cache(maxsize=4096)
def _scalar_start(tag: str) -> bytes:
    """All of a scalar value but its last four bytes."""
    return nested(1, nested(1, utf8(tag)) + _SCALAR_KEY + bytes(4))[:-4]


def _float32(value: float) -> bytes:
    try:
        return _FLOAT.pack(value)
    except OverflowError:
        return _FLOAT.pack(math.copysign(math.inf, value))
