"""Routes about the logs of explanations."""

from dataclasses import dataclass
from typing import Any, Optional

from flask import Response
from marshmallow import fields, validate

from mindinsight.core.text import path_text
from mindinsight.explainer.logs.library import Logs
from mindinsight.explainer.logs.results import NOTHING, ORDERS, OUTCOMES, LogOverview
from mindinsight.model.explanation import Sample
from mindinsight.server.result_schemas import schema_of
from mindinsight.server.routing import Route
from mindinsight.server.run_routes import RunQuery
from mindinsight.server.schemas import Nothing, whole
from mindinsight.store.store import Store


class LogQuery(RunQuery):
    log = fields.String(load_default=None, metadata={"description": "By default the newest."})


class SamplesQuery(LogQuery):
    label = whole(load_default=None)
    outcomes = fields.List(fields.String(validate=validate.OneOf(OUTCOMES)), load_default=list)
    order = fields.String(load_default="id", validate=validate.OneOf(ORDERS))
    descending = fields.Boolean(load_default=False)
    with_counterfactuals = fields.Boolean(load_default=False)
    true = whole(load_default=None, metadata={"description": "With `predicted`, one confusion."})
    predicted = whole(load_default=NOTHING)
    skip = fields.Integer(load_default=0, validate=validate.Range(0))
    limit = fields.Integer(load_default=20, validate=validate.Range(1, 200))


class PictureQuery(LogQuery):
    path = fields.String(required=True, metadata={"description": "A sample's or a map's `image`."})


@dataclass
class ListedLog:
    run: str
    log: str
    created: int


@dataclass
class LogList:
    logs: list[ListedLog]


@dataclass
class SamplePage:
    """`count` samples pass the filters."""

    count: int
    samples: list[Sample]


def log_list(store: Store) -> LogList:
    """The logs of each run, the newest first."""
    return LogList(
        [
            ListedLog(run.name, path_text(name), file.name.created)
            for run in store.sorted_runs()
            for name, file in run.explanation_logs.items()
        ]
    )


def log_overview(store: Store, logs: Logs, run: str, log: Optional[str]) -> LogOverview:
    """A log's labels, methods, scores, confusion matrix and findings."""
    return logs.open(store.run(run), log).overview


def sample_page(
    store: Store, logs: Logs, run: str, log: Optional[str], skip: int, limit: int, **query: Any
) -> SamplePage:
    """Some of the samples that pass the filters, with their maps and counterfactuals."""
    found, cell = logs.open(store.run(run), log), (query.pop("true"), query.pop("predicted"))
    ids = found.select(**query, confusion=None if cell[0] is None else cell)
    return SamplePage(len(ids), found.samples(ids[skip : skip + limit]))


def log_picture(store: Store, logs: Logs, run: str, log: Optional[str], path: str) -> Response:
    """A sample's picture, or a map as a grey one."""
    image = logs.open(store.run(run), log).picture(path)
    headers = {"Cache-Control": "private, max-age=600"}
    return Response(image.data, mimetype=image.media_type, headers=headers)


ROUTES = (
    Route("GET", "/api/explanations", log_list, Nothing, schema_of(LogList)),
    Route("GET", "/api/explanation", log_overview, LogQuery, schema_of(LogOverview)),
    Route("GET", "/api/explanation/samples", sample_page, SamplesQuery, schema_of(SamplePage)),
    Route("GET", "/api/explanation/picture", log_picture, PictureQuery, "image/*"),
)
