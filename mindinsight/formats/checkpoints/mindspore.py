"""MindSpore's .ckpt: protobuf messages, each with a tensor or the next stretch of a large one."""

from __future__ import annotations

import io
from collections.abc import Iterator
from pathlib import Path
from typing import BinaryIO, NamedTuple

import numpy as np

from mindinsight.core.errors import FormatError
from mindinsight.core.text import decoded
from mindinsight.formats.checkpoints.contents import Checkpoint, Saved
from mindinsight.formats.dumps.arrays import Layout, checked, numpy_type
from mindinsight.formats.wire_fields import Field, fields, nested, number
from mindinsight.model.dump import dtype_name
from mindinsight.model.series import Array

_TAG, _TENSOR = 1, 2
_DIMENSION, _TYPE, _CONTENT = 1, 2, 3
_CHECKSUM, _CHECKSUM_BYTES = b"crc_num", 17
_MOST_TEXT, _STRETCH = 1 << 20, 128 << 20


class _Entry(NamedTuple):
    type: str
    shape: tuple[int, ...]
    stretches: list[tuple[int, int]]


def read(path: Path, file: BinaryIO, into: Checkpoint) -> None:
    entries: dict[str, _Entry] = {}
    for value in fields(file, 0, _end(file)):
        parts = {part.number: part for part in _inner(file, value)}
        if _TAG not in parts:
            raise FormatError("it has a value without a name")
        name = decoded(_content(file, parts[_TAG]))
        if _TENSOR not in parts:
            into.skip(name, "it is a MapParameter")
            continue
        entry = _entry(file, parts[_TENSOR])
        if entries.setdefault(name, entry) is not entry:
            entries[name].stretches.extend(entry.stretches)
    for name, entry in entries.items():
        try:
            if entry.type == "str":
                into.settings[name] = _text(file, entry)
            else:
                into.tensors[name] = _tensor(path, entry)
        except FormatError as error:
            into.skip(name, error)


def write_tensor(file: BinaryIO, name: str, values: Array) -> None:
    """A large one is cut into stretches, as MindSpore does."""
    kind = (
        values.dtype.name.replace("uint", "UInt")
        .replace("int", "Int")
        .replace("float", "Float")
        .replace("bool", "Bool")
    )
    start = b"".join(number(_DIMENSION, size) for size in values.shape) + nested(
        _TYPE, kind.encode()
    )
    flat = np.ascontiguousarray(values).reshape(-1).view(np.uint8)
    for offset in range(0, len(flat), _STRETCH):
        tensor = start + nested(_CONTENT, flat[offset : offset + _STRETCH].tobytes())
        file.write(nested(1, nested(_TAG, name.encode()) + nested(_TENSOR, tensor)))


def _end(file: BinaryIO) -> int:
    """With `crc_check`, a checksum follows the messages."""
    size = file.seek(0, io.SEEK_END)
    start = file.seek(max(size - _CHECKSUM_BYTES, 0))
    return start if file.read(len(_CHECKSUM)) == _CHECKSUM else size


def _inner(file: BinaryIO, message: Field) -> Iterator[Field]:
    return fields(file, message.content, message.end)


def _content(file: BinaryIO, field: Field) -> bytes:
    file.seek(field.content)
    return file.read(min(field.end - field.content, _MOST_TEXT))


def _entry(file: BinaryIO, tensor: Field) -> _Entry:
    kind, shape, stretches = "", [], []
    for field in _inner(file, tensor):
        if field.number == _DIMENSION:
            digits = _content(file, field._replace(content=field.start + 1))[:10]
            shape.append(sum((byte & 0x7F) << 7 * place for place, byte in enumerate(digits)))
        elif field.number == _TYPE:
            kind = decoded(_content(file, field))
        elif field.number == _CONTENT:
            stretches.append((field.content, field.end - field.content))
    return _Entry(kind, tuple(shape), stretches)


def _text(file: BinaryIO, entry: _Entry) -> str:
    offset, length = entry.stretches[0] if entry.stretches else (0, 0)
    file.seek(offset)
    return file.read(min(length, _MOST_TEXT)).decode("utf-32-le", "replace").rstrip("\0")


def _tensor(path: Path, entry: _Entry) -> Saved:
    length = sum(length for _, length in entry.stretches)
    shape = (
        () if entry.shape == (0,) and length else entry.shape
    )  # As older releases write scalars.
    layout = checked(Layout(path, 0, numpy_type(dtype_name(entry.type)), shape), length)
    if layout.extent * layout.dtype.itemsize < length:
        raise FormatError("it has more elements than its shape")
    return Saved.of(layout)._replace(stretches=tuple(entry.stretches))
