"""An imported profile in the cache: tables in small compressed blocks, inside one zip file.

A zip gives each block a checksum and a name. Blocks are whole rows, so that a viewport costs one
read for each line of the timeline, however long the trace is.
"""

from __future__ import annotations

import zipfile
from bisect import bisect_left, bisect_right
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cached_property
from pathlib import Path
from typing import IO, Any

import msgspec
import numpy as np

from mindinsight.core.errors import FormatError
from mindinsight.model.series import Array

TRACE_CACHE_VERSION = 3
BLOCK_ROWS = 4096

_LAYOUTS = "layouts"
_MOST_PENDING = 64
_DAMAGE = (zipfile.BadZipFile, KeyError, OSError, EOFError, ValueError, RuntimeError)


class DamagedCacheError(FormatError):
    """The profile must be imported again."""


class _Layout(msgspec.Struct):
    """`fences` has the sort key of each block's first row."""

    columns: list[tuple[str, str]]
    sorted_by: tuple[str, ...]
    length: int = 0
    fences: list[tuple[int, ...]] = []


def _codec() -> Any:
    import pyarrow  # Slow to import.

    return pyarrow.Codec("lz4")


class TraceWriter:
    """Another core compresses and writes while the caller goes on."""

    def __init__(self, file: IO[bytes]) -> None:
        self._zip, self._pool = zipfile.ZipFile(file, "w"), ThreadPoolExecutor(1)
        self._codec = self._pool.submit(_codec)
        self._pending: deque[Future[None]] = deque()
        self._layouts: dict[str, _Layout] = {}

    def put(self, name: str, data: bytes) -> None:
        if len(self._pending) >= _MOST_PENDING:
            self._pending.popleft().result()
        self._pending.append(self._pool.submit(self._write, name, data))

    def _write(self, name: str, data: bytes) -> None:
        size = len(data).to_bytes(8, "little")
        self._zip.writestr(name, size + self._codec.result().compress(data, asbytes=True))

    def put_table(self, name: str, parts: Iterable[Array], sorted_by: tuple[str, ...] = ()) -> None:
        """There is at least one part. All but the last are a whole number of blocks."""
        for part in parts:
            columns = [(column, dtype) for column, dtype, *_ in part.dtype.descr]
            layout = self._layouts.setdefault(name, _Layout(columns, sorted_by))
            for first in range(0, len(part), BLOCK_ROWS):
                block = part[first : first + BLOCK_ROWS]
                self.put(f"{name}/{len(layout.fences)}", block.tobytes())
                layout.fences.append(tuple(int(block[key][0]) for key in sorted_by))
            layout.length += len(part)

    def __enter__(self) -> TraceWriter:
        return self

    def __exit__(self, *error: object) -> None:
        with self._zip, self._pool:
            self.put(_LAYOUTS, msgspec.json.encode(self._layouts))
            for write in self._pending:
                write.result()


class TraceFile:
    """Any thread may read. The file stays open, so the cache may drop it meanwhile."""

    def __init__(self, path: Path) -> None:
        try:
            self._zip = zipfile.ZipFile(path)
            is_whole = self._zip.testzip() is None
        except _DAMAGE:
            is_whole = False
        if not is_whole:
            raise DamagedCacheError("The profile is not in the cache.")
        self._codec = _codec()
        layouts = msgspec.json.decode(self.get(_LAYOUTS), type=dict[str, _Layout])
        self.tables = {name: Table(self, name, layout) for name, layout in layouts.items()}
        self.is_damaged = False

    def get(self, name: str) -> bytes:
        try:
            packed = memoryview(self._zip.read(name))
        except _DAMAGE:
            self.is_damaged = True
            raise DamagedCacheError(
                "The profile's cache was damaged while it was open. Open it again."
            ) from None
        size = int.from_bytes(packed[:8], "little")
        data: bytes = self._codec.decompress(packed[8:], size, asbytes=True)
        return data


class Table:
    """Rows come as a structured array."""

    def __init__(self, file: TraceFile, name: str, layout: _Layout) -> None:
        self._file, self._name, self._layout = file, name, layout
        self._dtype = np.dtype(layout.columns)

    def __len__(self) -> int:
        return self._layout.length

    def __getitem__(self, row: int) -> Any:
        return self._blocks(row // BLOCK_ROWS, row // BLOCK_ROWS + 1)[row % BLOCK_ROWS]

    @cached_property
    def whole(self) -> Array:
        """Kept in memory, so only for tables that do not grow with the number of slices."""
        return self._blocks(0, len(self._layout.fences))

    def parts(self, first: int = 0, last: int | None = None) -> Iterator[tuple[int, Array]]:
        """Some blocks at a time, each time with the number of the first row."""
        last = len(self._layout.fences) if last is None else last
        for block in range(first, last, 64):
            yield block * BLOCK_ROWS, self._blocks(block, min(block + 64, last))

    def around(self, low: tuple[int, ...], high: tuple[int, ...]) -> Iterator[tuple[int, Array]]:
        """The blocks that hold the rows between two keys, and the row before them."""
        fences = self._layout.fences
        return self.parts(max(bisect_left(fences, low) - 1, 0), bisect_right(fences, high))

    def take(self, rows: Array) -> Array:
        """Each block is read once."""
        taken, order = np.empty(len(rows), self._dtype), np.argsort(rows)
        blocks, firsts = np.unique(rows[order] // BLOCK_ROWS, return_index=True)
        for block, own in zip(blocks.tolist(), np.split(order, firsts[1:])):
            taken[own] = self._blocks(block, block + 1)[rows[own] % BLOCK_ROWS]
        return taken

    def _blocks(self, first: int, last: int) -> Array:
        data = b"".join(self._file.get(f"{self._name}/{block}") for block in range(first, last))
        return np.frombuffer(data, self._dtype)
