"""One HTML file with findings, charts, the run table and profiles, which needs nothing else."""

import base64
import hashlib
import html
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Optional

import msgspec

from mindinsight.core.diagnostics import Diagnostic
from mindinsight.core.errors import FormatError, InvalidValueError, NotFoundError
from mindinsight.core.text import counted, natural_order, path_text, suggestion
from mindinsight.core.version import VERSION
from mindinsight.doctor.choices import Choices
from mindinsight.doctor.doctor import Doctor
from mindinsight.doctor.results import Account, Coverage
from mindinsight.lineage.cells import cell_text
from mindinsight.lineage.columns import PARAMETER, group_of
from mindinsight.lineage.groups import grouped
from mindinsight.lineage.query import Query, shown_columns
from mindinsight.lineage.table import RunTable
from mindinsight.model.gradients import FIGURES
from mindinsight.model.series import Kind
from mindinsight.model.values import Unbounded
from mindinsight.profiler import operators, overview
from mindinsight.profiler.results import Overview
from mindinsight.store.ownership import subject_of
from mindinsight.store.run import Run
from mindinsight.store.store import Store
from mindinsight.summary.bands import Band, GroupBand, group_band
from mindinsight.summary.charts import ReplacedLines, View, as_columns, line

_BUNDLE = Path(__file__).parent / "static"
_MOST_CHARTS, _MOST_LINES, _MOST_PROFILES, _TOP_OPERATORS = 200, 300, 16, 8
_USUAL_CHARTS = 12
_POINTS, _FEWEST, _MOST = 1_000_000, 100, 10_000
"""All lines share so many points, and each has its extremes in from 100 to 10,000 stretches."""


@dataclass(frozen=True)
class Contents:
    """No `charts` means those of the recognised scalars and the findings. Each is some tags.

    With `groups`, which has the names of each group's runs, the charts show those and not runs.
    """

    runs: Optional[Sequence[str]] = None
    charts: Sequence[Sequence[str]] = ()
    title: str = ""
    smoothing: float = 0
    zoom: Optional[Sequence[float]] = None
    is_log: bool = False
    groups: Mapping[str, Sequence[str]] = field(default_factory=dict)
    middle: str = "mean"
    band: Band = Band.STD


@dataclass(frozen=True)
class ReportLine:
    """Of `count` points, it has those that draw the same picture."""

    run: str
    tag: str
    count: int
    non_finite: int
    replaced_count: int
    x: Optional[list[float]]
    step: list[int]
    value: list[Unbounded]
    smoothed: Optional[list[Unbounded]]
    low: Optional[list[Unbounded]]
    high: Optional[list[Unbounded]]
    results: list[int]
    replaced: Optional[ReplacedLines]
    restarts: list[float]


@dataclass(frozen=True)
class ReportChart:
    """It has either `lines` or `bands`."""

    tags: list[str]
    lines: list[ReportLine]
    bands: list[GroupBand]


@dataclass(frozen=True)
class ReportRun:
    name: str
    label: str
    color: str
    cells: list[str]


@dataclass(frozen=True)
class ReportOperator:
    name: str
    step_ns: int


@dataclass(frozen=True)
class ReportProfile:
    name: str
    owner: str
    overview: Overview
    operators: list[ReportOperator]


@dataclass(frozen=True)
class Report:
    title: str
    version: str
    made: float
    zoom: Optional[list[float]]
    is_log: bool
    groups: list[str]
    middle: str
    band: str
    accounts: list[Account]
    coverage: Coverage
    charts: list[ReportChart]
    columns: list[str]
    runs: list[ReportRun]
    profiles: list[ReportProfile]
    diagnostics: list[Diagnostic]


