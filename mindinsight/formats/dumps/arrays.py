"""Where a tensor's elements are in a file: NumPy's, PyTorch's, or one without a header."""

from __future__ import annotations

import ast
import io
import math
import re
import struct
import zipfile
from collections.abc import Iterator
from functools import lru_cache
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

import ml_dtypes
import numpy as np

from mindinsight.core.errors import FormatError
from mindinsight.core.files import is_inside, opened, unbuffered
from mindinsight.formats.dumps.figures import PIECE, pieces_of
from mindinsight.formats.plain_pickle import read_with_stand_ins
from mindinsight.model.dump import Value
from mindinsight.model.series import Array

_MOST_HEADER, _MOST_DIMENSIONS = 1 << 16, 32
# Beside the step's other files, or in the same step of another of MindSpore's graphs.
_INSIDE = re.compile(r"(?:dump_tensor_data/|\.\./\.\./\d+/\d+/)?[^/\0]+")
_GRAPH_STEP = re.compile(r"/rank_\d+/[^/]+/\d+/\d+$")
_NARROW = ("bfloat16", "float8_e4m3fn", "float8_e5m2", "float8_e4m3fnuz", "float8_e5m2fnuz")
_PLAIN = ("bool", "complex64", "complex128", "float16", "float32", "float64")
_TYPES: dict[str, np.dtype[Any]] = {
    **{name: np.dtype(getattr(ml_dtypes, name)) for name in _NARROW},
    **{name: np.dtype(name) for name in _PLAIN},
    **{f"{u}int{bits}": np.dtype(f"{u}int{bits}") for u in ("", "u") for bits in (8, 16, 32, 64)},
}
_STORAGES = {
    "Float": "float32",
    "Double": "float64",
    "Half": "float16",
    "BFloat16": "bfloat16",
    "Long": "int64",
    "Int": "int32",
    "Short": "int16",
    "Char": "int8",
    "Byte": "uint8",
    "Bool": "bool",
    "ComplexFloat": "complex64",
    "ComplexDouble": "complex128",
}


class Layout(NamedTuple):
    """`strides` count elements, or are None for row by row. `note` is what was assumed."""

    path: Path
    offset: int
    dtype: np.dtype[Any]
    shape: tuple[int, ...]
    strides: tuple[int, ...] | None = None
    note: str = ""

    @property
    def extent(self) -> int:
        """The elements from the first to the last."""
        if self.strides is None or 0 in self.shape:
            return math.prod(self.shape)
        return 1 + sum((size - 1) * stride for size, stride in zip(self.shape, self.strides))

    def mapped(self) -> Array:
        """Only what is looked at is read."""
        if not self.extent:
            return np.empty(self.shape, self.dtype)
        with opened(self.path) as file:
            flat = np.memmap(file, np.uint8, "r", self.offset, self.extent * self.dtype.itemsize)
        strides = self.strides and tuple(stride * self.dtype.itemsize for stride in self.strides)
        return np.ndarray(self.shape, self.dtype, flat, strides=strides)

    def pieces(self) -> Iterator[Array]:
        """Row by row. Each is gone with the next, so a tensor of any size takes little memory."""
        if self.strides is not None:
            yield from pieces_of(np.ascontiguousarray(self.mapped()))
            return
        with unbuffered(self.path)[0] as file:
            file.seek(self.offset)
            buffer = np.empty(min(self.extent, PIECE) * self.dtype.itemsize, np.uint8)
            for left in range(self.extent, 0, -PIECE):
                piece = buffer[: left * self.dtype.itemsize]
                if file.readinto(piece.data) < len(piece):  # type: ignore[attr-defined]
                    raise FormatError("it is cut short")
                yield piece.view(self.dtype)


def numpy_type(name: str) -> np.dtype[Any]:
    if (found := _TYPES.get(name.replace("float8e", "float8_e"))) is None:
        raise FormatError(f"the type {name[:40]!r} is not known")
    return found


def layout_of(folder: Path, value: Value) -> Layout:
    """Raises OSError or FormatError."""
    assert value.stored
    path = folder / value.stored.file
    home = folder.parent.parent if _GRAPH_STEP.search(folder.as_posix()) else folder
    if not _INSIDE.fullmatch(value.stored.file) or not is_inside(path, home):
        raise FormatError("it is outside its step's folder, or a link that leads out of it")
    if value.stored.offset is None and path.suffix == ".pt":
        state = path.stat()
        layout = _torch(path, (state.st_ino, state.st_size, state.st_ctime_ns))
        return checked(layout, state.st_size)
    file, status = unbuffered(path)
    with file:
        if value.stored.offset is not None:
            layout = Layout(path, value.stored.offset, numpy_type(value.dtype), value.shape)
        else:
            layout = _numpy(path, file, value.dtype)
        return checked(layout, status.size)


