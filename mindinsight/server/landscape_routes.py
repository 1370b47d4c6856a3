"""Routes about loss landscapes."""

from dataclasses import dataclass
from typing import Any

import msgspec
from marshmallow import fields

from mindinsight.core.diagnostics import Diagnostic
from mindinsight.core.errors import NotFoundError
from mindinsight.core.text import json_safe
from mindinsight.landscape.reading import landscapes_of
from mindinsight.landscape.results import Terrain, terrain
from mindinsight.model.series import Kind
from mindinsight.server.result_schemas import schema_of
from mindinsight.server.routing import Route
from mindinsight.server.run_routes import RunQuery
from mindinsight.server.schemas import Nothing
from mindinsight.store.store import Store


class LandscapeQuery(RunQuery):
    name = fields.String(required=True)


@dataclass
class RunLandscapes:
    run: str
    names: list[str]


@dataclass
class LandscapeList:
    runs: list[RunLandscapes]
    diagnostics: list[Diagnostic]


def landscape_list(store: Store) -> LandscapeList:
    """The runs that have landscapes, and their names."""
    found = {
        run.name: landscapes_of(run) for run in store.sorted_runs() if run.tags(Kind.LANDSCAPE)
    }
    return LandscapeList(
        [RunLandscapes(run, list(own)) for run, (own, _) in found.items() if own],
        [one for _, problems in found.values() for one in problems],
    )


def landscape(store: Store, run: str, name: str) -> Any:
    """Every point of one landscape, and the training's path over it."""
    if (found := landscapes_of(store.run(run))[0].get(name)) is None:
        raise NotFoundError(f"The run {run!r} has no landscape {name!r}.")
    return json_safe(msgspec.to_builtins(terrain(name, found)))


ROUTES = (
    Route("GET", "/api/landscapes", landscape_list, Nothing, schema_of(LandscapeList)),
    Route("GET", "/api/landscape", landscape, LandscapeQuery, schema_of(Terrain)),
)
