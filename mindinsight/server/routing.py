"""A route is declared once. Validation, serialisation and OpenAPI all follow from that."""

from __future__ import annotations

import hashlib
import inspect
import select
import socket
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

import msgspec
from flask import Blueprint, Response, abort, request
from marshmallow import Schema, fields

from mindinsight.accuracy.comparison.library import Comparisons
from mindinsight.cluster.library import Clusters
from mindinsight.core.settings import ServerSettings
from mindinsight.core.text import json_safe
from mindinsight.debugger.library import Dumps
from mindinsight.debugger.sessions import Sessions
from mindinsight.doctor.doctor import Doctor
from mindinsight.explainer.logs.library import Logs
from mindinsight.graph.sources import Library
from mindinsight.lineage.table import Tables
from mindinsight.monitor.history import Monitor
from mindinsight.profiler.library import Profiles
from mindinsight.store.store import Store

T = TypeVar("T")

_CLIENT_CLOSED_REQUEST = 499


@dataclass(frozen=True)
class Services:
    """What a handler can ask for, by giving one of its parameters that name."""

    store: Store
    settings: ServerSettings
    tables: Tables
    monitor: Monitor
    graphs: Library
    profiles: Profiles
    clusters: Clusters
    dumps: Dumps
    sessions: Sessions
    comparisons: Comparisons
    doctor: Doctor
    logs: Logs


@dataclass(frozen=True)
class Route:
    """`handler` gets its services, and the validated request, as keyword arguments.

    A GET takes them from the query, others from a JSON body. Without a `request` schema the
    handler reads the request itself. `response` is the schema of the JSON that the handler
    returns, or the media type of a Response that it builds itself.
    """

    method: str
    path: str
    handler: Callable[..., Any]
    request: type[Schema] | None
    response: type[Schema] | str = "application/json"
    writes: bool = False


def json_response(body: Any, status: int = 200) -> Response:
    return Response(msgspec.json.encode(body), status, mimetype="application/json")


def digest(state: object) -> str:
    """A short text that changes with a state."""
    return hashlib.sha256(ascii(state).encode()).hexdigest()[:12]


def page_values(value: Any) -> Any:
    """Like `json_safe`, and an integer that JavaScript would round becomes text."""
    if isinstance(value, Mapping):
        return {key: page_values(item) for key, item in value.items()}
    if isinstance(value, (list, tuple)):
        return [page_values(item) for item in value]
    return str(value) if type(value) is int and abs(value) > 2**53 else json_safe(value)


def blueprint(
    name: str, routes: Iterable[Route], services: Services, guard: Callable[[], None]
) -> Blueprint:
    """`guard` runs before each route that writes, and raises if it may not."""
    group = Blueprint(name, __name__)
    for route in routes:
        view = _view(route, services, guard)
        group.add_url_rule(route.path, route.handler.__name__, view, methods=[route.method])
    return group


def while_awaited(items: Iterable[T]) -> Iterator[T]:
    """Go through pieces of work, but end the request once its client has hung up."""
    connection = request.environ.get("gunicorn.socket")
    for item in items:
        if connection is not None and _is_closed(connection):
            abort(Response(status=_CLIENT_CLOSED_REQUEST))
        yield item


def _is_closed(connection: socket.socket) -> bool:
    poller = select.poll()
    poller.register(connection, select.POLLIN)
    try:
        return bool(poller.poll(0)) and not connection.recv(1, socket.MSG_PEEK)
    except OSError:
        return True


def _view(route: Route, services: Services, guard: Callable[[], None]) -> Callable[[], Response]:
    schema = route.request() if route.request else None
    names = inspect.signature(route.handler).parameters
    wanted = {name: service for name, service in vars(services).items() if name in names}

    def view() -> Response:
        services.store.is_watched.set()
        if route.writes:
            guard()
        given = {}
        if schema:
            given = schema.load(_query(schema) if route.method == "GET" else request.get_json())
        result = route.handler(**wanted, **given)
        return result if isinstance(result, Response) else json_response(result)

    return view


def _query(schema: Schema) -> Mapping[str, Any]:
    return {
        name: values if isinstance(schema.fields.get(name), fields.List) else values[-1]
        for name, values in request.args.lists()
        if name != "token"
    }
