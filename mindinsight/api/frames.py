"""Any table of results as Arrow's or pandas'."""

from __future__ import annotations

import dataclasses
from collections.abc import Iterable, Iterator, Mapping
from enum import Enum
from pathlib import PurePath
from typing import Any

import numpy as np
import pyarrow as pa

from mindinsight.api.comparing import Table
from mindinsight.api.reading import Experiment, Run
from mindinsight.lineage.cells import cell_text
from mindinsight.summary.export import COLUMNS


def to_arrow(data: Any) -> pa.Table:
    """A `pyarrow.Table` of an experiment, a run, a run table, a curve, or any list of results.

    >>> to_arrow(open_profile("runs/a").operators())

    An experiment or a run gives every standing scalar point, as `mindinsight export` does.
    """
    if isinstance(data, (Experiment, Run)):
        return _points([data] if isinstance(data, Run) else data.runs.values())
    if isinstance(data, Table):
        rows = data.rows.values()
        cells = {name: _column([row.get(name) for row in rows]) for name in data.columns}
        return pa.table({"run": pa.array(data.runs, pa.string()), **cells})
    if dataclasses.is_dataclass(data) and (arrays := _arrays(data)):
        return pa.table(arrays)
    if isinstance(data, (str, Mapping)) or not isinstance(data, Iterable):
        raise _no_table(type(data).__name__)
    records = [dict(_cells(row)) for row in data]
    names = dict.fromkeys(name for record in records for name in record)
    # A part that some rows lack is already missing from its own columns.
    parts = {name.rpartition(".")[0] for name in names}
    columns = {name: [record.get(name) for record in records] for name in names}
    return pa.table(
        {
            name: _column(values)
            for name, values in columns.items()
            if name not in parts or any(value is not None for value in values)
        }
    )


def to_pandas(data: Any) -> Any:
    """A `pandas.DataFrame` of whatever `to_arrow` takes."""
    try:
        import pandas  # noqa: F401
    except ModuleNotFoundError as error:
        raise ImportError(
            "to_pandas needs pandas. Install MindInsight with its [pandas] extra, or use to_arrow."
        ) from error
    return to_arrow(data).to_pandas()


def _no_table(what: str) -> TypeError:
    return TypeError(
        f"Expected an Experiment, a Run, a Table, a curve or a list of results, not {what}."
    )


def _points(runs: Iterable[Run]) -> pa.Table:
    name = pa.dictionary(pa.int32(), pa.string())
    schema = pa.schema(zip(COLUMNS, (name, name, pa.int64(), pa.float64(), pa.float64())))
    batches = []
    for run in runs:
        for tag in run.tags():
            first = np.zeros(len(points := run.scalars(tag)), np.int32)
            names = [pa.DictionaryArray.from_arrays(first, [text]) for text in (run.name, tag)]
            batches.append(pa.record_batch([*names, *points.columns], schema=schema))
    return pa.Table.from_batches(batches, schema).unify_dictionaries()


def _fields(result: Any) -> dict[str, Any]:
    names = [field.name for field in dataclasses.fields(result)]
    return {name: getattr(result, name) for name in names if not name.startswith("_")}


def _arrays(result: Any) -> dict[str, Any]:
    """The flat arrays of a curve, if they are all of one length."""
    arrays = {name: one for name, one in _fields(result).items() if isinstance(one, np.ndarray)}
    shapes = {array.shape for array in arrays.values()}
    return arrays if len(shapes) == 1 and len(shapes.pop()) == 1 else {}


def _cells(row: Any, prefix: str = "") -> Iterator[tuple[str, Any]]:
    """A part's own fields get dotted names, such as `split.compute`."""
    if not (cells := _mapping(row)) and not isinstance(row, Mapping):
        raise _no_table(f"a list of {type(row).__name__}")
    for name, value in cells.items():
        if _mapping(value):
            yield from _cells(value, f"{prefix}{name}.")
        else:
            yield f"{prefix}{name}", _plain(value)


def _mapping(value: Any) -> Mapping[Any, Any]:
    """A result's fields. Empty for anything else."""
    if dataclasses.is_dataclass(value):
        return _fields(value)
    if isinstance(value, tuple) and hasattr(value, "_fields"):
        return dict(zip(value._fields, value))
    return value if isinstance(value, Mapping) else {}


def _plain(value: Any) -> Any:
    if parts := _mapping(value):
        return {str(name): _plain(part) for name, part in parts.items()}
    if isinstance(value, Mapping):
        return None
    if isinstance(value, (list, tuple)):
        return [_plain(item) for item in value]
    if isinstance(value, (np.ndarray, np.generic)):
        return value.tolist()
    if isinstance(value, Enum):
        return value.value
    return str(value) if isinstance(value, PurePath) else value


def _column(values: list[Any]) -> pa.Array:
    """Values that share no type become text, so that none is lost."""
    kinds = {type(value) for value in values if value is not None}
    if bool not in kinds or len(kinds) == 1:  # Arrow would take True for 1.0.
        try:
            return pa.array(values)
        except (pa.ArrowException, OverflowError):
            pass
    return pa.array([None if value is None else cell_text(value) for value in values], pa.string())
