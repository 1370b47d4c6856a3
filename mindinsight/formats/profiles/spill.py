"""Tables that wait on disk, so that only the columns in use take memory."""

from __future__ import annotations

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from mindinsight.model.trace import Array

_BUFFERED_ROWS = 50_000


class Spill:
    """Columns of one length, by name. Rows keep the order in which they came."""

    def __init__(self, stem: Path, **dtypes: Any) -> None:
        self._stem = stem
        self.dtypes = {name: np.dtype(dtype) for name, dtype in dtypes.items()}
        self._rows: list[tuple[float, ...]] = []
        self._written = 0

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
        dtype = self.dtypes[name]
        if first >= last:
            return np.empty(0, dtype)
        return np.fromfile(self._path(name), dtype, last - first, offset=first * dtype.itemsize)

    def __getitem__(self, name: str) -> Array:
        return self.part(name, slice(None))

    def __setitem__(self, name: str, values: Array) -> None:
        """Replace a column, or add one."""
        self._flush()
        self.dtypes[name] = values.dtype
        self._path(name).write_bytes(np.ascontiguousarray(values).data)

    def drop(self, name: str) -> None:
        del self.dtypes[name]
        self._path(name).unlink(missing_ok=True)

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
        for name, values in zip(self.dtypes, filled):
            with open(self._path(name), "ab") as file:
                file.write(np.ascontiguousarray(values).data)
        self._written += len(filled[0])

    def _path(self, name: str) -> Path:
        return self._stem.with_suffix(f".{name}")


def records(**columns: Array) -> Array:
    """Columns as one structured array."""
    dtype = [(name, values.dtype) for name, values in columns.items()]
    table = np.empty(len(next(iter(columns.values()))), dtype)
    for name, values in columns.items():
        table[name] = values
    return table
