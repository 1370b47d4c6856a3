"""The old route for tensors."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

from mindinsight.core.errors import TooLargeError
from mindinsight.core.text import json_number
from mindinsight.model.series import Kind, SeriesKey
from mindinsight.model.values import Tensor, finite_elements, histogram_of
from mindinsight.server.errors import Code, CodedError
from mindinsight.server.legacy.names import loaded_run, series_key
from mindinsight.server.legacy.series import buckets, current_entries
from mindinsight.store.run import Run
from mindinsight.store.store import Store
from mindinsight.summary.export import json_numbers
from mindinsight.summary.slices import MOST_CELLS, parse_slice

_OLD_SPELLING = {"NaN": "NAN", "Infinity": "INF", "-Infinity": "-INF"}


def tensors(
    store: Store,
    train_id: list[str],
    tag: list[str],
    detail: str | None,
    step: int | None,
    dims: str | None,
) -> dict[str, Any]:
    """Shapes; with `detail` also statistics, histograms, or the slice `dims` at `step`."""
    found = []
    for name in train_id:
        run = loaded_run(store, name)
        for old_tag in tag:
            key = series_key(run, Kind.TENSOR, old_tag)
            if detail == "data":
                values = [_data(run, key, step, dims)]
            else:
                entries = current_entries(run, key)
                values = [{**when, "value": _described(tensor, detail)} for when, tensor in entries]
            found.append({"train_id": name, "tag": old_tag, "values": values})
    return {"tensors": found}


def _described(tensor: Tensor, detail: str | None) -> dict[str, Any]:
    value: dict[str, Any] = {"dims": tensor.values.shape, "data_type": f"DT_{tensor.dtype.upper()}"}
    if detail:
        value["statistics"] = _statistics(tensor.values, tensor.values)
    if detail == "histogram":
        value["histogram_buckets"] = buckets(histogram_of(tensor.values))
    return value


def _data(run: Run, key: SeriesKey, step: int | None, dims: str | None) -> dict[str, Any]:
    if step is None or dims is None:
        raise CodedError(Code.MISSING, "detail=data needs step and dims.")
    history = run.history(key)
    positions = history.positions[history.current.step == step].tolist()
    if not positions:
        raise CodedError(Code.TENSOR_STEP, f"{key.tag!r} has no tensor at step {step}.")
    tensor = run.content(key, positions[-1])
    part = np.asarray(tensor.values[parse_slice(dims, tensor.values.shape)])
    if part.size > MOST_CELLS:
        raise TooLargeError(f"The slice has {part.size:,} elements; the limit is {MOST_CELLS:,}.")
    cells = [_OLD_SPELLING.get(cell, cell) for cell in json_numbers(part.ravel())]
    value = {
        **_described(tensor, None),
        "data": np.array(cells, object).reshape(part.shape).tolist(),
        "statistics": _statistics(part, tensor.values),
    }
    wall_time = json_number(float(history.written.wall_time[positions[-1]]))
    return {"step": step, "wall_time": wall_time, "value": value}


def _statistics(part: NDArray[Any], whole: NDArray[Any]) -> dict[str, Any]:
    if whole.dtype == bool:
        true = int(whole.sum())
        overall = {"count": whole.size, "true_count": true, "false_count": whole.size - true}
    else:
        finite, _ = finite_elements(whole)
        # "neg_zero" and "pos_zero" are the old names for below and above zero.
        signs = {"zero": finite == 0, "neg_zero": finite < 0, "pos_zero": finite > 0}
        overall = {**_figures(whole), **{f"{n}_count": int(s.sum()) for n, s in signs.items()}}
    return {**_figures(part), **{f"overall_{name}": value for name, value in overall.items()}}


def _figures(array: NDArray[Any]) -> dict[str, Any]:
    _, figures = finite_elements(array)
    return {
        "max": figures.max or 0.0,
        "min": figures.min or 0.0,
        "avg": figures.mean or 0.0,
        "count": figures.count,
        "nan_count": figures.nan,
        "neg_inf_count": figures.negative_infinity,
        "pos_inf_count": figures.positive_infinity,
    }
