"""Reading a protobuf file without its weights, so that a model of any size takes little memory."""

from __future__ import annotations

import io
from collections.abc import Iterator
from typing import Any, BinaryIO, NamedTuple

from mindinsight.core.errors import FormatError
from mindinsight.formats.mindspore_encoding import nested
from mindinsight.formats.wire import message

_SMALL = 16 << 10
"""A field up to this size is kept whole."""
_MOST_DEPTH = 64
_VARINT, _BYTES = 0, 2
_FIXED_SIZES = {1: 8, 5: 4}


class Field(NamedTuple):
    """The field's key begins at `start`, its content at `content`."""

    number: int
    has_length: bool
    start: int
    content: int
    end: int


def fields(file: BinaryIO, start: int, end: int) -> Iterator[Field]:
    """The fields of the message between two offsets."""
    while start < end:
        file.seek(start)
        head = file.read(20)
        key, place = _varint(head, 0)
        number, wire_type = key >> 3, key & 7
        if not number or wire_type not in (_VARINT, _BYTES, *_FIXED_SIZES):
            raise FormatError(f"it is damaged, or no model: byte {start:,} begins no field")
        size = _FIXED_SIZES.get(wire_type, 0)
        if not size:
            value, place = _varint(head, place)
            size = value if wire_type == _BYTES else 0
        if (following := start + place + size) > end:
            raise FormatError(
                f"it is cut off, or no model: what begins at byte {start:,} lacks its last "
                f"{following - end:,} bytes"
            )
        yield Field(number, wire_type == _BYTES, start, start + place, following)
        start = following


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


def _varint(data: bytes, place: int) -> tuple[int, int]:
    """A number, and the place behind it. One that does not end reaches past the data."""
    value = 0
    for index, byte in enumerate(data[place : place + 10]):
        value |= (byte & 0x7F) << 7 * index
        if byte < 0x80:
            return value, place + index + 1
    return value, len(data) + 1
