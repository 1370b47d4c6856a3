"""Routes for scalars: charts, figures and downloads."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from flask import Response
from marshmallow import Schema, ValidationError, fields, validate, validates_schema

from mindinsight.core.errors import NotFoundError
from mindinsight.core.text import json_safe
from mindinsight.model import series
from mindinsight.model.series import Kind, SeriesKey
from mindinsight.server.result_schemas import schema_of
from mindinsight.server.routing import Route, while_awaited
from mindinsight.server.schemas import SeriesName, bound, many, number
from mindinsight.store.run import Run
from mindinsight.store.store import Store
from mindinsight.summary import charts, export
from mindinsight.summary.export import json_numbers

_MOST_PIXELS = 8192


class Selection(Schema):
    runs = many(fields.String())
    tags = many(fields.String())


class ChartView(Schema):
    axis = fields.Enum(charts.Axis, by_value=True, load_default=charts.Axis.STEP)
    x_tag = fields.String(load_default="", metadata={"description": "For the axis `scalar`."})
    low = bound("Where the view starts on the axis.")
    high = bound("Where the view ends on the axis.")
    pixels = fields.Integer(load_default=1000, validate=validate.Range(1, _MOST_PIXELS))
    smoothing = fields.Float(load_default=0.0, validate=validate.Range(0, 0.9999))
    is_log = fields.Boolean(load_default=False, metadata={"description": "Of the axis."})

    @validates_schema
    def check_range(self, data: dict[str, Any], **_: Any) -> None:
        if None not in (data["low"], data["high"]) and data["low"] > data["high"]:
            raise ValidationError("Must not be greater than high.", "low")


class ChartRequest(Selection, ChartView):
    pass


class SeriesStats(Schema):
    count = fields.Integer(required=True)
    superseded = fields.Integer(required=True)
    non_finite = fields.Integer(required=True)
    first_step = fields.Integer(required=True, allow_none=True)
    last_step = fields.Integer(required=True, allow_none=True)
    last = number(required=True, allow_none=True)
    min = fields.Float(required=True, allow_none=True)
    max = fields.Float(required=True, allow_none=True)
    restarts = many(fields.Integer())
    superseded_non_finite = fields.Integer(required=True)
    duplicates = fields.Integer(required=True)
    in_write_order = fields.Boolean(required=True)


class SeriesFigures(SeriesName):
    stats = fields.Nested(SeriesStats, required=True)


def _optional_list(item: fields.Field[Any], description: str) -> fields.List[Any]:
    return fields.List(item, required=True, allow_none=True, metadata={"description": description})


class Line(SeriesFigures):
    x = _optional_list(fields.Float(), "Null where it is the step.")
    step = many(fields.Integer())
    wall_time = many(number())
    value = many(number(), metadata={"description": "The mean, where a step has several."})
    smoothed = _optional_list(number(), "Null without smoothing.")
    low = _optional_list(number(), "Each step's least value. Null if no step has several.")
    high = _optional_list(number(), "Each step's greatest value.")
    results = many(fields.Integer(), metadata={"description": "Positions beside the line."})
    replaced = fields.Nested(schema_of(charts.ReplacedLines), required=True, allow_none=True)
    restarts = many(fields.Float())
    unplaced = fields.Integer(required=True)
    turns_back = fields.Boolean(required=True)


class Chart(Schema):
    lines = many(Line)


class FiguresList(Schema):
    series = many(SeriesFigures)


def _pairs(store: Store, runs: list[str], tags: list[str]) -> Iterator[tuple[Run, str]]:
    """Each tag in each run that has it. A run or tag may vanish at any time, which is no error."""
    pairs = ((run, tag) for run in store.prefer(runs) for tag in tags)
    return while_awaited((run, tag) for run, tag in pairs if run.has(SeriesKey(Kind.SCALAR, tag)))


def _figures(run: Run, tag: str, stats: series.SeriesStats) -> dict[str, Any]:
    return {"run": run.name, "tag": tag, "stats": json_safe(vars(stats))}


def chart(store: Store, runs: list[str], tags: list[str], **view: Any) -> dict[str, Any]:
    """Lines to draw: for each pixel the extremes and the non-finite values."""
    shown = charts.View(**view)
    lines = []
    for run, tag in _pairs(store, runs, tags):
        try:
            line = charts.line(run, tag, shown)
        except NotFoundError:
            continue
        lines.append(
            {
                **_figures(run, tag, line.stats),
                **charts.as_columns(line, shown.axis),
                "wall_time": json_numbers(line.points.wall_time),
                "unplaced": line.unplaced,
                "turns_back": line.turns_back,
            }
        )
    return {"lines": lines}


def figures(store: Store, runs: list[str], tags: list[str]) -> dict[str, Any]:
    """Count, last, least and greatest value of scalar series, over all their current points."""
    pairs = _pairs(store, runs, tags)
    return {
        "series": [_figures(run, tag, run.stats(SeriesKey(Kind.SCALAR, tag))) for run, tag in pairs]
    }


class ExportRequest(Selection):
    superseded = fields.Boolean(load_default=False)


def download(store: Store, runs: list[str], tags: list[str], superseded: bool) -> Response:
    """Every point as CSV, like `mindinsight export`. No tags means all."""
    chosen = export.select([store.run(name) for name in runs], tags, superseded)
    return Response(export.as_csv(chosen), mimetype="text/csv")


ROUTES = (
    Route("POST", "/api/scalars/chart", chart, ChartRequest, Chart),
    Route("POST", "/api/scalars/figures", figures, Selection, FiguresList),
    Route("POST", "/api/scalars/export", download, ExportRequest, "text/csv"),
)
