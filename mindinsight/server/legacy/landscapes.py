"""The old routes for loss landscapes. One without a path is the training's final landscape."""

from __future__ import annotations

from typing import Any

from mindinsight.core.text import json_safe
from mindinsight.lineage.hyperparameters import latest
from mindinsight.model.landscape import Landscape
from mindinsight.model.series import Kind, SeriesKey
from mindinsight.server.errors import Code, CodedError
from mindinsight.server.legacy.names import loaded_run
from mindinsight.server.legacy.series import current_entries
from mindinsight.store.run import Run
from mindinsight.store.store import Store


def _by_id(run: Run) -> dict[str, Landscape]:
    """The final landscape has the empty id."""
    keys = (SeriesKey(Kind.LANDSCAPE, tag) for tag in run.tags(Kind.LANDSCAPE))
    found = (landscape for key in keys for _, landscape in current_entries(run, key))
    return {"-".join(map(str, landscape.intervals)): landscape for landscape in found}


def intervals(store: Store, train_id: str) -> dict[str, Any]:
    """The stretches of a training that have a landscape."""
    found = sorted(_by_id(loaded_run(store, train_id)).items(), key=lambda item: item[1].intervals)
    return {
        "intervals": [
            {"id": name, "value": [landscape.intervals[0], landscape.intervals[-1]]}
            for name, landscape in found
            if name
        ]
    }


def landscapes(store: Store, train_id: list[str], interval_id: str, **query: str) -> dict[str, Any]:
    """For each run the landscape of an interval, or with `type=final` that of the result."""
    answers = []
    for name in train_id:
        try:
            run = loaded_run(store, name)
            landscape = _by_id(run).get("" if query["type"] == "final" else interval_id)
            if landscape is None:
                raise CodedError(Code.LANDSCAPE, "There is no such landscape.")
            answers.append({"train_id": name, **_described(run, landscape)})
        except CodedError as error:
            answers.append({"train_id": name, "error_code": error.code.text})
    return {"landscapes": json_safe(answers)}


def _described(run: Run, landscape: Landscape) -> dict[str, Any]:
    training = latest(run, "train")
    settings, algorithm = training.get("hyper_parameters", {}), training.get("algorithm", {})
    described = {
        "points": dict(zip("xyz", (axis.tolist() for axis in landscape.surface))),
        "convergence_point": [
            a.flat[0].item() if a.size else 0 for a in landscape.convergence_point
        ],
        "metadata": {
            "decomposition": landscape.decomposition,
            "unit": landscape.unit,
            "step_per_epoch": landscape.steps_per_epoch,
            "network": algorithm.get("network"),
            "optimizer": settings.get("optimizer"),
            "learning_rate": _scientific(settings.get("learning_rate")),
            "loss": _scientific(algorithm.get("loss")),
            "metric": latest(run, "evaluation").get("metrics", {}),
        },
    }
    if landscape.intervals:
        path = dict(zip("xyz", (axis.tolist() for axis in landscape.path)))
        described["path"] = {**path, "intervals": landscape.intervals}
    return described


def _scientific(value: float | None) -> str | None:
    return None if value is None else f"{value:e}"
