"""Routes about profiles: importing them, and every view but the timeline."""

from __future__ import annotations

from dataclasses import replace
from pathlib import Path
from typing import Any, Optional

import numpy as np
from flask import Response
from marshmallow import Schema, fields, validate

from mindinsight.cluster.library import Clusters
from mindinsight.core.text import csv_lines
from mindinsight.model.series import Array
from mindinsight.model.trace import NONE
from mindinsight.profiler import memory, overview, perfetto, tables
from mindinsight.profiler.advice import findings
from mindinsight.profiler.difference import difference
from mindinsight.profiler.inputs import input_pipeline
from mindinsight.profiler.library import Profiles
from mindinsight.profiler.modules import modules
from mindinsight.profiler.profile import Excerpt, Imported
from mindinsight.profiler.results import ProfileDifference
from mindinsight.server import profile_answers as answers
from mindinsight.server.imports import MOST_ROWS, ByName, ImportStatus, OpenRequest, import_status
from mindinsight.server.result_schemas import field_of, schema_of
from mindinsight.server.routing import Route, digest
from mindinsight.server.schemas import Nothing, complete, many, whole
from mindinsight.store.store import Store
from mindinsight.summary.reduction import at_most

_MOST_POINTS = 2000
_MOST_COMPONENTS = 8


class StepsQuery(ByName):
    first = whole(load_default=None)
    last = whole(load_default=None)


class TableQuery(StepsQuery):
    table = fields.String(required=True, validate=validate.OneOf(list(tables.TABLES)))
    by = fields.String(load_default="name")
    search = fields.String(load_default="")
    sort = fields.String(load_default="", metadata={"description": "A column."})
    ascending = fields.Boolean(load_default=False)


class TableRowsQuery(TableQuery):
    complete = complete()


class SamplesQuery(StepsQuery):
    complete = complete()


class MemoryQuery(SamplesQuery):
    device = fields.String(load_default=None)
    moment = whole(load_default=None)


class DifferenceQuery(StepsQuery):
    baseline = fields.String(required=True)
    baseline_first = whole(load_default=None)
    baseline_last = whole(load_default=None)


class OpenedProfile(ImportStatus):
    facts = field_of(Optional[answers.ProfileFacts])


class ProfileTable(Schema):
    rows = many(fields.Dict(keys=fields.String()))
    count = fields.Integer(required=True)
    is_reported = fields.Boolean(
        required=True, metadata={"description": "These are the profiler's own sums."}
    )


def excerpt_of(profiles: Profiles, name: str, first: int | None, last: int | None) -> Excerpt:
    return profiles.open(name).excerpt(first, last)


def listing(profiles: Profiles, clusters: Clusters) -> answers.ProfileList:
    """The profiles below the base folder, and the jobs that they make up."""
    return answers.ProfileList(
        [
            answers.ListedProfile(name, one.size, digest(one.state))
            for name, one in profiles.found.items()
        ],
        [
            answers.ListedJob(name, [one.name for one in own], digest([one.state for one in own]))
            for name, own in clusters.found.values()
        ],
    )


def open_profile(store: Store, profiles: Profiles, name: str, again: bool) -> dict[str, Any]:
    """Start a profile's import if need be, and say how far it is. Other routes wait for it."""
    return import_status(
        profiles, name, again, lambda one: _facts(one, graph_run(store, profiles, name))
    )


def graph_run(store: Store, profiles: Profiles, name: str) -> str | None:
    root = Path(profiles.found[name].source.root)
    around = [run for run in store.runs.values() if run.has_graph and root.is_relative_to(run.path)]
    return max(around, key=lambda run: len(run.path.parts)).name if around else None


def _facts(profile: Imported, run: str | None) -> answers.ProfileFacts:
    header = profile.header
    return answers.ProfileFacts(
        header.format,
        header.platform.value,
        header.rank,
        [answers.ProfileDevice(device.name, device.memory) for device in header.devices.values()],
        profile.has_device,
        profile.matrix_unit,
        tables.views(profile),
        tables.kernel_lists(profile),
        profile.steps["number"].tolist(),
        run,
    )


def cancel(profiles: Profiles, name: str) -> dict[str, Any]:
    """Stop a profile's import."""
    profiles.cancel(name)
    return {}


def summary(profiles: Profiles, **chosen: Any) -> answers.ProfileSummary:
    """The steps, their means, and the findings."""
    excerpt = excerpt_of(profiles, **chosen)
    return answers.ProfileSummary(
        overview.overview(excerpt), overview.steps(excerpt), findings(excerpt)
    )


def _rows(
    excerpt: Excerpt, table: str, by: str, search: str, sort: str, ascending: bool
) -> list[tables.Row]:
    rows = tables.matching(tables.TABLES[table](excerpt, by), search)
    sorted_ = sorted(
        (row for row in rows if row.get(sort) is not None),
        key=lambda row: row[sort],
        reverse=not ascending,
    )
    return sorted_ + [row for row in rows if row.get(sort) is None]


