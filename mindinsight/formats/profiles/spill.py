"""Tables that wait on disk once they are large, so that only the columns in use take memory."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mindinsight.model.series import Array

_BUFFERED_ROWS = 50_000
MEMORY_ROWS = 1_000_000


class _Column:
    """It is in memory until it has more than MEMORY_ROWS. What is read from it is a copy."""

    def __init__(self, path: Path, dtype: np.dtype[Any]) -> None:
        self._path, self.dtype = path, dtype
        self._data: bytearray | None = bytearray()

    def append(self, values: Array) -> None:
        data = np.ascontiguousarray(values).data
        if (
            self._data is not None
            and len(self._data) + data.nbytes <= MEMORY_ROWS * values.itemsize
        ):
            self._data += data
            return
        with open(self._path, "ab" if self._data is None else "wb") as file:
            file.writelines((self._data or b"", data))
        self._data = None

    def read(self, first: int, count: int) -> Array:
        offset = first * self.dtype.itemsize
        if self._data is None:
            return np.fromfile(self._path, self.dtype, count, offset=offset)
        return np.frombuffer(self._data, self.dtype, count, offset).copy()

    def remove(self) -> None:
        self._path.unlink(missing_ok=True)


class Spill:
    """Columns of one length, by name. Rows keep the order in which they came."""

    def __init__(self, stem: Path, **dtypes: Any) -> None:
        self._stem = stem
        self._columns = {name: self._column(name, dtype) for name, dtype in dtypes.items()}
        self._rows: list[tuple[float, ...]] = []
        self._written = 0

    @property
    def dtypes(self) -> dict[str, np.dtype[Any]]:
        return {name: column.dtype for name, column in self._columns.items()}

    def __len__(self) -> int:
        return self._written + len(self._rows)

    def add(self, *row: float) -> None:
        self._rows.append(row)
        if len(self._rows) >= _BUFFERED_ROWS:
            self._flush()

    def extend(self, **columns: ArrayLike) -> None:
        """A column may be one value for all rows."""
        self._flush()
        self._append([np.asarray(columns[name], dtype) for name, dtype in self.dtypes.items()])

    def part(self, name: str, rows: slice) -> Array:
        self._flush()
        first, last, _ = rows.indices(self._written)
        column = self._columns[name]
        return column.read(first, last - first) if first < last else np.empty(0, column.dtype)

    def __getitem__(self, name: str) -> Array:
        return self.part(name, slice(None))

    def __setitem__(self, name: str, values: Array) -> None:
        """Replace a column, or add one."""
        self._flush()
        self._columns[name] = self._column(name, values.dtype)
        self._columns[name].append(values)

    def drop(self, name: str) -> None:
        self._columns.pop(name).remove()

    def take(self, rows: Array) -> None:
        """Keep these rows, in this order."""
        for name in self.dtypes:
            self[name] = self[name][rows]
        self._written = len(rows)

    def records(self, rows: slice = slice(None), names: tuple[str, ...] = ()) -> Array:
        """Rows as one structured array, of all columns unless some are named."""
        return records(**{name: self.part(name, rows) for name in names or self.dtypes})

    def _flush(self) -> None:
        if self._rows:
            table, self._rows = np.array(self._rows, list(self.dtypes.items())), []
            self._append([table[name] for name in self.dtypes])

    def _append(self, columns: list[Array]) -> None:
        filled = np.broadcast_arrays(*columns)
        for column, values in zip(self._columns.values(), filled):
            column.append(values)
        self._written += len(filled[0])

    def _column(self, name: str, dtype: Any) -> _Column:
        return _Column(self._stem.with_suffix(f".{name}"), np.dtype(dtype))


def records(**columns: Array) -> Array:
    """Columns as one structured array."""
    dtype = [(name, values.dtype) for name, values in columns.items()]
    table = np.empty(len(next(iter(columns.values()))), dtype)
    for name, values in columns.items():
        table[name] = values
    return table
