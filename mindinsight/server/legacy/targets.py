"""The old route for the importance of hyper-parameters, which there is |Pearson's r|."""

from __future__ import annotations

import math
from typing import Any

import numpy as np

from mindinsight.lineage.cells import is_number
from mindinsight.model.series import Floats
from mindinsight.server.legacy.lineage_records import Record
from mindinsight.server.legacy.lineage_search import found, request_object
from mindinsight.store.store import Store

_NOT_ALL_NUMBERS, _TOO_FEW_SAMPLES, _NO_CORRELATION = 1, 2, 3
_TUNABLE = ("learning_rate", "epoch", "batch_size")
_BUCKETS = 5

Columns = dict[str, list[Any]]


def targets(store: Store) -> dict[str, Any]:
    """For the loss and each metric, how it correlates with each numeric hyper-parameter."""
    page = found(store, request_object()).page
    own, metrics = _columns(page, "user_defined", "[U]"), _columns(page, "metric", "[M]")
    system = {name: [record.get(name) for record in page] for name in _TUNABLE}
    parameters = _numeric({**system, **own})
    results = _numeric({**metrics, "loss": [record.get("loss") for record in page]})
    return {
        "metadata": {
            "train_ids": [record.train_id for record in page],
            "possible_hyper_parameters": [{"name": n, "data": d} for n, d in parameters.items()],
            "unrecognized_params": [
                {"name": name, "unselected": True, "reason_code": _NOT_ALL_NUMBERS}
                for name in own
                if name not in parameters
            ],
        },
        "targets": [_target(name, results[name], parameters) for name in sorted(results)],
    }


def _columns(page: list[Record], group: str, prefix: str) -> Columns:
    names = dict.fromkeys(name for record in page for name in record.model[group])
    return {prefix + name: [record.model[group].get(name) for record in page] for name in names}


def _numeric(columns: Columns) -> Columns:
    """The columns that hold numbers and nothing else. What is not finite becomes None."""
    return {
        name: [value if value is not None and abs(value) < 1e300 else None for value in cells]
        for name, cells in columns.items()
        if any(map(is_number, cells)) and all(v is None or is_number(v) for v in cells)
    }


def _target(name: str, cells: list[Any], parameters: Columns) -> dict[str, Any]:
    values = np.array(cells, np.float64)
    finite = values[~np.isnan(values)]
    counts, edges = np.histogram(finite, _BUCKETS, None if len(finite) else (0, 0))
    rated = [
        {"name": n, **_importance(np.array(d, np.float64), values)} for n, d in parameters.items()
    ]
    return {
        "name": name,
        "buckets": np.column_stack([edges[:-1], np.diff(edges), counts]).tolist(),
        "hyper_parameters": sorted(
            rated, key=lambda p: (-p["importance"], p["name"][0] == "[", p["name"])
        ),
        "data": cells,
    }


def _importance(parameter: Floats, target: Floats) -> dict[str, Any]:
    both = ~np.isnan(parameter) & ~np.isnan(target)
    if both.sum() < 3:
        return {"importance": 0, "reason_code": _TOO_FEW_SAMPLES}
    x, y = parameter[both], target[both]
    with np.errstate(all="ignore"):
        strength = abs(float(np.corrcoef(x, y)[0, 1])) if np.ptp(x) and np.ptp(y) else math.nan
    if math.isnan(strength):
        return {"importance": 0, "reason_code": _NO_CORRELATION}
    return {"importance": strength}
