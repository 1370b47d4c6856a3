"""Routes about watchpoints: saving them, their hits, and the graph that those colour."""

from dataclasses import dataclass
from typing import Any, Optional

from marshmallow import Schema, fields, post_load, validate

from mindinsight.debugger.checking import check
from mindinsight.debugger.conditions import CONDITIONS, Target, Watchpoint
from mindinsight.debugger.library import Dumps
from mindinsight.debugger.overflows import is_finite
from mindinsight.debugger.results import HitReport
from mindinsight.debugger.saved import save_watchpoints, saved_watchpoints, watchpoints_version
from mindinsight.debugger.sessions import Sessions
from mindinsight.graph.view import View
from mindinsight.server import graph_schemas
from mindinsight.server.dump_routes import FrameQuery, review_of
from mindinsight.server.graph_routes import drawn
from mindinsight.server.imports import MOST_ROWS, ByName
from mindinsight.server.result_schemas import schema_of
from mindinsight.server.routing import Route, while_awaited
from mindinsight.server.schemas import Nothing, complete, expected_version, many
from mindinsight.store.store import Store

_FEW = validate.Length(max=100)


class WatchpointFields(Schema):
    condition = fields.String(required=True)
    parameters = fields.Dict(keys=fields.String(), values=fields.Float(), required=True)
    nodes = many(fields.String(), metadata={"description": "Names or scopes. None is all."})
    types = many(fields.String(), metadata={"description": "In lower case. None is all."})
    is_lenient = fields.Boolean(
        required=True, metadata={"description": "Pass over masks, biases and the like."}
    )
    is_on = fields.Boolean(required=True)

    @post_load
    def _made(self, given: dict[str, Any], **_: Any) -> Watchpoint:
        return Watchpoint(
            **{**given, "nodes": tuple(given["nodes"]), "types": tuple(given["types"])}
        )


@dataclass
class ConditionParameter:
    name: str
    default: Optional[float]


@dataclass
class ListedCondition:
    name: str
    target: Target
    parameters: list[ConditionParameter]
    advice: str


class Watchpoints(Schema):
    conditions = many(schema_of(ListedCondition))
    watchpoints = many(WatchpointFields)
    version = fields.String(required=True)


class SaveWatchpoints(Schema):
    watchpoints = many(
        WatchpointFields,
        allow_none=True,
        validate=_FEW,
        metadata={"description": "Null for the recommended."},
    )
    expected_version = expected_version()


class HitsRequest(ByName):
    watchpoints = many(WatchpointFields, validate=_FEW)
    place = fields.Integer(load_default=None, metadata={"description": "Only this watchpoint's."})
    search = fields.String(load_default="", metadata={"description": "Part of a call's name."})
    complete = complete()


class DumpPictureRequest(graph_schemas.OpenBoxes, FrameQuery):
    watchpoints = many(WatchpointFields, validate=_FEW)


@dataclass
class ListedHit:
    watchpoint: int
    hit: HitReport


@dataclass
class Unjudged:
    """`obstacle` has MindSpore's error bits."""

    obstacle: int
    count: int


@dataclass
class WatchpointTally:
    count: int
    unjudged: list[Unjudged]


@dataclass
class WatchpointHits:
    """`hits` are the first of the `count` that match. `tallies` are of all, by watchpoint."""

    tallies: list[WatchpointTally]
    hits: list[ListedHit]
    count: int


def watchpoint_list(store: Store) -> dict[str, Any]:
    """The conditions that there are, and the saved watchpoints."""
    conditions = [
        ListedCondition(
            name,
            one.target,
            [ConditionParameter(*pair) for pair in one.parameters.items()],
            one.advice,
        )
        for name, one in CONDITIONS.items()
    ]
    version = watchpoints_version(store)  # First, so that it is never newer than the list.
    return {"conditions": conditions, "watchpoints": saved_watchpoints(store), "version": version}


def save(
    store: Store, watchpoints: Optional[list[Watchpoint]], expected_version: Optional[str]
) -> dict[str, Any]:
    """Replace the saved watchpoints."""
    save_watchpoints(store, watchpoints, expected_version)
    return watchpoint_list(store)


def hits(
    dumps: Dumps,
    sessions: Sessions,
    name: str,
    watchpoints: list[Watchpoint],
    place: Optional[int],
    search: str,
    complete: bool,
) -> WatchpointHits:
    """Check watchpoints over all steps and ranks. Hits are in the order of the training."""
    review = review_of(dumps, sessions, name)
    verdicts = review.verdicts(watchpoints, "", while_awaited)
    tallies = [
        WatchpointTally(one.count, [Unjudged(*pair) for pair in one.obstacles.items()])
        for one in verdicts
    ]
    judge = review.complete_verdicts if complete else review.verdicts
    matching = judge(watchpoints, search, while_awaited)
    chosen = [pair for pair in enumerate(matching) if place in (None, pair[0])]
    found = [ListedHit(number, hit) for number, verdict in chosen for hit in verdict.hits]
    found.sort(key=lambda one: (one.hit.step, one.hit.rank, one.hit.place))
    listed = found if complete else found[:MOST_ROWS]
    return WatchpointHits(tallies, listed, sum(verdict.count for _, verdict in chosen))


def dump_picture(
    dumps: Dumps, sessions: Sessions, name: str, step: int, rank: int, **given: Any
) -> dict[str, Any]:
    """One step's graph, marked by hits. A node's number is its call's place in the step."""
    review = review_of(dumps, sessions, name)
    analysis, frame = review.graph(step, rank), review.dump.frame(step, rank)
    met = {hit.call.name for hit in check(review.dump, given["watchpoints"], [frame]) if hit.met}
    view, calls = View(analysis, has_bookkeeping=True), list(enumerate(frame.calls))
    view.mark(
        {
            "nonFinite": [place for place, call in calls if not is_finite(call)],
            "watched": [place for place, call in calls if call.name in met],
        }
    )
    return {**drawn(analysis, view, given), "overlays": []}


ROUTES = (
    Route("GET", "/api/watchpoints", watchpoint_list, Nothing, Watchpoints),
    Route("POST", "/api/watchpoints/save", save, SaveWatchpoints, Watchpoints, writes=True),
    Route("POST", "/api/dump/hits", hits, HitsRequest, schema_of(WatchpointHits)),
    Route(
        "POST", "/api/dump/picture", dump_picture, DumpPictureRequest, graph_schemas.GraphPicture
    ),
)
