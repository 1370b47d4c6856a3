"""The old routes and their arguments."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from marshmallow import EXCLUDE, Schema, fields, validate

from mindinsight.server.legacy import (
    graphs,
    hardware,
    jobs,
    landscapes,
    lineages,
    series,
    targets,
    tensors,
)
from mindinsight.server.routing import Route
from mindinsight.server.schemas import many

PREFIX = "/v1/mindinsight/"


class _Tolerant(Schema):
    """MindInsight 2.3 ignores arguments that it does not know."""

    class Meta:
        unknown = EXCLUDE


def _route(
    path: str,
    handler: Callable[..., Any],
    method: str = "GET",
    response: str = "application/json",
    module: str = "datavisual",
    **arguments: Any,
) -> Route:
    schema = _Tolerant.from_dict(arguments, name=handler.__name__.title().replace("_", ""))
    return Route(method, f"{PREFIX}{module}/{path}", handler, schema, response)


def _text() -> fields.String:
    return fields.String(required=True)


def _texts() -> fields.List[Any]:
    return many(fields.String())


def _step(**options: Any) -> fields.Integer:
    return fields.Integer(validate=validate.Range(-(2**63), 2**63 - 1), **options)


def _choice(*choices: str, default: str | None) -> fields.String:
    return fields.String(load_default=default, validate=validate.OneOf(choices))


def _graph_route(path: str, handler: Callable[..., Any], **arguments: Any) -> Route:
    tag, mode = fields.String(load_default=None), _choice("normal", "optimize", default="normal")
    return _route(f"graphs/{path}", handler, train_id=_text(), tag=tag, mode=mode, **arguments)


ROUTES = (
    _route(
        "train-jobs",
        jobs.train_jobs,
        offset=fields.Integer(load_default=0, validate=validate.Range(0)),
        limit=fields.Integer(load_default=10, validate=validate.Range(1, 999)),
        train_id=fields.String(load_default=None),
    ),
    _route("plugins", jobs.plugins, train_id=_text()),
    _route("single-job", jobs.single_job, train_id=_text(), plugin_name=_text()),
    _route("train-job-caches", jobs.train_job_caches, "POST", train_ids=_texts()),
    _route(
        "scalar/metadata",
        series.scalar_metadata,
        train_id=_text(),
        tag=_text(),
        max_points=fields.Integer(load_default=None, validate=validate.Range(1)),
    ),
    _route("scalars", series.scalars, train_id=_texts(), tag=_texts()),
    _route("image/metadata", series.image_metadata, train_id=_text(), tag=_text()),
    _route(
        "image/single-image",
        series.single_image,
        response="image/*",
        train_id=_text(),
        tag=_text(),
        step=_step(required=True),
    ),
    _route("histograms", series.histograms, train_id=_text(), tag=_text()),
    _route(
        "tensors",
        tensors.tensors,
        train_id=_texts(),
        tag=_texts(),
        detail=_choice("stats", "histogram", "data", default=None),
        step=_step(load_default=None),
        dims=fields.String(load_default=None, validate=validate.Length(max=1000)),
    ),
    _graph_route("nodes", graphs.graph_nodes, name=fields.String(load_default="")),
    _graph_route("nodes/all", graphs.all_graph_nodes, name=fields.String(load_default="")),
    _graph_route("single-node", graphs.single_node, name=_text()),
    _graph_route(
        "nodes/names",
        graphs.node_names,
        search=fields.String(load_default=""),
        offset=fields.Integer(load_default=0, validate=validate.Range(0)),
        limit=fields.Integer(load_default=100, validate=validate.Range(1, 1000)),
    ),
    _route("landscape/intervals", landscapes.intervals, train_id=_text()),
    _route(
        "landscape/landscapes",
        landscapes.landscapes,
        train_id=_texts(),
        type=_choice("interval", "final", default="interval"),
        interval_id=fields.String(load_default="0"),
    ),
    Route("POST", f"{PREFIX}lineagemgr/lineages", lineages.search, None),
    Route("PUT", f"{PREFIX}lineagemgr/lineages", lineages.update, None, writes=True),
    _route("dataset_graph", lineages.dataset_graph, module="datasets", train_id=_text()),
    Route("POST", f"{PREFIX}optimizer/targets/search", targets.targets, None),
    _route("current", hardware.sysmetric, module="sysmetric"),
)
