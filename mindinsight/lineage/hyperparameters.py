"""The settings and results that a run recorded about itself, without their credentials."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np

from mindinsight.core.secrets import masked
from mindinsight.formats import tensorboard_hparams
from mindinsight.formats.event_names import Dialect
from mindinsight.model.series import Kind, SeriesKey
from mindinsight.model.values import Opaque
from mindinsight.store.run import Run

_RATES = SeriesKey(Kind.SCALAR, "learning_rate/auto")


def hyperparameters(run: Run) -> Mapping[str, Any]:
    """All of a run's settings. Nested ones get dotted names, such as `optimizer.beta`.

    Later sources win: MindSpore's training lineage, custom lineage, configurations, TensorBoard's
    HParams, Lightning's `hparams.yaml`, and the values that `mindoptimizer` chose.
    """
    return run.remembered(hyperparameters, lambda: dict(masked(_merged(run))))


def _merged(run: Run) -> dict[str, Any]:
    training = latest(run, "train")
    values: dict[str, Any] = dict(training.get("hyper_parameters", {}))
    if "learning_rate" in values and run.has(_RATES) and (peak := run.stats(_RATES).max):
        # A resumed training knows only its own part of the schedule.
        values["learning_rate"] = max(values["learning_rate"], float(str(np.float32(peak))))
    if network := training.get("algorithm", {}).get("network"):
        values["network"] = network
    values.update(flattened(custom_lineage(run)))
    for tag in run.tags(Kind.CONFIG):
        values.update(_all_of(run, SeriesKey(Kind.CONFIG, tag)))

    logged = dict(_all_of(run, SeriesKey(Kind.LINEAGE, tensorboard_hparams.TAG)))
    saved = dict(flattened(run.document(Dialect.HPARAMS) or {}))
    # Lightning writes both. HParams has `a/b` for `a.b`, and spells out what YAML only names.
    for name, value in logged.items():
        if (dotted := name.replace("/", ".")) not in saved:
            values[name] = value
        elif isinstance(saved[dotted], Opaque):
            saved[dotted] = value
    values.update({k: str(v) if isinstance(v, Opaque) else v for k, v in saved.items()})

    if trial := run.document(Dialect.TRIAL):
        values.update(trial.parameters)
    return values


def custom_lineage(run: Run) -> dict[str, Any]:
    """What was given as `custom_lineage_data`."""
    records = _records(run, SeriesKey(Kind.LINEAGE, "custom"))
    return {name: masked(value, name) for record in records for name, value in record.items()}


def latest(run: Run, tag: str) -> dict[str, Any]:
    """The last lineage of a tag: `train`, `evaluation`, `dataset` or `origin`. Empty if none."""
    if tag not in run.tags(Kind.LINEAGE):
        return {}
    key = SeriesKey(Kind.LINEAGE, tag)
    return run.remembered(
        (latest, tag), lambda: dict(masked(run.content(key, run.stats(key).count - 1)))
    )


def flattened(settings: Mapping[str, Any], prefix: str = "") -> Iterator[tuple[str, Any]]:
    for name, value in settings.items():
        if isinstance(value, dict) and value:
            yield from flattened(value, f"{prefix}{name}.")
        else:
            yield sys.intern(prefix + name), value  # Thousands of runs have the same names.


def _all_of(run: Run, key: SeriesKey) -> Iterator[tuple[str, Any]]:
    return (item for record in _records(run, key) for item in flattened(record))


def _records(run: Run, key: SeriesKey) -> Iterator[dict[str, Any]]:
    return run.contents(key, range(run.stats(key).count if key.tag in run.tags(key.kind) else 0))
