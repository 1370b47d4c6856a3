"""Writing every scalar point as CSV, JSON or Parquet."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from typing import Any, BinaryIO, NamedTuple

import msgspec
import numpy as np
from numpy.typing import NDArray

from mindinsight.core.text import csv_field, json_number
from mindinsight.model.series import Kind, Points, SeriesKey
from mindinsight.store.run import Run
from mindinsight.store.series_reader import SeriesReader

COLUMNS = ("run", "tag", "step", "wall_time", "value")
_TEXT_ROWS = 1 << 16
_ROW_GROUP = 1 << 20


class Series(NamedTuple):
    run: str
    tag: str
    points: Points


def scalar_points(run: Run, tag: str, superseded: bool) -> Points:
    """The current points, or with `superseded` all points in write order."""
    key = SeriesKey(Kind.SCALAR, tag)
    return run.read(key, SeriesReader.written) if superseded else run.points(key)


def select(runs: Iterable[Run], tags: Sequence[str], superseded: bool) -> Iterator[Series]:
    """The runs' scalar series, read one at a time. No tags means all."""
    for run, tag in _chosen(runs, tags):
        yield Series(run.name, tag, scalar_points(run, tag, superseded))


def superseded_count(runs: Iterable[Run], tags: Sequence[str]) -> int:
    return sum(
        run.stats(SeriesKey(Kind.SCALAR, tag)).superseded for run, tag in _chosen(runs, tags)
    )


def _chosen(runs: Iterable[Run], tags: Sequence[str]) -> Iterator[tuple[Run, str]]:
    wanted = set(tags)
    return (
        (run, tag) for run in runs for tag in run.tags(Kind.SCALAR) if not wanted or tag in wanted
    )


def json_numbers(array: NDArray[Any]) -> list[Any]:
    """A flat array as a list in which non-finite numbers are spelled out."""
    values: list[Any] = array.tolist()
    if array.dtype.kind == "f":
        for position in np.flatnonzero(~np.isfinite(array)).tolist():
            values[position] = json_number(values[position])
    return values


def _row_batches(columns: Sequence[NDArray[Any]]) -> Iterator[Iterator[tuple[Any, ...]]]:
    for start in range(0, len(columns[0]), _TEXT_ROWS):
        yield zip(*(json_numbers(column[start : start + _TEXT_ROWS]) for column in columns))


def csv_lines(names: Sequence[str], columns: Sequence[NDArray[Any]]) -> Iterator[bytes]:
    """Lines that begin with some names, followed by numbers."""
    prefix = "".join(f"{csv_field(name)}," for name in names).encode()
    for rows in _row_batches(columns):
        # The JSON encoder spells floats exactly, and several times faster than `repr`.
        text = msgspec.json.encode(list(rows))[2:-2].replace(b'"', b"")
        yield prefix + text.replace(b"],[", b"\n" + prefix) + b"\n"


def as_csv(series: Iterable[Series]) -> Iterator[bytes]:
    yield ",".join(COLUMNS).encode() + b"\n"
    for run, tag, points in series:
        yield from csv_lines((run, tag), points.columns)


class _Row(msgspec.Struct, gc=False):
    run: str
    tag: str
    step: int
    wall_time: Any
    value: Any


def as_json(series: Iterable[Series]) -> Iterator[bytes]:
    """An array with an object for each point."""
    separator = b""
    yield b"["
    for run, tag, points in series:
        for rows in _row_batches(points.columns):
            yield separator + msgspec.json.encode([_Row(run, tag, *row) for row in rows])[1:-1]
            separator = b","
    yield b"]\n"


def write_parquet(series: Iterable[Series], output: BinaryIO) -> None:
    import pyarrow as pa  # Slow to import, and needed for nothing else here.
    from pyarrow import parquet

    name = pa.dictionary(pa.int32(), pa.string())
    schema = pa.schema(zip(COLUMNS, (name, name, pa.int64(), pa.float64(), pa.float64())))

    def names(texts: list[str], sizes: list[int]) -> Any:
        distinct, numbers = np.unique(np.array(texts, object), return_inverse=True)
        return pa.DictionaryArray.from_arrays(np.repeat(numbers.astype(np.int32), sizes), distinct)

    # Without the Arrow schema, readers see `run` and `tag` as plain text.
    options = {"use_dictionary": ["run", "tag"], "store_schema": False, "write_statistics": False}
    with parquet.ParquetWriter(output, schema, **options) as writer:
        for group in _row_groups(series):
            sizes = [len(one.points) for one in group]
            columns = [names([getattr(one, key) for one in group], sizes) for key in COLUMNS[:2]]
            columns += [
                pa.chunked_array([getattr(one.points, key) for one in group]) for key in COLUMNS[2:]
            ]
            writer.write_table(pa.Table.from_arrays(columns, schema=schema))


def _row_groups(series: Iterable[Series]) -> Iterator[list[Series]]:
    group: list[Series] = []
    size = 0
    for one in series:
        group.append(one)
        size += len(one.points)
        if size >= _ROW_GROUP:
            yield group
            group, size = [], 0
    if group:
        yield group
