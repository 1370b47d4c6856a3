"""safetensors: the length of a JSON header, that header, and the elements."""

from __future__ import annotations

import io
from pathlib import Path
from typing import BinaryIO

import msgspec

from mindinsight.core.errors import FormatError
from mindinsight.formats.checkpoints.contents import Checkpoint, Saved
from mindinsight.formats.dumps.arrays import Layout, checked, numpy_type
from mindinsight.formats.parse_errors import parse_failure

_MOST_HEADER = 100_000_000
_TYPES = {
    "BOOL": "bool",
    "BF16": "bfloat16",
    "C64": "complex64",
    "F8_E4M3": "float8_e4m3fn",
    "F8_E5M2": "float8_e5m2",
    **{f"F{bits}": f"float{bits}" for bits in (16, 32, 64)},
    **{f"I{bits}": f"int{bits}" for bits in (8, 16, 32, 64)},
    **{f"U{bits}": f"uint{bits}" for bits in (8, 16, 32, 64)},
}


class _Entry(msgspec.Struct):
    dtype: str
    shape: tuple[int, ...]
    data_offsets: tuple[int, int]


def is_safetensors(head: bytes) -> bool:
    return head[8:9] == b"{" and int.from_bytes(head[:8], "little") <= _MOST_HEADER


def read(path: Path, file: BinaryIO, into: Checkpoint) -> None:
    start = 8 + int.from_bytes(file.read(8), "little")
    try:
        header = msgspec.json.decode(file.read(start - 8), type=dict[str, msgspec.Raw])
        header.pop("__metadata__", None)
        entries = {name: msgspec.json.decode(raw, type=_Entry) for name, raw in header.items()}
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise FormatError(f"its header is damaged ({parse_failure(error)})") from None
    size = file.seek(0, io.SEEK_END)
    for name, entry in entries.items():
        first, end = (start + offset for offset in entry.data_offsets)
        if end > size:
            raise FormatError("it is cut short")
        try:
            dtype = numpy_type(_TYPES.get(entry.dtype, entry.dtype))
            into.tensors[name] = Saved.of(checked(Layout(path, first, dtype, entry.shape), end))
        except FormatError as error:
            into.skip(name, error)
