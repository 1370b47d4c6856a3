"""The route for the progress of `mindoptimizer`."""

from __future__ import annotations

from typing import Any

from marshmallow import Schema, fields

from mindinsight.formats.trial_record import State
from mindinsight.lineage.studies import studies
from mindinsight.model.goal import Goal
from mindinsight.server.routing import Route
from mindinsight.server.schemas import Nothing, many, maybe
from mindinsight.store.store import Store


class Trial(Schema):
    run = fields.String(required=True)
    number = fields.Integer(required=True)
    parameters = fields.Dict(keys=fields.String(), required=True)
    state = fields.Enum(State, by_value=True, required=True)
    began = fields.Float(required=True)
    ended = maybe(fields.Float)
    value = maybe(fields.Float)
    reason = fields.String(required=True)
    output = fields.String(required=True)


class Study(Schema):
    name = fields.String(required=True)
    tuner = fields.String(required=True)
    target = fields.String(required=True)
    goal = fields.Enum(Goal, by_value=True, required=True)
    iterations = fields.Integer(required=True)
    planned = fields.Integer(required=True)
    ended = fields.Integer(required=True)
    best = maybe(fields.String)
    trials = many(Trial)


class Studies(Schema):
    studies = many(Study)


def progress(store: Store) -> dict[str, Any]:
    """Each study with its trials, the latest study first."""
    return {"studies": [study.described() for study in studies(store.runs.values())]}


ROUTES = (Route("GET", "/api/studies", progress, Nothing, Studies),)
