"""The old routes for lineage and dataset pipelines."""

from __future__ import annotations

from functools import partial
from typing import Any

from flask import request

from mindinsight.core.text import json_safe
from mindinsight.lineage.hyperparameters import latest
from mindinsight.server.errors import Code, CodedError
from mindinsight.server.legacy.lineage_records import FLAG, OPEN_FIELDS, Record
from mindinsight.server.legacy.lineage_search import found, request_object
from mindinsight.server.legacy.names import loaded_run
from mindinsight.store.notebook import changed
from mindinsight.store.store import Store

_FLAGS = range(11)
_MOST_REMARK = 128


def search(store: Store) -> Any:
    """The lineage of the runs that meet some conditions."""
    page, total, types = found(store, request_object())
    objects = [
        {
            "summary_dir": record.train_id,
            **({"model_lineage": record.model} if "model" in types else {}),
            **({"dataset_graph": record.dataset_graph} if "dataset" in types else {}),
            "added_info": record.added_info,
        }
        for record in page
    ]
    return json_safe({"customized": _customized(page), "object": objects, "count": total})


def _customized(page: list[Record]) -> dict[str, Any]:
    """The metrics and the users' own values that a page holds, with their types."""
    types: dict[str, set[str]] = {}
    for record in page:
        for group in OPEN_FIELDS:
            for name, value in record.model[group].items():
                types.setdefault(f"{group}/{name}", set()).add(type(value).__name__)

    def common(names: set[str]) -> str:
        return min(names) if len(names) == 1 or names == {"int", "float"} else "mixed"

    return {
        label: {"label": label, "required": label.startswith("metric/"), "type": common(names)}
        for label, names in types.items()
    }


def update(store: Store) -> dict[str, str]:
    """Set the `tag` and the `remark` of the run that the query names as `train_id`."""
    train_id, info = _checked(request.args.get("train_id", "")), request_object()
    flag, remark = info.get("tag", 0), info.get("remark", "")
    is_valid = type(flag) is int and flag in _FLAGS and isinstance(remark, str)
    if info.keys() - {"tag", "remark"} or not is_valid or len(remark) > _MOST_REMARK:
        message = f"Give a tag from 0 to 10, a remark of up to {_MOST_REMARK} characters, or both."
        raise CodedError(Code.LINEAGE_VALUE, message)
    change: dict[str, Any] = {"note": info.get("remark")}
    if "tag" in info:
        change["add_tags"] = [f"{FLAG}{flag}"]
        change["remove_tags"] = [f"{FLAG}{other}" for other in _FLAGS if other != flag]
    store.notebook.annotate([loaded_run(store, train_id)], partial(changed, **change))
    return {"status": "success"}


def dataset_graph(store: Store, train_id: str) -> Any:
    """A run's dataset pipeline. Nothing if it has none, or if there is no such run."""
    _checked(train_id)
    try:
        graph = latest(loaded_run(store, train_id), "dataset")
    except CodedError:
        return {}
    return json_safe({"dataset_graph": graph, "summary_dir": train_id}) if graph else {}


def _checked(train_id: str) -> str:
    if not train_id.startswith("./"):
        raise CodedError(Code.VALUE, "train_id must start with './'.")
    return train_id