def checked(layout: Layout, end: int) -> Layout:
    """Its elements must lie before this offset."""
    numbers = (layout.offset, *layout.shape, *(layout.strides or ()))
    if len(layout.shape) > _MOST_DIMENSIONS or any(type(n) is not int or n < 0 for n in numbers):
        raise FormatError("its shape is impossible")
    if layout.offset + layout.extent * layout.dtype.itemsize > end:
        raise FormatError("it is cut short")
    if math.prod(max(size, 1) for size in layout.shape) > max(layout.extent * 1024, 2**24):
        raise FormatError("its shape is far larger than its data")
    return layout


def row_strides(shape: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(math.prod(shape[axis + 1 :]) for axis in range(len(shape)))


def _numpy(path: Path, file: BinaryIO, told: str) -> Layout:
    start = file.read(12)
    if not start.startswith(b"\x93NUMPY") or len(start) < 12:
        raise FormatError("it is no .npy file")
    first = 10 if start[6] == 1 else 12
    length = int.from_bytes(start[8:first], "little")
    try:
        header = ast.literal_eval(
            (start[first:] + file.read(min(length, _MOST_HEADER)))[:length].decode()
        )
        code, shape, is_fortran = (
            str(header["descr"]),
            tuple(header["shape"]),
            header["fortran_order"],
        )
        dtype, note = _described(code, told)
        strides = tuple(math.prod(shape[:axis]) for axis in range(len(shape)))
    except (ValueError, SyntaxError, TypeError, KeyError, MemoryError, RecursionError):
        raise FormatError("its header is damaged") from None
    return Layout(path, first + length, dtype, shape, strides if is_fortran else None, note)


def _described(code: str, told: str) -> tuple[np.dtype[Any], str]:
    """NumPy has no codes for the narrow floats, so frameworks write them as voids, or as `f1`."""
    if (bare := code.lstrip("<>|=")) not in ("V1", "V2", "f1", "T2"):
        if (dtype := np.dtype(code if len(code) < 6 else "O")).kind not in "biufc":
            raise FormatError(f"its elements are no numbers, but {code[:40]}")
        return dtype, ""
    named = _TYPES.get(told.replace("float8e", "float8_e"))
    if named is not None and named.name in _NARROW and named.itemsize == int(bare[1]):
        return named, ""
    name = "bfloat16" if bare[1] == "2" else "float8_e5m2" if bare == "f1" else "float8_e4m3fn"
    return _TYPES[name], f"The file's type {code!r} is taken to be {name}."


class TorchView(NamedTuple):
    """A pickled tensor. Its `storage` is `("storage", type, key, …)`."""

    storage: Any
    offset: int
    shape: Any
    strides: Any
    dtype: Any = None

    def layout(self, path: Path, start: int) -> Layout:
        """The storage begins at `start`."""
        dtype, shape = numpy_type(self.dtype or self.storage[1]), tuple(self.shape)
        rows = row_strides(shape)
        strides = tuple(stride for stride, _ in zip(self.strides, rows))
        if len(strides) < len(rows):
            raise FormatError("its shape is impossible")
        offset = start + self.offset * dtype.itemsize
        return Layout(path, offset, dtype, shape, None if strides == rows else strides)


TORCH_STAND_INS: dict[str, Any] = {
    "collections.OrderedDict": dict,
    "torch._utils._rebuild_tensor_v2": lambda *given: TorchView(*given[:4]),
    "torch._utils._rebuild_tensor_v3": lambda *given: TorchView._make([*given[:4], given[6]]),
    "torch._utils._rebuild_parameter": lambda *given: given[0],
    "torch.storage.UntypedStorage": "uint8",
    **{f"torch.{name}Storage": dtype for name, dtype in _STORAGES.items()},
    **{f"torch.{name}": name for name in _TYPES},
}
TORCH_DAMAGE = (zipfile.BadZipFile, KeyError, TypeError, IndexError, AttributeError, struct.error)


def torch_members(archive: zipfile.ZipFile) -> dict[str, zipfile.ZipInfo]:
    """By their names within the one folder that holds them."""
    return {one.filename.partition("/")[2]: one for one in archive.infolist()}


def member_start(file: BinaryIO, member: zipfile.ZipInfo) -> int:
    if member.compress_type != zipfile.ZIP_STORED:
        raise FormatError("it was compressed after PyTorch wrote it")
    file.seek(member.header_offset + 26)
    lengths: tuple[int, ...] = struct.unpack("<HH", file.read(4))
    return member.header_offset + 30 + sum(lengths)


@lru_cache(1 << 14)
def _torch(path: Path, _state: object) -> Layout:
    """What `torch.save` writes for a tensor: a zip with a pickle, and the plain elements.

    It is remembered for the file's state, since opening a zip costs more than most tensors do.
    """
    try:
        with opened(path) as file, zipfile.ZipFile(file) as archive:
            members = torch_members(archive)
            with archive.open(members["data.pkl"]) as pickled:
                view = read_with_stand_ins(io.BytesIO(pickled.read(_MOST_HEADER)), TORCH_STAND_INS)
            if not isinstance(view, TorchView):
                raise FormatError("it holds something else than one tensor")
            return view.layout(path, member_start(file, members[f"data/{view.storage[2]}"]))
    except TORCH_DAMAGE:
        raise FormatError("it is no tensor that torch.save wrote") from None
