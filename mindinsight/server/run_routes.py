"""Routes about runs: what there is, and what changed."""

from __future__ import annotations

import os
import time
from dataclasses import asdict
from typing import Any

from marshmallow import Schema, fields

from mindinsight.core.settings import ServerSettings
from mindinsight.core.text import path_text
from mindinsight.core.version import VERSION
from mindinsight.debugger.sessions import Sessions
from mindinsight.formats.event_names import SHADERS_FILE, TRIAL_FILE
from mindinsight.lineage.hyperparameters import hyperparameters, latest
from mindinsight.lineage.pipeline import pipeline
from mindinsight.model.series import VIEWABLE, Kind
from mindinsight.server.dump_routes import dump_list
from mindinsight.server.routing import Route, digest, page_values
from mindinsight.server.schemas import Diagnostic, Nothing, many
from mindinsight.store.discovery import PATTERNS
from mindinsight.store.run import Run
from mindinsight.store.store import Store
from mindinsight.summary.overview import without_view


class Progress(Schema):
    runs_done = fields.Integer(required=True)
    runs = fields.Integer(required=True)
    bytes_done = fields.Integer(required=True)
    bytes = fields.Integer(required=True)


class Status(Schema):
    version = fields.String(required=True)
    revision = fields.Integer(required=True)
    notebook_revision = fields.Integer(required=True)
    profile_revision = fields.Integer(required=True)
    profile_count = fields.Integer(required=True, allow_none=True)
    dump_revision = fields.String(required=True)
    dump_count = fields.Integer(required=True)
    gradient_revision = fields.Integer(required=True)
    gradient_table_count = fields.Integer(required=True)
    is_read_only = fields.Boolean(required=True)
    time = fields.Float(required=True)
    base_dir = fields.String(required=True)
    base_dir_exists = fields.Boolean(required=True)
    patterns = many(fields.String())
    folders_searched = fields.Integer(required=True)
    is_loading = fields.Boolean(required=True)
    progress = fields.Nested(Progress, required=True, allow_none=True)
    diagnostics = many(Diagnostic)


def status(store: Store, settings: ServerSettings, sessions: Sessions) -> dict[str, Any]:
    """The revision, which grows with every change, and how far the first loading has come."""
    was_searched = store.was_searched.is_set()
    progress, profiles = store.progress(), store.profiles.found
    dumps = dump_list(store, settings, sessions)
    is_loading = not was_searched or progress is not None
    return {
        "version": VERSION,
        "revision": store.revision,
        "notebook_revision": store.notebook.revision,
        "profile_revision": store.profiles.revision,
        "profile_count": None if profiles is None else len(profiles),
        "dump_revision": digest(dumps),
        "dump_count": len(dumps.dumps) + len(dumps.trainings),
        "gradient_revision": store.gradient_revision,
        "gradient_table_count": len(store.gradient_tables),
        "is_read_only": settings.is_read_only,
        "time": time.time(),
        "base_dir": path_text(store.base_dir),
        "base_dir_exists": store.is_remote or os.path.isdir(store.base_dir),
        "patterns": PATTERNS,
        "folders_searched": store.folders_searched,
        "is_loading": is_loading,
        "progress": progress and progress._asdict(),
        "diagnostics": store.diagnostics,
    }


class RunsQuery(Schema):
    since = fields.Integer(load_default=0, metadata={"description": "A revision seen earlier."})


class RunSummary(Schema):
    name = fields.String(required=True)
    revision = fields.Integer(required=True)
    created = fields.Float(required=True)
    modified = fields.Float(required=True)
    live_until = fields.Float(required=True)
    is_loaded = fields.Boolean(required=True)
    is_trial = fields.Boolean(required=True)
    has_graph = fields.Boolean(required=True)
    has_explanations = fields.Boolean(required=True)
    has_shaders = fields.Boolean(required=True)
    has_landscapes = fields.Boolean(required=True)
    diagnostic_count = fields.Integer(required=True)


