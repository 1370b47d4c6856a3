"""A run's lineage as MindInsight 2.3 describes it."""

from __future__ import annotations

import json
from typing import Any, NamedTuple

from mindinsight.lineage.hyperparameters import custom_lineage, hyperparameters, latest
from mindinsight.model.annotation import Annotation
from mindinsight.server.legacy.names import train_id_of
from mindinsight.store.run import Run
from mindinsight.store.store import Store

FLAG = "flag-"
"""The old `tag`, a number, is kept among a run's tags as `flag-3`."""

# Each old field, and where in the training's or the evaluation's lineage it is.
_PLACES = {
    **{
        name: ("train", "hyper_parameters", name)
        for name in (
            "loss_function",
            "optimizer",
            "learning_rate",
            "epoch",
            "batch_size",
            "device_num",
        )
    },
    "network": ("train", "algorithm", "network"),
    "loss": ("train", "algorithm", "loss"),
    "model_size": ("train", "checkpoint", "size"),
    "train_dataset_path": ("train", "dataset", "path"),
    "train_dataset_count": ("train", "dataset", "size"),
    "test_dataset_path": ("evaluation", "dataset", "path"),
    "test_dataset_count": ("evaluation", "dataset", "size"),
}
FIELDS = (*_PLACES, "dataset_mark", "summary_dir")
OPEN_FIELDS = ("metric", "user_defined")


class Record(NamedTuple):
    train_id: str
    model: dict[str, Any]
    dataset_graph: dict[str, Any]
    added_info: dict[str, Any]

    def get(self, field: str) -> Any:
        """By the name that a search uses, such as `metric/accuracy`."""
        group, slash, name = field.partition("/")
        if slash:
            return self.model[group].get(name)
        return {**self.model, **self.added_info, "summary_dir": self.train_id}.get(field)


def records(store: Store) -> list[Record]:
    """Those of all runs that have lineage or hyper-parameters, the latest written first."""
    store.was_searched.wait()
    runs = sorted(store.sorted_runs(), key=lambda run: run.created)
    for run in runs:
        run.update()
    annotations = store.notebook.annotations(runs)
    marks: dict[str, str] = {}
    found = []
    for run in runs:
        graph = latest(run, "dataset")
        if graph or hyperparameters(run) or latest(run, "train") or latest(run, "evaluation"):
            # Runs with equal pipelines have equal marks, which start at 2.
            mark = marks.setdefault(json.dumps(graph, sort_keys=True), str(len(marks) + 2))
            added = _added_info(annotations.get(run.name, Annotation()))
            record = Record(train_id_of(run), {**_model(run), "dataset_mark": mark}, graph, added)
            found.append((run.modified, record))
    return [record for _, record in sorted(found, key=lambda pair: -pair[0])]


def _model(run: Run) -> dict[str, Any]:
    own = {
        field: latest(run, tag).get(part, {}).get(key)
        for field, (tag, part, key) in _PLACES.items()
    }
    system = {
        *latest(run, "train").get("hyper_parameters", {}),
        *(["network"] if own["network"] else []),
    }
    others = {name: value for name, value in hyperparameters(run).items() if name not in system}
    custom = custom_lineage(run)
    others = {name: v for name, v in others.items() if name.partition(".")[0] not in custom}
    metrics = latest(run, "evaluation").get("metrics", {})
    return {**own, "metric": metrics, "user_defined": {**others, **custom}}


def _added_info(annotation: Annotation) -> dict[str, Any]:
    flags = [number for number in range(11) if f"{FLAG}{number}" in annotation.tags]
    return {
        **({"tag": flags[-1]} if flags else {}),
        **({"remark": annotation.note} if annotation.note else {}),
    }
