"""Routes for what users keep on the server: annotations of runs, and saved views."""

from __future__ import annotations

from functools import partial
from typing import Any

from marshmallow import Schema, fields, validate

from mindinsight.core.errors import InvalidValueError, RunNotFoundError
from mindinsight.server.routing import Route
from mindinsight.server.schemas import Nothing, many, texts
from mindinsight.store.notebook import changed
from mindinsight.store.run import Run
from mindinsight.store.store import Store
from mindinsight.store.training_identity import Training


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


class DeleteViewRequest(ViewName):
    expected_address = fields.String(
        load_default=None,
        metadata={
            "description": "The address that was read, or empty text for no view of that name. "
            "If it has changed since, the answer is 409."
        },
    )


class SaveViewRequest(SavedView, DeleteViewRequest):
    pass


class Notebook(Schema):
    revision = fields.Integer(required=True)
    annotations = many(Annotation)
    views = many(SavedView)
    training_ids = fields.Dict(
        keys=fields.String(),
        values=fields.String(),
        required=True,
        metadata={
            "description": "By run name. An id stays with its training when the name passes."
        },
    )
    is_readable = fields.Boolean(
        required=True,
        metadata={"description": "If not, this is the last saved state, or empty with revision 0."},
    )


class Annotated(Notebook):
    runs = many(fields.String(), metadata={"description": "The changed runs, by present name."})


def notebook(store: Store) -> dict[str, Any]:
    """The annotations of the runs that have one, and the saved views."""
    runs, revision = store.runs.values(), store.notebook.revision
    annotations = store.notebook.annotations(runs)
    views = store.notebook.views(store.base_dir, runs)
    return {
        "revision": revision,
        "annotations": [{"run": name, **vars(one)} for name, one in annotations.items()],
        "views": [{"name": name, "address": address} for name, address in views.items()],
        "training_ids": {run.name: Training.of(run).id for run in runs},
        "is_readable": store.notebook.failure is None,
    }


class ExpectedTexts(Schema):
    label = fields.String()
    note = fields.String()


class AnnotateRequest(Schema):
    runs = many(fields.String())
    training_ids = fields.List(
        fields.String(),
        load_default=None,
        metadata={"description": "One for each run. They count, whatever the runs are called now."},
    )
    expected = fields.Nested(
        ExpectedTexts,
        metadata={
            "description": "The texts that were read. If one has changed, the answer is 409."
        },
    )
    label = fields.String()
    color = fields.String()
    note = fields.String()
    archived = fields.Boolean()
    add_tags = texts()
    remove_tags = texts()


def annotate(
    store: Store, runs: list[str], training_ids: list[str] | None, **change: Any
) -> dict[str, Any]:
    """Change what is given, for each of some runs."""
    store.was_searched.wait()
    for run in store.prefer(runs):
        if not run.is_loaded:  # Only its values tell which of a folder's files are its own.
            run.update()
    chosen = _chosen(store, runs, training_ids)
    store.notebook.annotate(chosen, partial(changed, **change))
    return {**notebook(store), "runs": [run.name for run in chosen]}


def _chosen(store: Store, names: list[str], training_ids: list[str] | None) -> list[Run]:
    if training_ids is None:
        return list(map(store.run, names))
    if len(training_ids) != len(names):
        raise InvalidValueError("training_ids needs one id for each of the runs.")
    by_id = {key: run for run in store.runs.values() for key in Training.of(run).ids}
    for name, training_id in zip(names, training_ids):
        if training_id not in by_id:
            raise RunNotFoundError(f"The training that was called {name!r} is no longer there.")
    return [by_id[training_id] for training_id in training_ids]


def save_view(
    store: Store, name: str, address: str, expected_address: str | None
) -> dict[str, Any]:
    """Save a view, in place of any of that name."""
    store.notebook.save_view(store.base_dir, store.runs.values(), name, address, expected_address)
    return notebook(store)


def delete_view(store: Store, name: str, expected_address: str | None) -> dict[str, Any]:
    """Delete a saved view."""
    store.notebook.save_view(store.base_dir, store.runs.values(), name, None, expected_address)
    return notebook(store)


ROUTES = (
    Route("GET", "/api/notebook", notebook, Nothing, Notebook),
    Route("POST", "/api/notebook/annotate", annotate, AnnotateRequest, Annotated, writes=True),
    Route("POST", "/api/notebook/save-view", save_view, SaveViewRequest, Notebook, writes=True),
    Route(
        "POST", "/api/notebook/delete-view", delete_view, DeleteViewRequest, Notebook, writes=True
    ),
)
