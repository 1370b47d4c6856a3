"""Routes for the doctor's findings, its settings and the report."""

from __future__ import annotations

import time
from collections.abc import Iterator
from typing import Any

from flask import Response
from marshmallow import Schema, fields, validate

from mindinsight.doctor import report as reports
from mindinsight.doctor.catalogue import RuleFacts
from mindinsight.doctor.choices import Choices, choices_version, save_choices, saved_choices
from mindinsight.doctor.doctor import Doctor, claim_in
from mindinsight.doctor.results import Account, Coverage
from mindinsight.doctor.roles import ROLES
from mindinsight.server.band_routes import BandStyle, Members
from mindinsight.server.result_schemas import schema_of
from mindinsight.server.routing import Route, while_awaited
from mindinsight.server.schemas import Diagnostic, Nothing, expected_version, many, texts

_SECONDS = 0.5
"""An answer examines new runs for about so long. The page then asks again."""


class DiagnosisRequest(Schema):
    runs = fields.List(fields.String(), load_default=None, metadata={"description": "Or else all."})
    deep = fields.Boolean(
        load_default=True,
        metadata={"description": "Import the profiles and dumps of runs with sound curves too."},
    )


class Diagnosis(Schema):
    accounts = many(schema_of(Account))
    count = fields.Integer(required=True, metadata={"description": "Of all that were asked for."})
    examined = fields.Integer(required=True)
    coverage = fields.Nested(schema_of(Coverage), required=True)
    without_loss = many(fields.String())
    is_complete = fields.Boolean(required=True, metadata={"description": "If not, ask again."})
    diagnostics = many(Diagnostic)


def diagnosis(doctor: Doctor, runs: list[str] | None, deep: bool) -> dict[str, Any]:
    """Like `mindinsight doctor`, but it waits for no import. Runs that are gone are passed over.

    Without `runs`, an account that has nothing to tell is left out.
    """
    wanted: list[str] = []

    def pace(names: list[str]) -> Iterator[str]:
        wanted.extend(names)
        spent = 0.0
        for name in while_awaited(names):
            if spent < _SECONDS or doctor.has_seen(name):
                began, is_new = time.monotonic(), not doctor.has_seen(name)
                yield name
                spent += (time.monotonic() - began) * is_new

    names = runs and [run.name for run in doctor.store.prefer(runs)]
    found = doctor.diagnose(
        saved_choices(doctor.store), names, "start" if deep else "if troubled", pace
    )
    is_waiting = any(one.unread and (deep or one.is_troubled) for one in found.accounts)
    return {
        "accounts": [
            one for one in found.accounts if runs or one.stories or one.dismissed or one.unread
        ],
        "coverage": found.coverage,
        "without_loss": [one.run for one in found.accounts if one.lacks_loss],
        "diagnostics": found.diagnostics,
        "examined": len(found.accounts),
        "count": len(wanted),
        "is_complete": len(found.accounts) == len(wanted) and not is_waiting,
    }


class Dismissal(Schema):
    run = fields.String(required=True)
    id = fields.String(required=True)
    is_dismissed = fields.Boolean(load_default=True)


def dismiss(doctor: Doctor, run: str, is_dismissed: bool, **claim: str) -> dict[str, Any]:
    """Hide a finding, or show it again."""
    found = doctor.diagnose(saved_choices(doctor.store), [run], "if troubled")
    doctor.dismiss(claim_in(found, claim["id"]), is_dismissed)
    return {}


class DoctorChoices(Schema):
    off = texts()
    limits = fields.Dict(keys=fields.String(), values=fields.Float(), load_default=dict)
    tags = fields.Dict(keys=fields.String(), values=fields.String(), load_default=dict)
    golden = fields.String(load_default="")
    expected_version = expected_version()


class DoctorSettings(Schema):
    rules = many(schema_of(RuleFacts))
    roles = many(fields.String())
    tags = fields.Dict(keys=fields.String(), values=fields.String(), required=True)
    golden = fields.String(required=True)
    dump_names = many(fields.String())
    version = fields.String(required=True)


def doctor_settings(doctor: Doctor) -> dict[str, Any]:
    """The rules with their limits, and the tags that were set."""
    version = choices_version(doctor.store)  # First, so that it is never newer than the choices.
    choices = saved_choices(doctor.store)
    return {
        "version": version,
        "rules": doctor.catalogue.described(choices.off, choices.limits),
        "roles": ROLES,
        "tags": choices.tags,
        "golden": choices.golden,
        "dump_names": list(doctor.store.dumps),
    }


def save_doctor_settings(
    doctor: Doctor, expected_version: str | None, **given: Any
) -> dict[str, Any]:
    """In place of those that were saved for the base folder."""
    save_choices(doctor.store, Choices().changed(doctor.catalogue, **given), expected_version)
    return doctor_settings(doctor)


class ReportRequest(BandStyle):
    runs = fields.List(fields.String(), load_default=None)
    charts = fields.List(fields.List(fields.String()), load_default=list)
    title = fields.String(load_default="", validate=validate.Length(max=1000))
    smoothing = fields.Float(load_default=0)
    zoom = fields.List(fields.Float(), load_default=None, validate=validate.Length(equal=2))
    is_log = fields.Boolean(load_default=False)
    groups = fields.List(fields.Nested(Members), load_default=list)


def _report(doctor: Doctor, given: dict[str, Any]) -> reports.Report:
    groups = {group["name"]: group["runs"] for group in given["groups"]}
    contents = reports.Contents(**{**given, "groups": groups})
    return reports.report(doctor, saved_choices(doctor.store), contents)


def report_data(doctor: Doctor, **given: Any) -> reports.Report:
    """What the report holds."""
    return _report(doctor, given)


def report_file(doctor: Doctor, **given: Any) -> Response:
    """Like `mindinsight report`."""
    headers = {"Content-Disposition": 'attachment; filename="report.html"'}
    return Response(reports.document(_report(doctor, given)), headers=headers, mimetype="text/html")


ROUTES = (
    Route("POST", "/api/doctor", diagnosis, DiagnosisRequest, Diagnosis),
    Route("POST", "/api/doctor/dismiss", dismiss, Dismissal, Nothing, writes=True),
    Route("GET", "/api/doctor/settings", doctor_settings, Nothing, DoctorSettings),
    Route(
        "POST", "/api/doctor/save", save_doctor_settings, DoctorChoices, DoctorSettings, writes=True
    ),
    Route("POST", "/api/report", report_data, ReportRequest, schema_of(reports.Report)),
    Route("POST", "/api/report.html", report_file, ReportRequest, "text/html"),
)
