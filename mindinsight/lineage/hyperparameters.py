"""The settings and results that a run recorded about itself."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from typing import Any

from mindinsight.model.series import Kind, SeriesKey
from mindinsight.store.run import Run


def hyperparameters(run: Run) -> dict[str, Any]:
    """MindSpore's hyper-parameters, then custom lineage, then configurations. Later ones win.

    Nested settings get dotted names: `{"optimizer": {"beta": 0.9}}` is `optimizer.beta`.
    """
    training = latest(run, "train")
    values: dict[str, Any] = dict(training.get("hyper_parameters", {}))
    if network := training.get("algorithm", {}).get("network"):
        values["network"] = network
    keys = [SeriesKey(Kind.LINEAGE, tag) for tag in run.tags(Kind.LINEAGE) if tag == "custom"]
    for key in keys + [SeriesKey(Kind.CONFIG, tag) for tag in run.tags(Kind.CONFIG)]:
        for settings in run.contents(key, range(len(run.history(key).written))):
            values.update(_flattened(settings, ""))
    return values


def latest(run: Run, tag: str) -> dict[str, Any]:
    """The last `train` or `evaluation` lineage of a run. Empty if it has none."""
    if tag not in run.tags(Kind.LINEAGE):
        return {}
    key = SeriesKey(Kind.LINEAGE, tag)
    lineage: dict[str, Any] = run.content(key, len(run.history(key).written) - 1)
    return lineage


def _flattened(settings: Mapping[str, Any], prefix: str) -> Iterator[tuple[str, Any]]:
    for name, value in settings.items():
        if isinstance(value, Mapping) and value:
            yield from _flattened(value, f"{prefix}{name}.")
        else:
            yield prefix + name, value
