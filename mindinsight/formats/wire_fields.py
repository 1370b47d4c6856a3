"""Protobuf's fields one by one, for messages too large to parse or too slow to build."""

from __future__ import annotations

from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

from mindinsight.core.errors import FormatError

_VARINT, _BYTES = 0, 2
_SINGLE_BYTES = [bytes([byte]) for byte in range(256)]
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
        key, place = _read_varint(head, 0)
        number, wire_type = key >> 3, key & 7
        if not number or wire_type not in (_VARINT, _BYTES, *_FIXED_SIZES):
            raise FormatError(f"it is damaged, or no model: byte {start:,} begins no field")
        size = _FIXED_SIZES.get(wire_type, 0)
        if not size:
            value, place = _read_varint(head, place)
            size = value if wire_type == _BYTES else 0
        if (following := start + place + size) > end:
            raise FormatError(
                f"it is cut off, or no model: what begins at byte {start:,} lacks its last "
                f"{following - end:,} bytes"
            )
        yield Field(number, wire_type == _BYTES, start, start + place, following)
        start = following


def _read_varint(data: bytes, place: int) -> tuple[int, int]:
    """A number, and the place behind it. One that does not end reaches past the data."""
    value = 0
    for index, byte in enumerate(data[place : place + 10]):
        value |= (byte & 0x7F) << 7 * index
        if byte < 0x80:
            return value, place + index + 1
    return value, len(data) + 1


def varint(number: int) -> bytes:
    encoded = b""
    while number > 0x7F:
        encoded += _SINGLE_BYTES[number & 0x7F | 0x80]
        number >>= 7
    return encoded + _SINGLE_BYTES[number]


def number(field: int, value: int) -> bytes:
    """A field that holds an integer from 0."""
    return varint(field << 3) + varint(value)


def nested(field: int, content: bytes) -> bytes:
    """A field that holds bytes or a message."""
    return varint(field << 3 | 2) + varint(len(content)) + content
