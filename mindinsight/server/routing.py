"""A route is declared once. Validation, serialisation and OpenAPI all follow from that."""

from __future__ import annotations

import select
import socket
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import Any, TypeVar

import msgspec
from flask import Blueprint, Response, abort, request
from marshmallow import Schema, fields

from mindinsight.store.store import Store

T = TypeVar("T")

_CLIENT_CLOSED_REQUEST = 499


@dataclass(frozen=True)
class Route:
    """`handler` gets the store, and the validated request as keyword arguments.

    A GET takes them from the query, a POST from a JSON body. `response` is the schema of the
    JSON that the handler returns, or the media type of a Response that it builds itself.
    """

    method: str
    path: str
    handler: Callable[..., Any]
    request: type[Schema]
    response: type[Schema] | str = "application/json"


def json_response(body: Any, status: int = 200) -> Response:
    return Response(msgspec.json.encode(body), status, mimetype="application/json")


def blueprint(name: str, routes: Iterable[Route], store: Store) -> Blueprint:
    group = Blueprint(name, __name__)
    for route in routes:
        view = _view(route, store)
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


def _view(route: Route, store: Store) -> Callable[[], Response]:
    schema = route.request()

    def view() -> Response:
        given = request.get_json() if route.method == "POST" else _query(schema)
        result = route.handler(store, **schema.load(given))
        return result if isinstance(result, Response) else json_response(result)

    return view


def _query(schema: Schema) -> Mapping[str, Any]:
    return {
        name: values if isinstance(schema.fields.get(name), fields.List) else values[-1]
        for name, values in request.args.lists()
        if name != "token"
    }
