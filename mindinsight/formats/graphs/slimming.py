"""Reading a protobuf file without its weights, so that a model of any size takes little memory."""

from __future__ import annotations

import io
from typing import Any, BinaryIO

from mindinsight.core.errors import FormatError
from mindinsight.formats.wire import message
from mindinsight.formats.wire_fields import fields, nested

_SMALL = 16 << 10
"""A field up to this size is kept whole."""
_MOST_DEPTH = 64


def slimmed(file: BinaryIO, name: str) -> bytes:
    """The named message, without large fields that are not messages themselves."""
    return _slimmed(file, message(name).DESCRIPTOR, 0, file.seek(0, io.SEEK_END), 0)


def _slimmed(file: BinaryIO, descriptor: Any, start: int, end: int, depth: int) -> bytes:
    if depth > _MOST_DEPTH:
        raise FormatError(f"its messages are nested more than {_MOST_DEPTH} deep")
    parts = []
    for field in fields(file, start, end):
        if field.end - field.content > _SMALL:
            parts.append(_read(file, start, field.start))
            start = field.end
            known = descriptor.fields_by_number.get(field.number)
            if known and known.message_type:
                inner = _slimmed(file, known.message_type, field.content, field.end, depth + 1)
                parts.append(nested(field.number, inner))
    return b"".join([*parts, _read(file, start, end)])


def _read(file: BinaryIO, start: int, end: int) -> bytes:
    file.seek(start)
    return file.read(end - start)