def table(
    profiles: Profiles, name: str, first: int | None, last: int | None, complete: bool, **given: Any
) -> dict[str, Any]:
    """The first rows of a table."""
    excerpt = excerpt_of(profiles, name, first, last)
    rows, is_reported = (
        _rows(excerpt, **given),
        tables.is_reported(excerpt, given["table"], given["by"]),
    )
    listed = rows if complete else rows[:MOST_ROWS]
    return {"rows": listed, "count": len(rows), "is_reported": is_reported}


def table_file(
    profiles: Profiles, name: str, first: int | None, last: int | None, **given: Any
) -> Response:
    """All rows of a table."""
    return Response(
        csv_lines(_rows(excerpt_of(profiles, name, first, last), **given)), mimetype="text/csv"
    )


def module_tree(profiles: Profiles, **chosen: Any) -> answers.ModuleTree:
    """Time by modules and scopes, depth first."""
    return answers.ModuleTree(modules(excerpt_of(profiles, **chosen)))


def _curve(chart: str, name: str, x: Any, y: Any, is_complete: bool) -> answers.SampledCurve:
    count = min(len(x), len(y))
    values = np.asarray(y[:count], np.float64)
    kept = slice(count) if is_complete else at_most(values, _MOST_POINTS)
    return answers.SampledCurve(
        chart, name, np.asarray(x)[kept].tolist(), np.asarray(y)[kept].tolist()
    )


def memory_use(
    profiles: Profiles, device: str | None, moment: int | None, complete: bool, **chosen: Any
) -> answers.MemoryAnswer:
    """A device's memory over time, and what is alive at a moment: by default, at the peak."""
    excerpt = excerpt_of(profiles, **chosen)
    found = memory.memory(excerpt, device, moment)
    (_, total), *components = memory.levels(excerpt, found.device).items()
    lines: list[tuple[str, str, Array, Array]] = [
        *(("total", name, total, total[name]) for name in ("allocated", "reserved")),
        *(
            ("component", name, own, memory.used(own))
            for name, own in (components if complete else components[:_MOST_COMPONENTS])
        ),
    ]
    curves = [
        _curve(chart, name, own["time"][values != NONE], values[values != NONE], complete)
        for chart, name, own, values in lines
        if (values != NONE).any()
    ]
    rows = slice(None if complete else MOST_ROWS)
    first = replace(found, operators=found.operators[rows], alive=found.alive[rows])
    return answers.MemoryAnswer(first, len(found.operators), len(found.alive), curves)


def input_stages(profiles: Profiles, complete: bool, **chosen: Any) -> answers.InputAnswer:
    """The input pipeline. The dataset engine's samples always cover the whole profile."""
    excerpt = excerpt_of(profiles, **chosen)
    curves = [
        _curve(one.chart, one.name, one.x, one.y, complete)
        for one in excerpt.profile.header.pipeline.curves
    ]
    return answers.InputAnswer(input_pipeline(excerpt), curves)


def compare(
    profiles: Profiles,
    baseline: str,
    baseline_first: int | None,
    baseline_last: int | None,
    **chosen: Any,
) -> ProfileDifference:
    """What changed in a mean step since a baseline."""
    old = excerpt_of(profiles, baseline, baseline_first, baseline_last)
    return difference(old, excerpt_of(profiles, **chosen))


def export(profiles: Profiles, **chosen: Any) -> Response:
    """The timeline as a Chrome trace, for Perfetto."""
    headers = {"Content-Disposition": 'attachment; filename="trace.json"'}
    trace = perfetto.chrome_trace(excerpt_of(profiles, **chosen))
    return Response(trace, mimetype="application/json", headers=headers)


ROUTES = (
    Route("GET", "/api/profiles", listing, Nothing, schema_of(answers.ProfileList)),
    Route("POST", "/api/profile/open", open_profile, OpenRequest, OpenedProfile),
    Route("POST", "/api/profile/cancel", cancel, ByName, Nothing),
    Route("GET", "/api/profile/summary", summary, StepsQuery, schema_of(answers.ProfileSummary)),
    Route("GET", "/api/profile/table", table, TableRowsQuery, ProfileTable),
    Route("GET", "/api/profile/table.csv", table_file, TableQuery, "text/csv"),
    Route("GET", "/api/profile/modules", module_tree, StepsQuery, schema_of(answers.ModuleTree)),
    Route("GET", "/api/profile/memory", memory_use, MemoryQuery, schema_of(answers.MemoryAnswer)),
    Route("GET", "/api/profile/input", input_stages, SamplesQuery, schema_of(answers.InputAnswer)),
    Route("GET", "/api/profile/difference", compare, DifferenceQuery, schema_of(ProfileDifference)),
    Route("GET", "/api/profile/export", export, StepsQuery),
)
