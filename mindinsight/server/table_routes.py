"""Routes for the run table, and for what is worked out from it."""

from __future__ import annotations

from dataclasses import asdict
from typing import Any, get_args

from flask import Response
from marshmallow import Schema, fields, validate

from mindinsight.core.errors import TooLargeError
from mindinsight.lineage import columns as naming
from mindinsight.lineage import groups, importance
from mindinsight.lineage.export import table_csv
from mindinsight.lineage.query import Query, shown_columns
from mindinsight.lineage.table import Judging, RunTable, Tables
from mindinsight.model.direction import Direction, GoalSource
from mindinsight.model.goal import Goal
from mindinsight.server.routing import Route, page_values, while_awaited
from mindinsight.server.schemas import many, maybe, number, texts

MOST_COLUMNS = 2000
MOST_CELLS = 2_000_000


class Choice(Schema):
    where = texts()
    runs = fields.List(fields.String(), load_default=None)
    archived = fields.Boolean(load_default=False)
    sort = texts()
    objective = fields.String(load_default=None)
    minimize = texts()
    maximize = texts()


def _chosen(
    tables: Tables, objective: str | None, minimize: list[str], maximize: list[str], **query: Any
) -> tuple[RunTable, list[int]]:
    table = tables.current(Judging(objective, tuple(minimize), tuple(maximize)))
    return table, Query(**query).rows(table)


class ColumnsRequest(Choice):
    search = fields.String(load_default="", metadata={"description": "Text in a column's name."})


class WithDirection(Schema):
    goal = fields.Enum(Goal, by_value=True, required=True, allow_none=True)
    goal_source = fields.String(required=True, validate=validate.OneOf(get_args(GoalSource)))


def _described(direction: Direction) -> dict[str, Any]:
    return {"goal": direction.goal, "goal_source": direction.source}


class Column(WithDirection):
    name = fields.String(required=True)
    group = fields.String(required=True, validate=validate.OneOf(naming.GROUPS))
    is_usual = fields.Boolean(required=True)
    is_filled = fields.Boolean(required=True, metadata={"description": "For a chosen run."})
    differs = fields.Boolean(required=True, metadata={"description": "Among the chosen runs."})


class Columns(Schema):
    total = fields.Integer(required=True, metadata={"description": "Only 2,000 are listed."})
    columns = many(Column)


def columns(tables: Tables, search: str, **choice: Any) -> dict[str, Any]:
    """The table's columns."""
    table, rows = _chosen(tables, **choice)
    names = [name for name in table.columns if search.lower() in name.lower()]
    # Only scalars come in such numbers, so they give way to all else.
    room = MOST_COLUMNS - sum(naming.tag_of(name) is None for name in names)
    late = set([name for name in names if naming.tag_of(name) is not None][max(room, 0) :])
    described = [
        {
            "name": name,
            "group": naming.group_of(name),
            **_described(table.direction(name)),
            "is_usual": naming.is_usual(name),
            "is_filled": table.is_filled(name, rows),
            "differs": table.differs(name, rows),
        }
        for name in while_awaited([name for name in names if name not in late][:MOST_COLUMNS])
    ]
    return {"total": len(names), "columns": described}


class RowsRequest(Choice):
    columns = texts()
    offset = fields.Integer(load_default=0, validate=validate.Range(0))
    limit = fields.Integer(load_default=None, validate=validate.Range(0))


class Row(Schema):
    run = fields.String(required=True)
    values = fields.Dict(keys=fields.String(), required=True)


class Rows(Schema):
    total = fields.Integer(required=True)
    rows = many(Row)


def rows(
    tables: Tables, columns: list[str], offset: int, limit: int | None, **choice: Any
) -> dict[str, Any]:
    """Some of the runs that pass the filters, with their values in some columns."""
    table, passing = _chosen(tables, **choice)
    page = passing[offset:][:limit]
    if len(page) * len(columns) > MOST_CELLS:
        raise TooLargeError(f"An answer may hold {MOST_CELLS:,} values. Ask for fewer.")
    records = table.records(page, columns)
    found = [
        {"run": table.runs[row].name, "values": page_values(v)} for row, v in zip(page, records)
    ]
    return {"total": len(passing), "rows": found}


class TableExportRequest(Choice):
    columns = texts()


def download(tables: Tables, columns: list[str], **choice: Any) -> Response:
    """The table as CSV, like `mindinsight runs --csv`."""
    table, passing = _chosen(tables, **choice)
    names = shown_columns(table, passing, columns, differing=False)
    return Response(table_csv(table, passing, names), mimetype="text/csv")


class GroupingRequest(Choice):
    by = texts()
    pattern = fields.String(load_default=None)
    metric = fields.String(load_default=None)


class Score(Schema):
    count = fields.Integer(required=True)
    non_finite = fields.Integer(required=True)
    mean, median, std, min, max, margin = (maybe(number) for _ in range(6))
    is_best = fields.Boolean(required=True)
    p_value = maybe(fields.Float)
    diverged = fields.Integer(required=True)
    missing = fields.Integer(required=True)
    rank = maybe(fields.Integer)
    verdict = fields.String(required=True, validate=validate.OneOf(get_args(groups.Verdict)))


class Group(Schema):
    name = fields.String(required=True)
    runs = many(fields.String())
    score = fields.Nested(Score, required=True, allow_none=True)


class Groups(WithDirection):
    groups = many(Group)


def grouping(
    tables: Tables, by: list[str], pattern: str | None, metric: str | None, **choice: Any
) -> dict[str, Any]:
    """The chosen runs in groups, and how each does by a metric."""
    table, rows = _chosen(tables, **choice)
    found = groups.grouped(table, rows, by, pattern, metric)
    direction = table.direction(table.resolve(metric)) if metric else Direction()
    return {**_described(direction), "groups": page_values(list(map(asdict, found)))}


class ImportanceRequest(Choice):
    metric = fields.String(required=True)


class Influence(Schema):
    name = fields.String(required=True)
    importance, margin, correlation = (maybe(fields.Float) for _ in range(3))
    is_clear = fields.Boolean(required=True)


class Importance(WithDirection):
    metric = fields.String(required=True)
    runs = fields.Integer(required=True)
    non_finite = fields.Integer(required=True)
    explained = maybe(fields.Float)
    verdict = fields.String(required=True)
    message = fields.String(required=True)
    parameters = many(Influence)
    identifiers = many(fields.String())


def influences(tables: Tables, metric: str, **choice: Any) -> importance.Importance:
    """How much each hyper-parameter matters to a metric, among the chosen runs."""
    return importance.importance(*_chosen(tables, **choice), metric)


ROUTES = (
    Route("POST", "/api/table/columns", columns, ColumnsRequest, Columns),
    Route("POST", "/api/table/rows", rows, RowsRequest, Rows),
    Route("POST", "/api/table/export", download, TableExportRequest, "text/csv"),
    Route("POST", "/api/table/groups", grouping, GroupingRequest, Groups),
    Route("POST", "/api/table/importance", influences, ImportanceRequest, Importance),
)
