"""Routes for what users keep on the server: annotations of runs, and saved views."""

from __future__ import annotations

from functools import partial
from typing import Any

from marshmallow import Schema, fields, validate

from mindinsight.server.routing import Route
from mindinsight.server.schemas import Nothing, many, texts
from mindinsight.store.notebook import changed
from mindinsight.store.store import Store


class Annotation(Schema):
    run = fields.String(required=True)
    label = fields.String(required=True)
    color = fields.String(required=True)
    note = fields.String(required=True)
    tags = many(fields.String())
    archived = fields.Boolean(required=True)


class ViewName(Schema):
    name = fields.String(required=True)


class SavedView(ViewName):
    address = fields.String(
        required=True,
        validate=validate.Regexp(r"/(?!/)", error="Must start with one slash."),
        metadata={"description": "What follows the # in the page's address."},
    )


class Notebook(Schema):
    revision = fields.Integer(required=True)
    annotations = many(Annotation)
    views = many(SavedView)


def notebook(store: Store) -> dict[str, Any]:
    """The annotations of the runs that have one, and the saved views."""
    runs, revision = store.runs.values(), store.notebook.revision
    annotations = store.notebook.annotations(runs)
    views = store.notebook.views(store.base_dir, runs)
    return {
        "revision": revision,
        "annotations": [{"run": name, **vars(one)} for name, one in annotations.items()],
        "views": [{"name": name, "address": address} for name, address in views.items()],
    }


class AnnotateRequest(Schema):
    runs = many(fields.String())
    label = fields.String()
    color = fields.String()
    note = fields.String()
    archived = fields.Boolean()
    add_tags = texts()
    remove_tags = texts()


def annotate(store: Store, runs: list[str], **change: Any) -> dict[str, Any]:
    """Change what is given, for each of some runs."""
    store.notebook.annotate(list(map(store.run, runs)), partial(changed, **change))
    return notebook(store)


def save_view(store: Store, name: str, address: str) -> dict[str, Any]:
    """Save a view, in place of any of that name."""
    store.notebook.save_view(store.base_dir, store.runs.values(), name, address)
    return notebook(store)


def delete_view(store: Store, name: str) -> dict[str, Any]:
    """Delete a saved view."""
    store.notebook.save_view(store.base_dir, store.runs.values(), name, None)
    return notebook(store)


ROUTES = (
    Route("GET", "/api/notebook", notebook, Nothing, Notebook),
    Route("POST", "/api/notebook/annotate", annotate, AnnotateRequest, Notebook, writes=True),
    Route("POST", "/api/notebook/save-view", save_view, SavedView, Notebook, writes=True),
    Route("POST", "/api/notebook/delete-view", delete_view, ViewName, Notebook, writes=True),
)
