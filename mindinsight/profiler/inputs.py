"""The input pipeline: how long the training waits for it, and which of its stages is to blame."""

from __future__ import annotations

from dataclasses import replace
from statistics import fmean

from mindinsight.model.trace import DatasetOperator, Work
from mindinsight.profiler.operators import tallies
from mindinsight.profiler.profile import Excerpt
from mindinsight.profiler.results import DatasetStage, InputPipeline

_NEGLIGIBLE = 0.05
_STARVED, _BACKED_UP = 0.35, 0.6
"""A queue that is less full than the first runs dry. One fuller than the second does not."""


def input_pipeline(excerpt: Excerpt) -> InputPipeline:
    profile, stages = excerpt.profile, dataset_stages(excerpt.profile.header.pipeline.operators)
    wait = profile.header.pipeline.wait_ns
    if profile.has(Work.INPUT) and len(excerpt.of(excerpt.stepped, Work.INPUT)):
        wait = excerpt.per_step(excerpt.split_steps["input"].sum())
    lengths = excerpt.split_steps["end"] - excerpt.split_steps["start"]
    if wait is not None and len(lengths) and wait < _NEGLIGIBLE * lengths.mean():
        stages = [replace(stage, is_bottleneck=False) for stage in stages]
    reported = excerpt.sums("stage") if excerpt.reported_by("stage") else excerpt.sums()[:0]
    host = (Work.RUNTIME, Work.SYNC, Work.GARBAGE)
    return InputPipeline(
        wait,
        next((stage.name for stage in stages if stage.is_bottleneck), None),
        stages,
        tallies(excerpt, excerpt.sums("name"), Work.INPUT) + tallies(excerpt, reported, Work.INPUT),
        tallies(excerpt, excerpt.sums(), *host) or tallies(excerpt, reported, *host),
    )


def dataset_stages(operators: list[DatasetOperator]) -> list[DatasetStage]:
    """From the last stage back to the sources.

    The bottleneck is the last stage whose own queue runs dry while those that feed it do not.
    Nothing before a queue that is backed up holds the training up.
    """
    by_id = {operator.id: operator for operator in operators}
    fed = {child for operator in operators for child in operator.children}
    waiting = [(one, 0, False) for one in reversed(operators)]
    waiting.sort(key=lambda item: item[0].id not in fed)
    stages: dict[int, DatasetStage] = {}
    is_found = False
    while waiting:
        operator, depth, is_ahead = waiting.pop()
        if operator.id in stages:
            continue
        fill = fmean(operator.fill) if operator.fill else None
        is_ahead = is_ahead or (fill or 0) > _BACKED_UP
        is_dry = fill is not None and fill < _STARVED and not is_ahead
        is_bottleneck = is_dry and not is_found and _supply(operator, by_id) > _BACKED_UP
        is_found |= is_bottleneck
        empty = fmean(not one for one in operator.fill) if operator.fill else None
        name = f"{operator.type} {operator.id}"
        stages[operator.id] = DatasetStage(
            name, depth, operator.workers, fill, empty, operator.cpu_percent, is_bottleneck
        )
        waiting += [
            (by_id[child], depth + 1, is_ahead)
            for child in operator.children[::-1]
            if child in by_id
        ]
    return list(stages.values())


def _supply(operator: DatasetOperator, by_id: dict[int, DatasetOperator]) -> float:
    """The emptiest queue that feeds it. A stage that has none runs in its consumer's thread."""
    fills, waiting, seen = [1.0], list(operator.children), {operator.id}
    while waiting:
        if (child := by_id.get(waiting.pop())) and child.id not in seen:
            seen.add(child.id)
            fills += [fmean(child.fill)] if child.fill else []
            waiting += [] if child.fill else child.children
    return min(fills)
