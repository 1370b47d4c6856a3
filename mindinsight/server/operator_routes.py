"""Routes about the stored results of `mindinsight replay` and `perturb`. None calls an operator."""

import shlex
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Literal, Optional

from marshmallow import fields

from mindinsight.accuracy.operators.findings import findings_of
from mindinsight.accuracy.operators.report import (
    OperatorReport,
    open_operator_report,
    reports_of,
    state_of,
)
from mindinsight.core.errors import NotFoundError
from mindinsight.core.findings import Finding
from mindinsight.core.text import path_text
from mindinsight.model.replay import CallRow, DeviceCheck, Obstacle, Status, TriedCall
from mindinsight.server.dump_routes import CallQuery
from mindinsight.server.imports import ByName
from mindinsight.server.result_schemas import schema_of
from mindinsight.server.routing import Route, digest
from mindinsight.server.schemas import Diagnostic, Nothing, complete, many
from mindinsight.store.store import Store

_MOST_ROWS = 5000


class ReportQuery(ByName):
    report = fields.String(required=True)


class TriedQuery(CallQuery, ReportQuery):
    pass


class ReportRowsQuery(ReportQuery):
    complete = complete()


class DevicesQuery(ReportRowsQuery):
    golden = fields.String(required=True)
    golden_report = fields.String(required=True)


@dataclass
class ListedReport:
    name: str
    digest: str


@dataclass
class ReportedDump:
    """`argument` is its folder, quoted for a shell."""

    name: str
    argument: str
    reports: list[ListedReport]


@dataclass
class ReportList:
    dumps: list[ReportedDump]


@dataclass
class StatusCount:
    status: Status
    count: int


@dataclass
class ObstacleCount:
    obstacle: Obstacle
    count: int


@dataclass
class ReportSummary:
    """`done` of the `count` calls have a result. `rows` are the worst, and any overflows."""

    kind: Literal["replay", "perturb"]
    device: str
    framework: str
    count: int
    done: int
    is_outdated: bool
    statuses: list[StatusCount]
    obstacles: list[ObstacleCount]
    findings: list[Finding]
    rows: list[CallRow]


class OpenedReport(schema_of(ReportSummary)):  # type: ignore[misc]
    diagnostics = many(Diagnostic)


@dataclass
class TriedDetails:
    """`command` writes a script that repeats the call."""

    call: TriedCall
    command: Optional[str]


@dataclass
class DeviceRows:
    statuses: list[StatusCount]
    unmatched: int
    checks: list[DeviceCheck]


def _reports(store: Store, name: str) -> dict[str, Path]:
    if (found := store.dumps.get(name)) is None:
        raise NotFoundError(f"There is no dump {name!r}.")
    return reports_of(store.cache.workspace, Path(found.root.path))


def _opened(store: Store, name: str, report: str) -> OperatorReport:
    if (path := _reports(store, name).get(report)) is None:
        raise NotFoundError(f"The dump {name} has no results {report!r}.")
    return open_operator_report(path)


def report_list(store: Store) -> ReportList:
    """Each dump, with the results that replaying or perturbing it has left."""
    dumps = []
    for name, found in store.dumps.items():
        dumps.append(dump := ReportedDump(name, shlex.quote(path_text(found.root.path)), []))
        for report, path in reports_of(store.cache.workspace, Path(found.root.path)).items():
            with suppress(OSError):
                state = (status := path.stat()).st_mtime_ns, status.st_size, found.state
                dump.reports.append(ListedReport(report, digest(state)))
    return ReportList(dumps)


def report_summary(store: Store, name: str, report: str, complete: bool) -> dict[str, object]:
    """The counts, the findings and the worst calls of one replay or perturbation."""
    own = _opened(store, name, report)
    ranked, facts = own.ranked, own.facts
    row_count = len(ranked) if complete else _MOST_ROWS
    overflows = [call for call in ranked[row_count:] if call.overflow][:_MOST_ROWS]
    summary = ReportSummary(
        facts.kind,
        facts.device,
        next((call.framework for call in ranked if call.framework), ""),
        facts.count,
        len(ranked),
        facts.state != state_of(store.dumps[name].root),
        [StatusCount(*pair) for pair in own.counts.items()],
        [ObstacleCount(*pair) for pair in own.obstacles.items()],
        findings_of(own.calls, {"target": name, "report": report}),
        [call.row for call in ranked[:row_count] + overflows],
    )
    return {**vars(summary), "diagnostics": own.diagnostics}


def tried_call(
    store: Store, name: str, report: str, step: int, rank: int, call: str
) -> TriedDetails:
    """All that was measured of one call."""
    own = _opened(store, name, report)
    if not (tried := next((one for one in own.calls if one.key == (step, rank, call)), None)):
        raise NotFoundError(f"These results have no call {call!r} in step {step}.")
    words = ["mindinsight", "replay", path_text(store.dumps[name].root.path), f"--only={call}"]
    words += [f"--steps={step}", f"--rank={rank}", f"--device={own.facts.device}"]
    command = shlex.join([*words, "--scripts=scripts", "--output=scripts"])
    return TriedDetails(tried, command if tried.status else None)


def device_rows(
    store: Store, name: str, report: str, golden: str, golden_report: str, complete: bool
) -> DeviceRows:
    """One replay's errors beside those of another, the worst first."""
    found = _opened(store, name, report).against(_opened(store, golden, golden_report))
    statuses = [StatusCount(*pair) for pair in found.counts.items()]
    checks = found.checks if complete else found.checks[:_MOST_ROWS]
    return DeviceRows(statuses, found.only_target + found.only_golden, checks)


ROUTES = (
    Route("GET", "/api/operators", report_list, Nothing, schema_of(ReportList)),
    Route("GET", "/api/operators/report", report_summary, ReportRowsQuery, OpenedReport),
    Route("GET", "/api/operators/call", tried_call, TriedQuery, schema_of(TriedDetails)),
    Route("GET", "/api/operators/devices", device_rows, DevicesQuery, schema_of(DeviceRows)),
)