def report(doctor: Doctor, choices: Choices, contents: Contents) -> Report:
    store, view = doctor.store, View.along(None, contents.smoothing)
    diagnosis = doctor.diagnose(choices, contents.runs)
    names = {account.run for account in diagnosis.accounts}
    runs = [run for run in store.sorted_runs() if run.name in names]
    of_runs = (note for run in runs for note in run.snapshot.diagnostics)
    notes = [*diagnosis.diagnostics, *dict.fromkeys(of_runs)]
    notes += filter(None, [store.notebook.failure])
    charts = _checked(contents.charts, runs) or _usual(diagnosis.accounts, runs)
    drawn = (
        _group_charts(charts, store, contents, view, notes)
        if contents.groups
        else _charts(charts, runs, view, notes)
    )
    columns, rows = _table(RunTable(store), runs, {tag for chart in charts for tag in chart})
    return Report(
        contents.title or path_text(store.base_dir.name),
        VERSION,
        time.time(),
        list(contents.zoom) if contents.zoom else None,
        contents.is_log,
        list(contents.groups),
        contents.middle,
        contents.band.value,
        diagnosis.accounts,
        diagnosis.coverage,
        list(drawn),
        columns,
        rows,
        list(_profiles(doctor, names, notes)),
        notes,
    )


def _checked(charts: Sequence[Sequence[str]], runs: list[Run]) -> list[list[str]]:
    known = {tag for run in runs for tag in run.tags(Kind.SCALAR)}
    for tag in (tag for chart in charts for tag in chart if tag not in known):
        raise NotFoundError(f"None of these runs has a scalar {tag!r}.{suggestion(tag, known)}")
    if len(charts) > _MOST_CHARTS:
        raise InvalidValueError(
            f"A report holds at most {_MOST_CHARTS} charts, not {len(charts):,}."
        )
    return [list(chart) for chart in dict.fromkeys(map(tuple, charts)) if chart]


def _usual(accounts: list[Account], runs: list[Run]) -> list[list[str]]:
    """If those are few, filled up with the commonest others but a monitor's figures of layers."""
    known = Counter(tag for run in runs for tag in run.tags(Kind.SCALAR))
    named = [one.tag for account in accounts for one in account.tags]
    named += [one.tag for account in accounts for one in account.findings if one.tag]
    tags = [tag for tag in dict.fromkeys(named) if tag in known]
    others = [tag for tag in known.keys() - tags if tag.rpartition("/")[0] not in FIGURES]
    others.sort(key=lambda tag: (-known[tag], natural_order(tag)))
    return [[tag] for tag in (tags + others[: max(_USUAL_CHARTS - len(tags), 0)])[:_MOST_CHARTS]]


def _charts(
    charts: list[list[str]], runs: list[Run], view: View, notes: list[Diagnostic]
) -> Iterator[ReportChart]:
    wanted = [
        [(run, tag) for tag in tags for run in runs if tag in run.tags(Kind.SCALAR)]
        for tags in charts
    ]
    reduced = _reduced(view, sum(min(len(own), _MOST_LINES) for own in wanted))
    for tags, own in zip(charts, wanted):
        _note_left_out(tags, len(own), "run", notes)
        yield ReportChart(tags, [_line(run, tag, reduced) for run, tag in own[:_MOST_LINES]], [])


def _group_charts(
    charts: list[list[str]], store: Store, contents: Contents, view: View, notes: list[Diagnostic]
) -> Iterator[ReportChart]:
    groups = [(name, list(map(store.run, runs))) for name, runs in contents.groups.items()]
    # A band has three lines.
    reduced = _reduced(view, 3 * min(len(groups), _MOST_LINES) * sum(map(len, charts)))
    for tags in charts:
        _note_left_out(tags, len(groups), "group", notes)
        bands = (
            group_band(name, runs, tag, reduced, contents.middle == "median", contents.band)
            for name, runs in groups[:_MOST_LINES]
            for tag in tags
        )
        yield ReportChart(tags, [], list(filter(None, bands)))


