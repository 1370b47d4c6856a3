"""The run table: a row for each run, and a column for all that any of them recorded.

A column's values are worked out when they are first asked for, so the thousands of columns that
nobody looks at cost nothing.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property, partial
from typing import Any

from mindinsight.core.errors import InvalidValueError
from mindinsight.core.text import natural_order, suggestion
from mindinsight.lineage import figures
from mindinsight.lineage.cells import MISSING, identity
from mindinsight.lineage.columns import (
    FIGURES,
    GROUPS,
    LISTED_FIGURES,
    RUN_COLUMNS,
    group_of,
    spellings,
    tag_of,
)
from mindinsight.lineage.facts import facts_of
from mindinsight.lineage.studies import trial_of
from mindinsight.model.annotation import Annotation
from mindinsight.model.direction import Direction, Slope, direction_of, slope_of
from mindinsight.model.goal import Goal
from mindinsight.model.metric_names import goal_of_name, is_loss
from mindinsight.model.series import Kind, SeriesKey
from mindinsight.store.run import Run
from mindinsight.store.store import Store

Rows = Sequence[int]

_UNANNOTATED = Annotation()
_NEED_DIRECTION = ("best", "best_step")
_MAX_CURVES = 24
"""The direction of an unknown metric is inferred from so many runs, spread over the table."""


@dataclass(frozen=True)
class Judging:
    """What counts as best. `objective` is the scalar whose best step the `at_best` columns use."""

    objective: str | None = None
    minimize: tuple[str, ...] = ()
    maximize: tuple[str, ...] = ()

    def goal(self, *names: str) -> Goal | None:
        """What the user has said about a metric under any of its names."""
        if set(names).intersection(self.minimize):
            return Goal.MINIMIZE
        return Goal.MAXIMIZE if set(names).intersection(self.maximize) else None


class RunTable:
    """The runs of a store at one moment, in the order of their names. Rows are numbers."""

    def __init__(self, store: Store, judging: Judging | None = None) -> None:
        self.runs = store.sorted_runs()
        self.judging = judging or Judging()
        annotations = store.notebook.annotations(self.runs)
        self.annotations = [annotations.get(run.name, _UNANNOTATED) for run in self.runs]
        self._facts = list(facts_of({run.name: run for run in self.runs}).values())
        self._fact_names: dict[str, Any] = {}
        for facts in self._facts:
            self._fact_names.update(facts)
        self._tags = set[str]().union(*(run.tags(Kind.SCALAR) for run in self.runs))
        self._values: dict[str, list[Any]] = {}
        self._directions: dict[str, Direction] = {}
        self.objective = self.judging.objective and self.tag(self.judging.objective)
        if self.objective:
            self._require_direction(self.objective)

    @cached_property
    def columns(self) -> list[str]:
        """All columns but those that `min:`, `max:` and `best_step:` make on demand."""
        tags = sorted(self._tags, key=lambda tag: (_interest(tag), natural_order(tag)))
        scalars = [f"{figure}:{tag}" for tag in tags for figure in LISTED_FIGURES]
        if objective := self.objective:
            at_best = [f"at_best:{tag}" for tag in tags if tag != objective]
            scalars.sort(key=lambda column: tag_of(column) != objective)
            scalars[3:3] = [f"best_step:{objective}", *at_best]

        def place(column: str) -> int:
            group = group_of(column)
            return GROUPS.index("last" if group in FIGURES else group)

        return sorted([*RUN_COLUMNS, *self._fact_names, *scalars], key=place)

    def has(self, column: str) -> bool:
        if (tag := tag_of(column)) is not None:
            return tag in self._tags
        return column in self._fact_names or column in RUN_COLUMNS

    def resolve(self, name: str) -> str:
        """The column that a name stands for: `loss` may mean `last:loss/auto`."""
        column = next(filter(self.has, spellings(name)), None)
        if column is None:
            known = {*self.columns, *(column.partition(":")[2] for column in self.columns)}
            raise InvalidValueError(f"There is no column {name!r}.{suggestion(name, known)}")
        if group_of(column) == "at_best" and not self.objective:
            raise InvalidValueError(f"{name!r} needs an objective, whose best step it is taken at.")
        if group_of(column) in _NEED_DIRECTION:
            self._require_direction(column.partition(":")[2])
        return column

    def direction(self, column: str) -> Direction:
        """Whether lower or higher values of a column are better."""
        tag = tag_of(column)
        if tag is None:
            chosen = self.judging.goal(column, column.partition(":")[2])
            return direction_of(column, chosen or self._study_goal(column), ())
        if group_of(column) == "best_step":  # It holds a step, and not the metric.
            return direction_of("step", self.judging.goal(column), ())
        return self._scalar_direction(tag)

    def tag(self, name: str) -> str:
        """The scalar that a name stands for."""
        for tag in (name, f"{name}/auto"):
            if tag in self._tags:
                return tag
        raise InvalidValueError(f"There is no scalar {name!r}.{suggestion(name, self._tags)}")

    def rows_of(self, names: Iterable[str]) -> list[int]:
        """A run may vanish at any time, which is no error."""
        rows = {run.name: row for row, run in enumerate(self.runs)}
        return [rows[name] for name in names if name in rows]

    def values(self, column: str) -> list[Any]:
        """A column's cell in each row."""
        if column not in self._values:
            self._values[column] = list(map(self.reader(column), range(len(self.runs))))
        return self._values[column]

    def records(self, rows: Rows, columns: Sequence[str]) -> list[dict[str, Any]]:
        """The cells of some rows by column. What a run lacks is left out."""
        readers = [(column, self.reader(column)) for column in columns]
        return [
            {column: value for column, read in readers if (value := read(row)) is not MISSING}
            for row in rows
        ]

    def is_filled(self, column: str, rows: Rows) -> bool:
        """Whether any of some rows has a value in a column."""
        return any(value is not MISSING for value in map(self.reader(column), rows))

    def differs(self, column: str, rows: Rows) -> bool:
        """Whether some rows are not all alike in a column."""
        cells = map(identity, map(self.reader(column), rows))
        first = next(cells, None)
        return any(other is not first and other != first for other in cells)

    def reader(self, column: str) -> Callable[[int], Any]:
        """A function from a row to its cell."""
        if column in self._values:
            return self._values[column].__getitem__
        if (tag := tag_of(column)) is not None:
            figure = self._figure(group_of(column), tag)
            return lambda row: figure(self.runs[row])
        if column in RUN_COLUMNS:
            return lambda row: self._about(row)[column]
        return lambda row: self._facts[row].get(column, MISSING)

    def _scalar_direction(self, tag: str) -> Direction:
        if tag not in self._directions:
            columns = [f"{figure}:{tag}" for figure in FIGURES if figure != "best_step"]
            names = [tag, *columns]
            chosen = self.judging.goal(*names, *(name.removesuffix("/auto") for name in names))
            self._directions[tag] = direction_of(tag, chosen, self._slopes(tag))
        return self._directions[tag]

    def _require_direction(self, tag: str) -> None:
        if self._scalar_direction(tag).goal is None:
            raise InvalidValueError(
                f"{tag!r} has no best value until you say whether higher or lower is better. "
                "Set that with the switch in the page, or with the option maximize or minimize."
            )

    def _slopes(self, tag: str) -> Iterator[Slope | None]:
        runs = self._runs_by_tag.get(tag, [])
        for run in runs[:: len(runs) // _MAX_CURVES + 1]:
            yield run.remembered((_slope, tag), partial(_slope, run, tag))

    @cached_property
    def _runs_by_tag(self) -> dict[str, list[Run]]:
        runs_by_tag: dict[str, list[Run]] = {}
        for run in self.runs:
            for tag in run.tags(Kind.SCALAR):
                runs_by_tag.setdefault(tag, []).append(run)
        return runs_by_tag

    def _study_goal(self, column: str) -> Goal | None:
        """The goal of a trial's value, if all studies have the same."""
        if column != "trial:value":
            return None
        goals = {trial.study.goal for run in self.runs if (trial := trial_of(run))}
        return goals.pop() if len(goals) == 1 else None

    def _about(self, row: int) -> Mapping[str, Any]:
        run, said = self.runs[row], self.annotations[row]
        texts = (text or MISSING for text in (said.label, said.tags, said.note))
        return dict(zip(RUN_COLUMNS, (run.name, *texts, said.archived, run.created)))

    def _figure(self, figure: str, tag: str) -> Callable[[Run], Any]:
        if figure == "at_best":
            step = self._figure("best_step", self.objective or "")
            return lambda run: figures.at_step(run, tag, step(run))
        if figure in ("last", "tail"):
            read = figures.last if figure == "last" else figures.tail
            return lambda run: read(run, tag)
        extremes = {"min": Goal.MINIMIZE, "max": Goal.MAXIMIZE}
        goal = extremes.get(figure) or self._scalar_direction(tag).goal
        if goal is None:
            return lambda _: MISSING
        judge = figures.best_step if figure == "best_step" else figures.best
        return lambda run: judge(run, tag, goal)


def _slope(run: Run, tag: str) -> Slope | None:
    return slope_of(run.points(SeriesKey(Kind.SCALAR, tag)).value)


def _interest(tag: str) -> int:
    """Accuracies and their like come first, then losses, and the hardware's load last."""
    if tag.startswith("hardware/"):
        return 3
    return 0 if goal_of_name(tag) is Goal.MAXIMIZE else 1 if is_loss(tag) else 2


class Tables:
    """Hands out a store's table, and builds it anew only when something has changed."""

    def __init__(self, store: Store) -> None:
        self._store = store
        self._known: tuple[object, dict[Judging, RunTable]] = (None, {})

    def current(self, judging: Judging | None = None) -> RunTable:
        judging = judging or Judging()
        state = (self._store.revision, self._store.notebook.revision)
        if self._known[0] != state or len(self._known[1]) > 8:
            self._known = (state, {})
        tables = self._known[1]
        if judging not in tables:
            tables[judging] = RunTable(self._store, judging)
        return tables[judging]
