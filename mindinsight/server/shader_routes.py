"""Routes about captures of Vulkan shaders."""

from dataclasses import dataclass, replace
from typing import Any

from marshmallow import fields, validate

from mindinsight.model.shaders import PLANES
from mindinsight.server.result_schemas import schema_of
from mindinsight.server.routing import Route
from mindinsight.server.run_routes import RunQuery
from mindinsight.server.schemas import complete
from mindinsight.store.store import Store
from mindinsight.vulkan.analyses.capture import Capture
from mindinsight.vulkan.analyses.results import CaptureSummary, ShaderDetails

_MOST_CALLS = 2000


class ShaderQuery(RunQuery):
    shader = fields.String(required=True)
    complete = complete()


class MapQuery(RunQuery):
    name = fields.String(required=True)
    plane = fields.String(load_default=PLANES[0], validate=validate.OneOf(PLANES))


@dataclass
class ShownShader:
    """Of its `call_count` calls, `details` has those with the most idle lanes."""

    details: ShaderDetails
    call_count: int


@dataclass
class HeatCells:
    """Row by row."""

    columns: int
    cells: list[int]


def _capture(store: Store, name: str) -> Capture:
    def read() -> Capture:
        capture = Capture(run.path, name)
        _ = capture.summary  # Before any other thread can see it.
        return capture

    return (run := store.run(name)).remembered("shaders", read)


def capture_summary(store: Store, run: str) -> CaptureSummary:
    """A capture's shaders, the most wasteful first, and its findings."""
    return _capture(store, run).summary


def shader_details(store: Store, run: str, shader: str, complete: bool) -> ShownShader:
    """One shader's code with its counts, and its branches, opcodes, calls and rays."""
    own = _capture(store, run).shader(shader)
    rows = slice(None if complete else _MOST_CALLS)
    calls = sorted(own.calls, key=lambda call: -call.idle_lanes)[rows]
    return ShownShader(replace(own, calls=calls, paths=own.paths[rows]), len(own.calls))


def heat_cells(store: Store, run: str, **query: Any) -> HeatCells:
    """Every cell of a heat map."""
    cells = _capture(store, run).heat_map(**query)
    return HeatCells(cells.shape[1], cells.ravel().tolist())


ROUTES = (
    Route("GET", "/api/shaders", capture_summary, RunQuery, schema_of(CaptureSummary)),
    Route("GET", "/api/shader", shader_details, ShaderQuery, schema_of(ShownShader)),
    Route("GET", "/api/shader/map", heat_cells, MapQuery, schema_of(HeatCells)),
)
