"""The run table: a row for each run, and a column for all that any of them recorded.

A column's values are worked out when they are first asked for, so the thousands of columns that
nobody looks at cost nothing.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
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
from mindinsight.model.annotation import Annotation
from mindinsight.model.goal import Goal
from mindinsight.model.series import Kind
from mindinsight.store.run import Run
from mindinsight.store.store import Store

Rows = Sequence[int]

_UNANNOTATED = Annotation()


@dataclass(frozen=True)
class Judging:
    """What counts as best. `objective` is the scalar whose best step the `at_best` columns use."""

    objective: str | None = None
    minimize: tuple[str, ...] = ()
    maximize: tuple[str, ...] = ()

    def goal(self, name: str) -> Goal:
        """Of a scalar or of a column. Unless the user has said, it is guessed from the name."""
        tag = tag_of(name) or name
        names = {name, tag, tag.removesuffix("/auto"), tag.partition(":")[2]}
        if names.intersection(self.minimize):
            return Goal.MINIMIZE
        return Goal.MAXIMIZE if names.intersection(self.maximize) else Goal.guess(tag)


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
        self.objective = self.judging.objective and self.tag(self.judging.objective)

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
        return column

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

    def _about(self, row: int) -> Mapping[str, Any]:
        run, said = self.runs[row], self.annotations[row]
        texts = (text or MISSING for text in (said.label, said.tags, said.note))
        return dict(zip(RUN_COLUMNS, (run.name, *texts, said.archived, run.created)))

    def _figure(self, figure: str, tag: str) -> Callable[[Run], Any]:
        goal = {"min": Goal.MINIMIZE, "max": Goal.MAXIMIZE}.get(figure, self.judging.goal(tag))
        if figure == "at_best":
            step = self._figure("best_step", self.objective or "")
            return lambda run: figures.at_step(run, tag, step(run))
        if figure in ("last", "tail"):
            read = figures.last if figure == "last" else figures.tail
            return lambda run: read(run, tag)
        judge = figures.best_step if figure == "best_step" else figures.best
        return lambda run: judge(run, tag, goal)


def _interest(tag: str) -> int:
    """Accuracies and their like come first, then losses, and the hardware's load last."""
    if tag.startswith("hardware/"):
        return 3
    return 0 if Goal.guess(tag) is Goal.MAXIMIZE else 1 if "loss" in tag.lower() else 2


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
