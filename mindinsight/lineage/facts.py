"""A run's row in the table, but for what is worked out from its scalars."""

from __future__ import annotations

import sys
from collections.abc import Iterator, Mapping
from typing import Any

from mindinsight.formats import tensorboard_hparams
from mindinsight.formats.event_names import Dialect
from mindinsight.lineage.cells import cell
from mindinsight.lineage.columns import PARAMETER, group_of
from mindinsight.lineage.hyperparameters import flattened, hyperparameters, latest
from mindinsight.lineage.pipeline import pipeline, pipeline_facts
from mindinsight.model.series import Kind
from mindinsight.store.ownership import by_folder, contemporary
from mindinsight.store.run import Run

Facts = Mapping[str, Any]


def facts_of(runs: Mapping[str, Run]) -> dict[str, Facts]:
    """Each run's values by column.

    TensorBoard's HParams are often in another folder than the curves: above them with Keras or
    `add_scalars`, and below them with PyTorch. A run without hyper-parameters borrows those.
    """
    facts = {name: run.remembered(_own, lambda r=run: _own(r)) for name, run in runs.items()}  # type: ignore[misc]
    sessions = by_folder(filter(_has_hparams, runs.values()))
    below: dict[str, list[str]] = {}
    for folder in sessions:
        below.setdefault(_parent(folder), []).append(folder)
    for name, run in runs.items() if sessions else ():
        above = _parent(run.folder_name)
        lenders = [above] if above in sessions else below.get(run.folder_name, [])
        if len(lenders) == 1 and not _has_hparams(run) and not hyperparameters(run):
            lender = contemporary(run, sessions[lenders[0]])
            facts[name] = {**_parameters(lender), **facts[name]}
    return facts


def _has_hparams(run: Run) -> bool:
    """As TensorBoard's writers record them, or ours."""
    return any(tensorboard_hparams.TAG in run.tags(kind) for kind in (Kind.LINEAGE, Kind.CONFIG))


def _parent(name: str) -> str:
    return name.rpartition("/")[0] or ("" if name == "." else ".")


def _own(run: Run) -> Facts:
    others = {sys.intern(name): cell(value) for name, value in _others(run) if value is not None}
    return {**_parameters(run), **others}


def _parameters(run: Run) -> dict[str, Any]:
    """One that is named like a column of ours, such as `last:x`, becomes `parameter:last:x`."""
    return {
        name if ":" not in name or group_of(name) == PARAMETER else f"{PARAMETER}:{name}": cell(v)
        for name, v in hyperparameters(run).items()
    }


def _others(run: Run) -> Iterator[tuple[str, Any]]:
    training, evaluation = latest(run, "train"), latest(run, "evaluation")
    yield "result:loss", training.get("algorithm", {}).get("loss")
    for name, value in flattened(evaluation.get("metrics", {}), "result:"):
        yield "result:eval_loss" if name == "result:loss" else name, value
    yield "result:model_size", training.get("checkpoint", {}).get("size") or None
    for part, lineage in (("train", training), ("eval", evaluation)):
        for key, value in lineage.get("dataset", {}).items():
            yield f"data:{part}_{key}", value if value != "" else None
    if trial := run.document(Dialect.TRIAL):
        yield "trial:study", trial.study.name
        yield "trial:number", trial.number
        yield "trial:state", trial.state.value
        yield "trial:value", trial.value
    yield from flattened(latest(run, "origin"), "origin:")
    if last := pipeline(run):
        yield from ((f"pipeline:{name}", value) for name, value in pipeline_facts(last))
