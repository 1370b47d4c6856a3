"""What the runs in a study's folder say about its parameters and its target."""

from __future__ import annotations

import math

import numpy as np

from mindinsight.core.text import suggestion
from mindinsight.formats.trial_record import State
from mindinsight.lineage.cells import is_number
from mindinsight.lineage.columns import FIGURES, group_of, tag_of
from mindinsight.lineage.studies import trial_of
from mindinsight.lineage.table import Judging, RunTable
from mindinsight.model.goal import Goal
from mindinsight.model.series import Kind, Points, SeriesKey
from mindinsight.store.store import Store
from mindinsight.tuner.config import Config, Pruning
from mindinsight.tuner.space import Observation, Point

# Unless the user says otherwise, no trial is judged in this first share of the usual length.
_WARMUP_SHARE = 0.2


class Evidence:
    """The folder as it is at this moment, whoever wrote its runs."""

    def __init__(self, store: Store, config: Config) -> None:
        store.search()
        store.load()
        self._config = config
        tags = tuple(filter(None, map(tag_of, config.target.columns)))
        is_less_better = config.target.goal is Goal.MINIMIZE
        self._table = RunTable(
            store, Judging(minimize=tags) if is_less_better else Judging(maximize=tags)
        )
        self._rows = {run.name: row for row, run in enumerate(self._table.runs)}
        self._trials = list(map(trial_of, self._table.runs))

    def value(self, name: str) -> float | None:
        """The target of a run. None if it recorded none."""
        cells = (self._table.reader(c)(self._rows[name]) for c in self._config.target.columns)
        return next(map(float, filter(is_number, cells)), None) if name in self._rows else None

    def lack(self, name: str) -> str:
        """Say that a run has no target, and what it has."""
        [own] = self._table.records([self._rows[name]], self._table.columns)
        known = [c.partition(":")[2] for c in own if group_of(c) in ("result", FIGURES[0])]
        target = self._config.target.name
        hint = (
            f" It has: {', '.join(dict.fromkeys(known[:20]))}."
            if known
            else (" Record into HyperConfig().summary_dir.")
        )
        return f"It recorded no {target!r}.{suggestion(target, known) or hint}"

    def observations(self, counts_failures: bool) -> list[Observation]:
        """The runs that have the target, and a value in range for every parameter."""
        found = []
        for name, row in self._rows.items():
            trial, value = self._trials[row], self.value(name)
            state = trial.state if trial else State.COMPLETE
            if state is State.PRUNED or (state is State.FAILED and counts_failures):
                value = math.nan  # Where it would have ended is unknown, but it was hopeless.
            elif state is not State.COMPLETE:
                continue
            if value is not None and (point := self._point(row)):
                found.append(Observation(point, self._config.target.goal.sign * value))
        return found

    def hopeless(self, name: str, rule: Pruning) -> str | None:
        """Why a trial should stop: it diverged, or its best so far is worse than the median's."""
        tag, own = self._curve(self._rows[name], rule) if name in self._rows else ("", None)
        if own is None:
            return None
        step = int(own.step[-1])
        if len(own) > 1 and not np.isfinite(own.value[-2:]).any():
            return f"{tag} is not finite at step {step:,}."
        complete = (r for r, t in enumerate(self._trials) if not t or t.state is State.COMPLETE)
        others = [c for row in complete if self._point(row) and (c := self._curve(row, rule)[1])]
        peers = [curve for curve in others if curve.step[0] <= step <= curve.step[-1]]
        if len(peers) < rule.least_runs:
            return None
        usual = _WARMUP_SHARE * np.median([curve.step[-1] for curve in others])
        best = _best_until(own, step, rule.goal)
        median = float(np.median([_best_until(curve, step, rule.goal) for curve in peers]))
        if step < (usual if rule.warmup_steps is None else rule.warmup_steps) or best <= median:
            return None
        return (
            f"By step {step:,} its best {tag} was {rule.goal.sign * best:.4g}; the median of "
            f"{len(peers)} complete runs was {rule.goal.sign * median:.4g}."
        )

    def _point(self, row: int) -> Point | None:
        space = self._config.space
        values = {name: space[name].admitted(self._table.reader(name)(row)) for name in space}
        point = {name: value for name, value in values.items() if value is not None}
        return point if len(point) == len(space) else None

    def _curve(self, row: int, rule: Pruning) -> tuple[str, Points | None]:
        own = (
            [rule.tag, f"{rule.tag}/auto"] if rule.tag else map(tag_of, self._config.target.columns)
        )
        run = self._table.runs[row]
        for tag in filter(None, own):
            if run.has(key := SeriesKey(Kind.SCALAR, tag)) and (points := run.points(key)):
                return tag, points
        return "", None


def _best_until(curve: Points, step: int, goal: Goal) -> float:
    """As a loss, of which less is better."""
    losses = goal.sign * curve.value[curve.step <= step]
    return float(np.min(losses, initial=np.inf, where=np.isfinite(losses)))
