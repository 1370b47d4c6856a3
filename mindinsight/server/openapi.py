"""The OpenAPI description, from which the page's TypeScript types are generated too."""

from __future__ import annotations

import inspect
from collections.abc import Iterable
from typing import Any

from apispec import APISpec
from apispec.ext.marshmallow import MarshmallowPlugin

from mindinsight.core.version import VERSION
from mindinsight.server.routing import Route
from mindinsight.server.schemas import Error

_JSON = "application/json"


def describe(routes: Iterable[Route]) -> dict[str, Any]:
    spec = APISpec("MindInsight", VERSION, "3.1.0", [MarshmallowPlugin()], servers=[{"url": ".."}])
    for route in routes:
        answer = route.response
        content = {answer: {}} if isinstance(answer, str) else {_JSON: {"schema": answer}}
        operation: dict[str, Any] = {
            "summary": " ".join((inspect.getdoc(route.handler) or "").split()),
            "responses": {
                "200": {"description": "The answer.", "content": content},
                "default": {"description": "An error.", "content": {_JSON: {"schema": Error}}},
            },
        }
        if route.method != "GET":
            body = {_JSON: {"schema": route.request or {"type": "object"}}}
            operation["requestBody"] = {"required": True, "content": body}
        else:
            operation["parameters"] = [{"in": "query", "schema": route.request}]
        spec.path(route.path, operations={route.method.lower(): operation})
    return spec.to_dict()
