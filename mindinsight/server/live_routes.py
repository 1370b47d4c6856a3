"""Routes that steer an attached training."""

from __future__ import annotations

from typing import Any, get_args

from marshmallow import fields, validate

from mindinsight.debugger.protocol import Action, Command
from mindinsight.debugger.sessions import Limit, Sessions
from mindinsight.server.imports import ByName
from mindinsight.server.result_schemas import schema_of
from mindinsight.server.routing import Route
from mindinsight.server.schemas import Nothing


class TrainingCommand(ByName):
    action = fields.String(required=True, validate=validate.OneOf(get_args(Action)))
    count = fields.Integer(load_default=1, validate=validate.Range(1, 10**9))
    call = fields.String(load_default="")


class TrainingLimit(ByName):
    limit = fields.Nested(schema_of(Limit), required=True, allow_none=True)


def command(sessions: Sessions, name: str, **given: Any) -> dict[str, Any]:
    """Pause, continue, run `count` steps, run to a `call`, or terminate."""
    sessions.named(name).command(Command(**given))
    return {}


def limit(sessions: Sessions, name: str, limit: dict[str, Any] | None) -> dict[str, Any]:
    """Pause once a scalar passes a value. Null lifts that."""
    sessions.set_limit(name, Limit(**limit) if limit else None)
    return {}


ROUTES = (
    Route("POST", "/api/training/command", command, TrainingCommand, Nothing, writes=True),
    Route("POST", "/api/training/limit", limit, TrainingLimit, Nothing, writes=True),
)
