"""Routes for what differs between two runs, or between files in their folders."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, get_args

import numpy as np
from marshmallow import Schema, fields, validate

from mindinsight.accuracy.comparison.comparison import Comparison
from mindinsight.accuracy.comparison.library import Comparisons, name_of
from mindinsight.accuracy.diff import results
from mindinsight.accuracy.diff.comparing import CurveChoices, between_runs
from mindinsight.accuracy.diff.curves import TOLERANCE
from mindinsight.accuracy.diff.recordings import Openers, Recorded
from mindinsight.accuracy.diff.sides import LOGS, Side, file_side, files_of, run_side
from mindinsight.core.errors import NotFoundError
from mindinsight.core.text import json_safe, natural_order
from mindinsight.graph.analysis import Analysis
from mindinsight.graph.sources import Library
from mindinsight.lineage.cells import cell_text
from mindinsight.model.goal import Goal
from mindinsight.model.series import Kind
from mindinsight.profiler.library import Profiles
from mindinsight.profiler.profile import Imported
from mindinsight.server.result_schemas import schema_of
from mindinsight.server.routing import Route, while_awaited
from mindinsight.server.schemas import Diagnostic, bound, complete, many, maybe, number
from mindinsight.store.discovery import FoundDump
from mindinsight.store.profile_finder import FoundProfile
from mindinsight.store.store import Store
from mindinsight.summary.export import json_numbers
from mindinsight.summary.reduction import per_pixel

_PIXELS = 1000


class DiffRun(Schema):
    run = fields.String(required=True)


class DiffChoices(Schema):
    tags = many(fields.String())
    files = many(fields.String())
    logs = many(fields.String())


class DiffSide(DiffRun):
    file = fields.String(load_default="", metadata={"description": "One of the run's files."})
    tag = fields.String(load_default="", validate=validate.Length(max=1000))
    pattern = fields.String(load_default="", validate=validate.Length(max=1000))


class DiffRequest(Schema):
    target = fields.Nested(DiffSide, required=True)
    golden = fields.Nested(DiffSide, required=True)
    tolerance = fields.Float(load_default=TOLERANCE)
    goal = fields.String(load_default=None, validate=validate.OneOf([goal.value for goal in Goal]))
    low = bound("The first step that is drawn.")
    high = bound("The last step that is drawn.")
    complete = complete()


class DiffCurve(Schema):
    figures = fields.Nested(schema_of(results.CurveFigures), required=True)
    step = many(fields.Integer())
    target = many(number())
    golden = many(number())
    difference = many(number())
    relative = many(number())


class DiffChange(Schema):
    name = fields.String(required=True)
    status = fields.String(required=True, validate=validate.OneOf(get_args(results.Status)))
    target = maybe(fields.String)
    golden = maybe(fields.String)


class DiffSection(Schema):
    name = fields.String(required=True, validate=validate.OneOf(results.SECTIONS))
    same = fields.Integer(required=True)
    changes = many(DiffChange)


def _part(result: type) -> fields.Nested:
    return fields.Nested(schema_of(result), required=True, allow_none=True)


class DiffAnswer(Schema):
    tags = many(fields.String())
    golden_tags = many(fields.String())
    uncompared_tags = many(fields.String())
    curves = many(DiffCurve)
    sections = many(DiffSection)
    spread = _part(results.Spread)
    graph = _part(results.GraphChange)
    time = _part(results.TimeChange)
    tensors = many(schema_of(results.TensorPair))
    comparison = _part(results.DumpChange)
    gaps = many(schema_of(results.Gap))
    diagnostics = many(Diagnostic)


def diff_choices(store: Store, run: str) -> dict[str, Any]:
    """A run's scalars, and the logs, configurations and checkpoints in its folder."""
    files = list(files_of(own := store.run(run)))
    logs = [name for name in files if name.lower().endswith(LOGS)]
    return {"tags": sorted(own.tags(Kind.SCALAR), key=natural_order), "files": files, "logs": logs}


def _side(store: Store, run: str, file: str, tag: str, pattern: str) -> Side:
    own = store.run(run)
    if not file:
        store.prefer([run])
        return run_side(run, store, own)
    if (path := files_of(own).get(file)) is None:
        raise NotFoundError(f"The run {run!r} has no file {file!r} that can be compared.")
    # Any tag on offer has "loss" in it, so that word finds them all again.
    keyword = tag if tag and "loss" not in tag else None
    return file_side(f"{run}/{file}", path, keyword, pattern or None)


def _drawn(
    curve: results.CurveDifference, low: float | None, high: float | None, complete: bool
) -> dict[str, Any]:
    step, *columns = curve.columns.values()
    low, high = step[0] if low is None else low, step[-1] if high is None else high
    kept = (
        np.arange(len(step)) if complete else per_pixel(step, columns, low, max(low, high), _PIXELS)
    )
    if curve.parting_step is not None:
        kept = np.union1d(kept, [step.searchsorted(curve.parting_step)])
    shown = {name: json_numbers(column[kept]) for name, column in curve.columns.items()}
    return {"figures": curve.figures, **shown}


def _as_text(change: results.ValueChange) -> dict[str, Any]:
    return {
        **vars(change),
        "target": None if change.status == "missing" else cell_text(change.target),
        "golden": None if change.status == "extra" else cell_text(change.golden),
    }


@dataclass
class _Kept(Openers):
    graphs: Library
    profiles: Profiles
    comparisons: Comparisons

    def graph(self, side: Recorded) -> Analysis:
        return self.graphs.open(side.run)

    def profile(self, side: Recorded, found: FoundProfile) -> Imported:
        return self.profiles.open(found.name)

    def comparison(self, side: Recorded, target: FoundDump, golden: FoundDump) -> Comparison:
        return self.comparisons.open(name_of(target.name, golden.name))


def diff(
    store: Store,
    graphs: Library,
    profiles: Profiles,
    comparisons: Comparisons,
    target: dict[str, str],
    golden: dict[str, str],
    tolerance: float,
    goal: str | None,
    **view: Any,
) -> dict[str, Any]:
    """Like `mindinsight diff`. The figures are of all points, of which each pixel has a few."""
    choices = CurveChoices(target["tag"] or None, golden["tag"] or None, tolerance, goal=goal)
    ours = _side(store, **target)
    theirs = _side(store, **{**golden, "tag": golden["tag"] or target["tag"]})
    openers = _Kept(graphs, profiles, comparisons)
    found = between_runs(ours, theirs, choices, openers, lambda _: next(while_awaited([None])))
    return {
        "tags": list(ours.tags),
        "golden_tags": list(theirs.tags),
        "uncompared_tags": found.uncompared_tags,
        "curves": [_drawn(curve, **view) for curve in found.curves],
        "sections": [
            {"name": name, "same": section.same, "changes": list(map(_as_text, section.changes))}
            for name, section in found.sections.items()
        ],
        "spread": found.spread and json_safe(vars(found.spread)),
        "graph": found.graph,
        "time": found.time,
        "comparison": found.dumps,
        "tensors": found.tensors or [],
        "gaps": found.gaps,
        "diagnostics": found.diagnostics,
    }


ROUTES = (
    Route("GET", "/api/diff/choices", diff_choices, DiffRun, DiffChoices),
    Route("POST", "/api/diff", diff, DiffRequest, DiffAnswer),
)