def _reduced(view: View, lines: int) -> View:
    return replace(view, pixels=min(max(_POINTS // (2 * lines or 1), _FEWEST), _MOST))


def _note_left_out(tags: list[str], count: int, noun: str, notes: list[Diagnostic]) -> None:
    if count > _MOST_LINES:
        message = f"Its chart leaves out the last {counted(count - _MOST_LINES, noun)}."
        notes.append(Diagnostic(", ".join(tags), None, message))


def _line(run: Run, tag: str, view: View) -> ReportLine:
    drawn = line(run, tag, view)
    counts = drawn.stats.count, drawn.stats.non_finite, drawn.stats.replaced
    return ReportLine(run.name, tag, *counts, **as_columns(drawn, view.axis))


def groups_of(
    table: RunTable, runs: Optional[Sequence[str]], by: Sequence[str], pattern: Optional[str]
) -> dict[str, Sequence[str]]:
    """For `Contents`: the runs in groups, as `mindinsight groups` makes them. Empty if unasked."""
    if not by and not pattern:
        return {}
    rows = Query(runs=runs).rows(table)
    return {group.name: group.runs for group in grouped(table, rows, by, pattern)}


def _table(table: RunTable, runs: list[Run], tags: set[str]) -> tuple[list[str], list[ReportRun]]:
    """The settings in which the runs differ, and the results of the charted scalars."""
    rows = table.rows_of(run.name for run in runs)
    differing = set(shown_columns(table, rows, (), differing=len(rows) > 1))
    columns = [
        column
        for column in shown_columns(table, rows, (), differing=False)
        if (group_of(column) in (PARAMETER, "result") and column in differing)
        or (group_of(column) in ("last", "best") and column.partition(":")[2] in tags)
        or column in ("run:tags", "run:note")
    ]
    return columns, [
        ReportRun(
            table.runs[row].name,
            table.annotations[row].label,
            table.annotations[row].color,
            [cell_text(table.values(column)[row], 4) for column in columns],
        )
        for row in rows
    ]


def _profiles(doctor: Doctor, names: set[str], notes: list[Diagnostic]) -> Iterator[ReportProfile]:
    """Of a job, its first rank's."""
    profiles, jobs = doctor.shelves.profiles, doctor.shelves.clusters.found.values()
    places = {name: name for name in profiles.found}
    for job in jobs:
        places.update({one.name: job.name * (one is job.profiles[0]) for one in job.profiles})
    owners = {name: subject_of(place, doctor.store.runs) for name, place in places.items() if place}
    chosen = sorted((name for name in owners if owners[name] in names), key=natural_order)
    if left_out := len(chosen[_MOST_PROFILES:]):
        message = f"The report leaves out {counted(left_out, 'profile')}, from this one on."
        notes.append(Diagnostic(chosen[_MOST_PROFILES], None, message))
    for name in chosen[:_MOST_PROFILES]:
        try:
            whole = profiles.open(name).whole
        except FormatError:  # The diagnosis has said why.
            continue
        sums = whole.stepped if len(whole.stepped) else whole.sums("name")
        times = (
            (one.device_self_ns if whole.profile.has_device else one.self_ns, one.name)
            for one in operators.operators(whole, "type", sums)
        )
        top = [ReportOperator(own, whole.per_step(ns)) for ns, own in sorted(times, reverse=True)]
        yield ReportProfile(name, owners[name], overview.overview(whole), top[:_TOP_OPERATORS])


def document(made: Report) -> str:
    """The data is JSON that no parser of HTML looks into, and only our own script may run."""
    script, style = ((_BUNDLE / f"report.{end}").read_text("utf-8") for end in ("js", "css"))
    data = msgspec.json.encode(made).decode().replace("<", "\\u003c")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    policy = (
        f"default-src 'none'; script-src 'sha256-{digest}'; style-src 'unsafe-inline'; "
        "img-src data: blob:; font-src data:; base-uri 'none'; form-action 'none'"
    )
    return (
        '<!doctype html>\n<html lang="en">\n<meta charset="utf-8">\n'
        f'<meta http-equiv="Content-Security-Policy" content="{policy}">\n'
        '<meta name="viewport" content="width=device-width, initial-scale=1">\n'
        f"<title>{html.escape(made.title)} · MindInsight</title>\n<style>{style}</style>\n"
        '<div id="report"></div>\n<noscript>This report needs JavaScript.</noscript>\n'
        f'<script id="data" type="application/json">{data}</script>\n<script>{script}</script>\n'
        "</html>\n"
    )
