"""The framing that MindSpore's and TensorBoard's event files share.

A record is its payload's length (8 bytes), a checksum of that length (4), the payload, and a
checksum of the payload (4). All are little-endian, and checksums are masked CRC-32C.
"""

from __future__ import annotations

import struct
from collections.abc import Iterator
from enum import Enum
from functools import lru_cache
from typing import BinaryIO

import google_crc32c

from mindinsight.core.text import counted

HEADER_SIZE = 12
FRAME_SIZE = 16
MAX_PAYLOAD = 1 << 30

_HEADER = struct.Struct("<QI")
_CHECKSUM = struct.Struct("<I")
# Small enough to stay in the processor's cache between reading and scanning.
_WINDOW = 1 << 19


class Fault(Enum):
    """Why there is no record at an offset."""

    INCOMPLETE = "the record is cut short"
    LENGTH = "the record's length is damaged"
    ABSURD = "the record claims a length above the limit of 1 GiB"
    PAYLOAD = "the record does not match its checksum"


def _checksum(data: bytes) -> int:
    crc: int = google_crc32c.value(data)
    return ((crc >> 15 | crc << 17) + 0xA282EAD8) & 0xFFFFFFFF


@lru_cache(maxsize=1024)
def _header(size: int) -> bytes:
    return _HEADER.pack(size, _checksum(size.to_bytes(8, "little")))


def frame(payload: bytes) -> bytes:
    """Wrap a payload as a record."""
    return b"".join((_header(len(payload)), payload, _CHECKSUM.pack(_checksum(payload))))


class RecordFile:
    """Reads records at any offset within the first `size` bytes of an open file."""

    def __init__(self, file: BinaryIO, size: int, window: int = _WINDOW) -> None:
        self.size = size
        self._file = file
        self._window_size = window
        self._window = b""
        self._start = 0

    def _buffered(self, offset: int, least: int) -> tuple[bytes, int]:
        """Buffered bytes, and the position in them from which `least` bytes at `offset` lie."""
        position = offset - self._start
        if position < 0 or position + least > len(self._window):
            self._file.seek(offset)
            wanted = min(max(least, self._window_size), self.size - offset)
            self._window, self._start, position = self._file.read(max(wanted, 0)), offset, 0
        return self._window, position

    def read(self, offset: int, size: int) -> bytes:
        """Up to `size` bytes at an offset."""
        window, position = self._buffered(offset, size)
        return window[position : position + size]

    def peek(self, offset: int, size: int) -> bytes:
        """Like `read`, but past the buffer, which stays as it is."""
        self._file.seek(offset)
        return self._file.read(size)

    def record_window(self, offset: int) -> tuple[bytes, int]:
        """Buffered bytes and a record's position in them. Only a large record may be cut."""
        length = int.from_bytes(self.read(offset, 8), "little")
        return self._buffered(offset, min(FRAME_SIZE + length, _WINDOW, self.size - offset))

    def payload(self, offset: int) -> bytes | Fault:
        """The verified payload of the record at an offset."""
        header = self.read(offset, HEADER_SIZE)
        if len(header) < HEADER_SIZE:
            # The upper half of a possible length is zero, so other text is known for damage early.
            return Fault.LENGTH if any(header[4:8]) else Fault.INCOMPLETE
        length, expected = _HEADER.unpack(header)
        if _checksum(header[:8]) != expected:
            return Fault.LENGTH
        if length > MAX_PAYLOAD:
            return Fault.ABSURD
        if offset + FRAME_SIZE + length > self.size:
            return Fault.INCOMPLETE
        window, start = self._buffered(offset + HEADER_SIZE, length + _CHECKSUM.size)
        if start + length + _CHECKSUM.size > len(window):  # The file shrank while we read it.
            return Fault.INCOMPLETE
        payload = window[start : start + length]
        if _checksum(payload) != _CHECKSUM.unpack_from(window, start + length)[0]:
            return Fault.PAYLOAD
        return payload

    def next_record(self, after: int) -> int | None:
        """The offset of the first whole and valid record that starts beyond `after`."""
        for offset in self._possible_headers(after + 1):
            if not isinstance(self.payload(offset), Fault):
                return offset
        return None

    def damage(self, start: int, fault: Fault) -> tuple[int | None, str]:
        """Where the records go on after a fault, if they do, and what to tell the user.

        There is nothing to tell of a record that the writer is in the middle of.
        """
        following = self.next_record(start)
        if following is None and fault is Fault.INCOMPLETE:
            return None, ""
        end = self.size if following is None else following
        size = counted(end - start, "byte")
        cause = "they are all zero" if self.is_zero(start, end) else fault.value
        if following is not None:
            return following, f"Skipped {size}: {cause}."
        if start == 0 and cause == Fault.LENGTH.value:
            return None, f"This is not an event file: there is no valid record in its {size}."
        return None, f"Skipped the last {size}: {cause}. They are read again if the file changes."

    def is_zero(self, start: int, end: int) -> bool:
        """Whether a range holds nothing but zero bytes."""
        blocks = (self.read(at, min(_WINDOW, end - at)) for at in range(start, end, _WINDOW))
        return all(block.count(0) == len(block) for block in blocks)

    def _possible_headers(self, start: int) -> Iterator[int]:
        """Offsets at which a length's upper half is zero and its checksum is not."""
        import numpy as np  # The writer process frames records, and must start quickly.

        span = 4096  # Most damage is short; the search widens if this one is not.
        while start + FRAME_SIZE <= self.size:
            zero = np.frombuffer(self.read(start, span + HEADER_SIZE - 1), np.uint8) == 0
            word = zero[:-3] & zero[1:-2] & zero[2:-1] & zero[3:]
            yield from (start + np.flatnonzero(word[4:-4] & ~word[8:])).tolist()
            start += span
            span = min(span * 4, _WINDOW)
