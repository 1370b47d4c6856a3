"""Putting runs into groups, and telling whether groups differ by more than luck."""

from __future__ import annotations

import math
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np

from mindinsight.core.errors import InvalidValueError
from mindinsight.core.patterns import search_all
from mindinsight.lineage.cells import MISSING, cell_text, identity, is_number, is_sortable, order
from mindinsight.lineage.divergence import has_diverged
from mindinsight.lineage.table import Rows, RunTable
from mindinsight.model.goal import Goal
from mindinsight.model.spread import confidence

UNMATCHED = "(no match)"
LUCK = 0.05
"""A gap with a `p_value` from this on is put down to luck."""

Verdict = Literal[
    "best",
    "best_untested",
    "differs",
    "luck",
    "untested",
    "too_few",
    "diverged",
    "no_result",
    "unranked",
]
"""`too_few` is about the group's own values. If the best group is a single run, it is
`best_untested`, and larger groups are `untested`. Groups are `unranked` while it is not known
whether higher or lower is better.
"""


@dataclass(frozen=True)
class Score:
    """A metric over a group's runs. The figures cover the `count` runs in which it is finite.

    `diverged` counts the runs whose metric or loss ends as NaN or infinity, even if their value
    of the metric is finite. `rank` begins at 1, and a group with such a run comes after all others.
    `missing` counts the runs that have no value, for example because they stopped early.

    The true mean lies within `margin` of `mean` with 95 % confidence. `p_value` is the chance of
    so large a gap to the best group if the two did not differ: Welch's test, with Holm's
    correction for the number of groups. Each is None where there are too few runs.
    """

    count: int
    non_finite: int
    mean: float | None = None
    median: float | None = None
    std: float | None = None
    min: float | None = None
    max: float | None = None
    margin: float | None = None
    is_best: bool = False
    p_value: float | None = None
    diverged: int = 0
    rank: int | None = None
    verdict: Verdict = "unranked"
    missing: int = 0


@dataclass(frozen=True)
class Group:
    name: str
    runs: tuple[str, ...]
    score: Score | None = None


def grouped(
    table: RunTable,
    rows: Rows,
    by: Sequence[str] = (),
    pattern: str | None = None,
    metric: str | None = None,
) -> list[Group]:
    """Groups of rows that agree in some columns, and in what a pattern captures of their names."""
    if not by and not pattern:
        raise InvalidValueError("Name a column or a pattern to group by.")
    columns = [table.resolve(name) for name in by]
    keys = [[table.values(column)[row] for row in rows] for column in columns]
    if pattern:
        keys.append(_captures(pattern, [table.runs[row].name for row in rows]))
    members: dict[Hashable, tuple[tuple[Any, ...], list[int]]] = {}
    for row, key in zip(rows, zip(*keys)):
        members.setdefault(tuple(map(identity, key)), (key, []))[1].append(row)
    found = sorted(members.values(), key=lambda item: list(map(_place, item[0])))

    names = _names(columns, [key for key, _ in found])
    scores: Sequence[Score | None] = [None] * len(found)
    if metric:
        column = table.resolve(metric)
        values = table.values(column)
        if rows and not any(is_number(values[row]) for row in rows):
            raise InvalidValueError(f"None of these runs has a number for {column!r}.")
        unranked = [_score(table, column, group) for _, group in found]
        scores = _compared(unranked, table.direction(column).goal)
    return [
        Group(name, tuple(table.runs[row].name for row in group), score)
        for name, (_, group), score in zip(names, found, scores)
    ]


def _captures(pattern: str, names: list[str]) -> list[str]:
    """What the pattern's parentheses match, or without any what all of it matches."""
    return [
        ", ".join(filter(None, match.groups() or [match.group()])) if match else UNMATCHED
        for match in search_all(pattern, names)
    ]


def _place(value: Any) -> tuple[bool, Any]:
    return (False, order(value)) if is_sortable(value) else (True, value is MISSING)