class Runs(Schema):
    revision = fields.Integer(required=True)
    is_complete = fields.Boolean(
        required=True, metadata={"description": "These are all runs: forget any others."}
    )
    runs = many(RunSummary)


def runs(store: Store, since: int) -> dict[str, Any]:
    """The runs that changed after a revision."""
    revision, changed, is_all = store.changes_since(since)
    return {"revision": revision, "is_complete": is_all, "runs": [_summary(r) for r in changed]}


def _summary(run: Run) -> dict[str, Any]:
    return {
        "name": run.name,
        "revision": run.revision,
        "created": run.created,
        "modified": run.modified,
        "live_until": run.live_until,
        "is_loaded": run.is_loaded,
        "is_trial": TRIAL_FILE in run.listing,
        "has_graph": run.has_graph,
        "has_explanations": bool(run.explanation_logs),
        "has_shaders": SHADERS_FILE in run.listing,
        "has_landscapes": bool(run.tags(Kind.LANDSCAPE)),
        "diagnostic_count": len(run.snapshot.diagnostics),
    }


class TagsRequest(Schema):
    runs = fields.Dict(
        keys=fields.String(),
        values=fields.Integer(allow_none=True),
        required=True,
        metadata={"description": "Each run's name, and the `digest` of its tags if known."},
    )


class RunTags(Schema):
    run = fields.String(required=True)
    digest = fields.Integer(required=True)
    tags = fields.Dict(keys=fields.String(), values=fields.List(fields.String()), required=True)


class Tags(Schema):
    runs = many(RunTags)


def tags(store: Store, runs: dict[str, int | None]) -> dict[str, Any]:
    """The tags of some runs by kind, where they differ from what is known.

    Runs that wait to be loaded move to the front of the queue.
    """
    answers = []
    for run in store.prefer(runs):
        by_kind = {kind.value: names for kind in VIEWABLE if (names := run.tags(kind))}
        digest = hash(tuple((kind, *names) for kind, names in by_kind.items())) % 2**53
        if digest != runs[run.name]:
            answers.append({"run": run.name, "digest": digest, "tags": by_kind})
    return {"runs": answers}


class RunQuery(Schema):
    run = fields.String(required=True)


class RunFile(Schema):
    name = fields.String(required=True)
    format = fields.String(required=True)
    size = fields.Integer(required=True)


class Stage(Schema):
    name = fields.String(required=True)
    parameters = fields.Dict(keys=fields.String(), required=True)
    parts = many(fields.Nested(lambda: Stage()))
    inputs = many(fields.Nested(lambda: Stage()))


class RunDetails(Schema):
    path = fields.String(required=True)
    files = many(RunFile)
    mindspore_versions = many(fields.String())
    hyperparameters = fields.Dict(keys=fields.String(), required=True)
    origin = fields.Dict(keys=fields.String(), required=True)
    pipeline = fields.Nested(Stage, required=True, allow_none=True)
    without_view = fields.Dict(keys=fields.String(), values=fields.Integer(), required=True)
    diagnostics = many(Diagnostic)


def details(store: Store, run: str) -> dict[str, Any]:
    """A run's files, hyper-parameters, origin, dataset pipeline and diagnostics."""
    found = store.run(run)
    stages = pipeline(found)
    return {
        "path": path_text(found.path),
        "files": [
            {"name": path_text(name), "format": file.name.dialect.value, "size": file.size}
            for name, file in found.listing.items()
        ],
        "mindspore_versions": found.snapshot.mindspore_versions,
        "hyperparameters": page_values(hyperparameters(found)),
        "origin": page_values(latest(found, "origin")),
        "pipeline": stages and page_values(asdict(stages)),
        "without_view": without_view(found),
        "diagnostics": found.snapshot.diagnostics,
    }


ROUTES = (
    Route("GET", "/api/status", status, Nothing, Status),
    Route("GET", "/api/runs", runs, RunsQuery, Runs),
    Route("POST", "/api/tags", tags, TagsRequest, Tags),
    Route("GET", "/api/run", details, RunQuery, RunDetails),
)
