"""Which hyper-parameters a metric depends on.

Both measures work on the metric's ranks, so that one run that blew up cannot decide them. A run
that diverged ranks last, or is left out if it is not known which end of the ranking that is.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mindinsight.core.text import counted
from mindinsight.lineage.cells import MISSING, identity, is_number
from mindinsight.lineage.columns import PARAMETER, group_of
from mindinsight.lineage.divergence import has_diverged
from mindinsight.lineage.forest import Explanation, explain
from mindinsight.lineage.table import Rows, RunTable
from mindinsight.model.direction import GoalSource
from mindinsight.model.goal import Goal
from mindinsight.model.series import Floats

LEAST_FOR_CORRELATION = 3
LEAST_FOR_MODEL = 10
LEAST_EXPLAINED = 0.1
"""A model that predicts less of the variance than this has found nothing."""
# Among many parameters, some pass their margin by chance, but not by much.
_LEAST_SHARE = 0.02
_MOST_CATEGORIES = 32


@dataclass(frozen=True)
class Influence:
    """What one hyper-parameter does to the metric.

    `importance` is the share of the variance that the model loses without it, give or take
    `margin`. `correlation` is Spearman's, for numbers and booleans. Each is None if unknown.
    """

    name: str
    importance: float | None
    margin: float | None
    correlation: float | None
    is_clear: bool
    """The model has found something, and the importance is well above its margin."""


@dataclass(frozen=True)
class Importance:
    """The hyper-parameters that vary, the most important first.

    `explained` is the share of the variance that the model predicts for runs it has not seen.
    `verdict` is `ok`, `too_few_runs`, `nothing_varies` or `unexplained`, and `message` says it in
    words. `identifiers` are the columns that were left out as text that hardly ever repeats.
    """

    metric: str
    goal: Goal | None
    goal_source: GoalSource
    runs: int
    non_finite: int
    explained: float | None
    verdict: str
    message: str
    parameters: tuple[Influence, ...]
    identifiers: tuple[str, ...]


def importance(table: RunTable, rows: Rows, metric: str) -> Importance:
    column = table.resolve(metric)
    direction, values = table.direction(column), table.values(column)
    diverged = {row for row in rows if has_diverged(table, column, row)}
    results = {}
    for row in rows:
        if row in diverged and direction.goal:
            results[row] = direction.goal.sign * math.inf
        elif row not in diverged and is_number(values[row]):
            results[row] = values[row]
    rows = list(results)
    target = _ranks(np.array(list(results.values()), np.float64))

    names = [c for c in table.columns if group_of(c) == PARAMETER and c != column]
    varied = {c: [table.values(c)[row] for row in rows] for c in names if table.differs(c, rows)}
    identifiers = tuple(name for name, cells in varied.items() if _is_identifier(cells))
    varied = {name: cells for name, cells in varied.items() if name not in identifiers}

    model = None
    if len(rows) >= LEAST_FOR_MODEL and varied and np.ptp(target):
        model = explain([_features(cells) for cells in varied.values()], target)
    influences = [
        _influence(name, _correlation(cells, target), model, index)
        for index, (name, cells) in enumerate(varied.items())
    ]
    influences.sort(key=lambda one: (-(one.importance or 0), -abs(one.correlation or 0)))
    return Importance(
        column,
        direction.goal,
        direction.source,
        len(rows),
        len(diverged),
        model and model.explained,
        *_verdict(len(rows), model),
        tuple(influences),
        identifiers,
    )


def _verdict(runs: int, model: Explanation | None) -> tuple[str, str]:
    if runs < LEAST_FOR_MODEL:
        have = f"The metric is in {counted(runs, 'run')}"
        return "too_few_runs", f"{have}: too few to tell. The model needs {LEAST_FOR_MODEL}."
    if model is None:
        return (
            "nothing_varies",
            "Either the metric or every hyper-parameter is the same throughout.",
        )
    if model.explained < LEAST_EXPLAINED:
        return "unexplained", (
            f"The hyper-parameters do not predict the metric in these {runs:,} runs. Either they "
            "do not matter, or the runs are too few to tell."
        )
    return (
        "ok",
        f"The hyper-parameters predict {model.explained:.0%} of the variance in {runs:,} runs.",
    )


def _influence(
    name: str, correlation: float | None, model: Explanation | None, index: int
) -> Influence:
    if model is None:
        return Influence(name, None, None, correlation, False)
    share, margin = max(float(model.shares[index]), 0), float(model.margins[index])
    is_clear = model.explained >= LEAST_EXPLAINED and share - margin > _LEAST_SHARE
    return Influence(name, share, margin, correlation, is_clear)


def _ranks(numbers: Floats) -> Floats:
    """Equal numbers share the mean of their places."""
    _, places, counts = np.unique(numbers, return_inverse=True, return_counts=True)
    ranks: Floats = (np.cumsum(counts, dtype=np.float64) - (counts - 1) / 2)[places]
    return ranks


def _as_numbers(cells: Sequence[Any]) -> Floats:
    return np.array([v if is_number(v) or type(v) is bool else math.nan for v in cells], np.float64)


def _is_identifier(cells: Sequence[Any]) -> bool:
    """Such as a path or a date: it differs in nearly every run, and so explains nothing."""
    texts = [value for value in cells if isinstance(value, str)]
    return len(set(texts)) > max(0.8 * len(texts), 5)


def _correlation(cells: Sequence[Any], target: Floats) -> float | None:
    numbers = _as_numbers(cells)
    known = ~np.isnan(numbers)
    if known.sum() < LEAST_FOR_CORRELATION:
        return None
    x, y = _ranks(numbers[known]), _ranks(target[known])
    return float(np.corrcoef(x, y)[0, 1]) if np.ptp(x) and np.ptp(y) else None


def _features(cells: Sequence[Any]) -> Floats:
    """A column for the ranks of the numbers, and one for each common value that is no number."""
    numbers = _as_numbers(cells)
    is_known = ~np.isnan(numbers)
    features = []
    if is_known.any():
        features.append(np.zeros(len(cells)))
        features[0][is_known] = _ranks(numbers[is_known])
    rows_of: dict[Any, list[int]] = {}
    for row in np.flatnonzero(~is_known).tolist():
        if cells[row] is not MISSING or not features:
            rows_of.setdefault(identity(cells[row]), []).append(row)
    for rows in sorted(rows_of.values(), key=len, reverse=True)[:_MOST_CATEGORIES]:
        features.append(np.zeros(len(cells)))
        features[-1][rows] = 1
    return np.column_stack(features)