def _names(columns: list[str], keys: list[tuple[Any, ...]]) -> list[str]:
    """`optimizer=Adam, rate=0.01`. Where short forms would be alike, exact ones are used."""

    def name(key: tuple[Any, ...], is_exact: bool) -> str:
        texts = [
            repr(value)
            if is_exact and isinstance(value, str)
            else cell_text(value, None if is_exact else 4)
            for value in key[: len(columns)]
        ]
        parts = [f"no {c}" if v is MISSING else f"{c}={t}" for c, v, t in zip(columns, key, texts)]
        return ", ".join([*key[len(columns) :], *parts])

    short = [name(key, False) for key in keys]
    return short if len(set(short)) == len(short) else [name(key, True) for key in keys]


def _score(table: RunTable, column: str, rows: Rows) -> Score:
    diverged = sum(has_diverged(table, column, row) for row in rows)
    score = _statistics([table.values(column)[row] for row in rows])
    return replace(score, diverged=diverged, missing=len(rows) - score.count - score.non_finite)


def _has_only_survivors(score: Score) -> bool:
    """Whether most of its runs lack a value, or all but one do. The rest may be the lucky ones."""
    return score.missing > score.count or (score.missing > 0 and score.count == 1)


def _statistics(cells: list[Any]) -> Score:
    numbers = np.array([value for value in cells if is_number(value)], np.float64)
    finite = numbers[np.isfinite(numbers)]
    count, non_finite = len(finite), len(numbers) - len(finite)
    if not count:
        return Score(0, non_finite)
    with np.errstate(over="ignore", invalid="ignore"):
        std = float(finite.std(ddof=1)) if count > 1 else None
        middle = float(finite.mean()), float(np.median(finite))
    margin = None if std is None else float(confidence(std, count))
    return Score(count, non_finite, *middle, std, float(finite.min()), float(finite.max()), margin)


def _compared(scores: list[Score], goal: Goal | None) -> list[Score]:
    """A group is never the best if a run diverged or few have a value, whatever its mean is."""
    ranking = _ranking(scores, goal) if goal else []
    eligible = (i for i in ranking if not (scores[i].diverged or _has_only_survivors(scores[i])))
    best = next(eligible, None)
    p_values = {} if best is None else _p_values(scores, best)
    ranks = {index: rank for rank, index in enumerate(ranking, 1)}
    compared = []
    for index, score in enumerate(scores):
        tested = replace(
            score, is_best=index == best, p_value=p_values.get(index), rank=ranks.get(index)
        )
        compared.append(replace(tested, verdict=_verdict(tested)))
    return compared


def _ranking(scores: list[Score], goal: Goal) -> list[int]:
    """The indices of the groups that have a result, the best first."""
    keys = {
        index: (score.diverged > 0, _has_only_survivors(score), goal.sign * score.mean)
        for index, score in enumerate(scores)
        if score.mean is not None
    }
    return sorted(keys, key=keys.__getitem__)


def _p_values(scores: list[Score], best: int) -> dict[int, float]:
    """Of each group that can be tested against the best, with Holm's correction."""
    chances = {
        index: _welch(score, scores[best])
        for index, score in enumerate(scores)
        if index != best and not _has_only_survivors(score)
    }
    tested = sorted((chance, i) for i, chance in chances.items() if chance is not None)
    p_values, corrected = {}, 0.0
    for place, (chance, index) in enumerate(tested):
        corrected = max(corrected, min(chance * (len(tested) - place), 1))
        p_values[index] = corrected
    return p_values


def _verdict(score: Score) -> Verdict:
    if score.diverged:
        return "diverged"
    if not score.count:
        return "no_result"
    if score.rank is None:
        return "unranked"
    if score.is_best:
        return "best" if score.count > 1 else "best_untested"
    if score.count == 1 or _has_only_survivors(score):
        return "too_few"
    if score.p_value is None:
        return "untested"
    return "differs" if score.p_value < LUCK else "luck"


def _welch(a: Score, b: Score) -> float | None:
    from scipy.stats import ttest_ind_from_stats  # Slow to import.

    if a.std is None or b.std is None:
        return None
    if not a.std and not b.std:
        return float(a.mean == b.mean)
    with np.errstate(all="ignore"):
        figures = [np.float64(figure) for s in (a, b) for figure in (s.mean, s.std, s.count)]
        chance = float(ttest_ind_from_stats(*figures, equal_var=False).pvalue)
    return chance if math.isfinite(chance) else None
