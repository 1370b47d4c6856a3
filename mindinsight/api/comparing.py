"""Comparing runs from Python."""

from __future__ import annotations

import os
from collections.abc import Sequence
from functools import cached_property
from typing import Any, Union

from mindinsight.core.csv_files import write_csv
from mindinsight.core.errors import NotFoundError
from mindinsight.core.files import absolute
from mindinsight.core.text import counted
from mindinsight.lineage.export import table_csv
from mindinsight.lineage.groups import Group, grouped
from mindinsight.lineage.importance import Importance, importance
from mindinsight.lineage.table import Rows, RunTable
from mindinsight.model.direction import Direction
from mindinsight.summary.bands import GroupCurve, curves, group_curve
from mindinsight.summary.charts import View

Names = Union[str, Sequence[str]]


def names_of(names: Names) -> tuple[str, ...]:
    """One name may stand for a list of one."""
    return (names,) if isinstance(names, str) else tuple(names)


class Table:
    """Some runs with their hyper-parameters and metrics, as `Experiment.table` chose them."""

    def __init__(self, table: RunTable, rows: Rows, columns: list[str]) -> None:
        self._table, self._rows, self._columns = table, rows, columns

    def __repr__(self) -> str:
        return f"<Table of {counted(len(self), 'run')} and {counted(len(self._columns), 'column')}>"

    def __len__(self) -> int:
        return len(self._rows)

    @property
    def runs(self) -> list[str]:
        """The runs' names, in the table's order."""
        return [self._table.runs[row].name for row in self._rows]

    @property
    def columns(self) -> list[str]:
        return list(self._columns)

    @cached_property
    def rows(self) -> dict[str, dict[str, Any]]:
        """Each run's values by column. What a run lacks is left out."""
        return dict(zip(self.runs, self._table.records(self._rows, self._columns)))

    def to_csv(self, path: str | os.PathLike[str]) -> None:
        with open(absolute(path), "wb") as file:
            write_csv(file, lambda: table_csv(self._table, self._rows, self._columns))

    def direction(self, metric: str) -> Direction:
        """Whether lower or higher values of a column are better, and how that is known."""
        return self._table.direction(self._table.resolve(metric))

    def groups(
        self, by: Names = (), pattern: str | None = None, metric: str | None = None
    ) -> list[Group]:
        """The runs by some columns, or by what a regular expression captures of their names."""
        return grouped(self._table, self._rows, names_of(by), pattern, metric)

    def curve(self, tag: str, x: str | None = None, smoothing: float = 0) -> GroupCurve:
        """A scalar's mean, median and spread over these runs, by step or by the scalar `x`."""
        view = View.along(x and self._table.tag(x), smoothing)
        members = curves((self._table.runs[row] for row in self._rows), self._table.tag(tag), view)
        if not members:
            raise NotFoundError(f"None of these runs has a point of {tag!r}.")
        return group_curve(members)

    def importance(self, metric: str) -> Importance:
        """How much each hyper-parameter matters to a column."""
        return importance(self._table, self._rows, metric)
