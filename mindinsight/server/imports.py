"""What the routes share of things that are imported first: profiles, jobs, dumps, comparisons."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from marshmallow import Schema, fields

from mindinsight.core.diagnostics import Diagnostic
from mindinsight.core.jobs import Job, State
from mindinsight.server.result_schemas import field_of
from mindinsight.store.shelf import Shelf

MOST_ROWS = 500


class ByName(Schema):
    name = fields.String(required=True)


class OpenRequest(ByName):
    again = fields.Boolean(
        load_default=False,
        metadata={"description": "Restart an import that failed or was cancelled."},
    )


class ImportStatus(Schema):
    """Each sort adds its `facts`, which are null until it is done."""

    state = field_of(State)
    progress = field_of(float)
    error = field_of(str)
    diagnostics = field_of(list[Diagnostic])


def imported(facts: object, diagnostics: list[Diagnostic]) -> dict[str, Any]:
    done = {"state": "done", "progress": 1, "error": ""}
    return {**done, "facts": facts, "diagnostics": diagnostics[:MOST_ROWS]}


def import_status(
    shelf: Shelf[Any, Any], name: str, again: bool, facts: Callable[[Any], object]
) -> dict[str, Any]:
    if not isinstance(prepared := shelf.prepare(name, again), Job):
        return imported(facts(prepared), prepared.diagnostics)
    state = "running" if prepared.state == "done" else prepared.state
    error = str(shelf.failure(name, prepared)) if state == "failed" else ""
    return {
        "state": state,
        "progress": prepared.progress,
        "error": error,
        "facts": None,
        "diagnostics": [],
    }
