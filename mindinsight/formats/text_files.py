"""Text as people and programs save it: UTF-8 or UTF-16, with or without a mark, or gzipped."""

from __future__ import annotations

import codecs
import io
import zlib
from collections.abc import Callable, Generator, Iterator
from functools import partial
from itertools import chain
from pathlib import Path
from typing import BinaryIO, TypeVar

import msgspec

from mindinsight.core.errors import FormatError
from mindinsight.core.files import opened

T = TypeVar("T")
MOST_DOCUMENT_BYTES = 256 << 20
LONGEST_LINE = 64 << 20
MOST_GROWTH, _FREELY_UNPACKED = 200, 16 << 20
"""How much larger a gzip file may become, once it is past a size that does no harm."""
GZIP = b"\x1f\x8b"

_PIECE = 1 << 20
_PACKED_PIECE = 1 << 16
_END_OF_FILE = "\x1a"  # Windows' `copy` appends it.


class CompressionError(FormatError):
    """What precedes the damage is sound."""


def encoding_of(head: bytes) -> str:
    is_utf16 = head.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return "utf-16" if is_utf16 else "utf-8-sig"


def text_of(data: bytes, errors: str = "strict") -> str:
    """Raises FormatError with the first line that has another encoding."""
    try:
        return data.decode(encoding_of(data), errors).rstrip(_END_OF_FILE)
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise FormatError(f"line {line} is not UTF-8; save the file in that encoding") from None


def lines(path: Path) -> Generator[str, None, None]:
    """Each with its ending, as `csv` wants them. A byte that is no UTF-8 is shown as `\\xNN`."""
    with opened(path) as file:
        encoding = encoding_of(file.read(2))
        file.seek(0)
        with io.TextIOWrapper(file, encoding, "backslashreplace", newline="") as text:
            for number, line in enumerate(iter(partial(text.readline, LONGEST_LINE + 1), ""), 1):
                if len(line) > LONGEST_LINE:
                    raise FormatError(f"line {number} is longer than {LONGEST_LINE >> 20} MiB")
                yield line.rstrip(_END_OF_FILE)


def pieces(path: Path, report: Callable[[float], None] = lambda _: None) -> Iterator[bytes]:
    """A file's text as UTF-8, gzipped or not. Damaged compression raises after what precedes it."""
    with opened(path) as file:
        is_packed, size = file.read(2) == GZIP, file.seek(0, io.SEEK_END)
        file.seek(0)
        raw = _unpacked(file) if is_packed else iter(partial(file.read, _PIECE), b"")
        for piece in _as_utf8(raw):
            yield piece.removesuffix(_END_OF_FILE.encode()) if file.tell() >= size else piece
            report(min(file.tell() / max(size, 1), 1))


def whole_text(path: Path) -> bytearray:
    text = bytearray()
    for piece in pieces(path):
        text += piece
        if len(text) > MOST_DOCUMENT_BYTES:
            raise FormatError(f"it is larger than {MOST_DOCUMENT_BYTES >> 20} MiB")
    return text


def _as_utf8(raw: Iterator[bytes]) -> Iterator[bytes]:
    if not (first := next(raw, b"")):
        return iter(())
    if encoding_of(first) == "utf-16":
        return map(str.encode, codecs.iterdecode(chain([first], raw), "utf-16", "replace"))
    return chain([first.removeprefix(codecs.BOM_UTF8)], raw)


def _unpacked(file: BinaryIO) -> Iterator[bytes]:
    inflater, packed, size = zlib.decompressobj(31), b"", 0
    while packed := packed or file.read(_PACKED_PIECE):
        if inflater.eof:
            if not packed.startswith(GZIP):
                return
            inflater = zlib.decompressobj(31)
        try:
            piece = inflater.decompress(packed, _PIECE)
        except zlib.error as error:
            raise CompressionError(f"its compressed data is damaged ({error})") from None
        packed = inflater.unused_data if inflater.eof else inflater.unconsumed_tail
        size += len(piece)
        if size > max(_FREELY_UNPACKED, MOST_GROWTH * (file.tell() - len(packed))):
            raise FormatError(
                f"it unpacks to more than {MOST_GROWTH} times its size; if that is right, unpack it"
            )
        if piece:
            yield piece
    yield inflater.flush()


def document(path: Path, shape: type[T]) -> T:
    """A whole JSON file."""
    return msgspec.json.decode(whole_text(path), type=shape, strict=False)
