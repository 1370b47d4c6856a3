"""Routes about a dump, or about the steps that an attached training has sent: calls and source."""

from dataclasses import dataclass
from typing import Any, Literal, Optional

from marshmallow import fields

from mindinsight.core.findings import Finding
from mindinsight.core.settings import ServerSettings
from mindinsight.debugger import inspecting, overflows
from mindinsight.debugger.dump import call_in
from mindinsight.debugger.library import Dumps
from mindinsight.debugger.results import Extent, NonFinite, SourceLine, TensorFacts
from mindinsight.debugger.review import Review
from mindinsight.debugger.sessions import Limit, Sessions
from mindinsight.model.dump import Call, Phase, parse_line
from mindinsight.server.imports import (
    MOST_ROWS,
    ByName,
    ImportStatus,
    OpenRequest,
    import_status,
    imported,
)
from mindinsight.server.result_schemas import field_of, schema_of
from mindinsight.server.routing import Route, digest
from mindinsight.server.schemas import Nothing, whole
from mindinsight.store.store import Store


class FrameQuery(ByName):
    step = whole(required=True)
    rank = whole(required=True)


class CallQuery(FrameQuery):
    call = fields.String(required=True)


class SourceQuery(FrameQuery):
    file = fields.String(required=True)


@dataclass
class ListedDump:
    name: str
    digest: str


@dataclass
class Training(ListedDump):
    """`call` is the last before a pause within a step."""

    state: Literal["running", "paused", "ended", "lost"]
    step: int
    call: str
    reason: str
    limit: Optional[Limit]


@dataclass
class DumpList:
    dumps: list[ListedDump]
    trainings: list[Training]
    debugger_port: Optional[int]


@dataclass
class RankSteps:
    rank: int
    steps: list[int]


@dataclass
class DumpFacts:
    format: str
    ranks: list[RankSteps]


class OpenedDump(ImportStatus):
    facts = field_of(Optional[DumpFacts])


@dataclass
class DumpSummary:
    findings: list[Finding]
    first: Optional[NonFinite]


@dataclass
class DumpExtents:
    extents: list[Extent]


@dataclass
class ListedCall:
    """`lines` are places among those of the step."""

    name: str
    type: str
    phase: Phase
    scope: str
    is_finite: bool
    lines: list[int]


@dataclass
class StepCalls:
    calls: list[ListedCall]
    lines: list[SourceLine]


@dataclass
class CallUser:
    """It takes the output `slot`."""

    name: str
    slot: int


@dataclass
class CallDetails:
    """`twin` is the same call in the other pass."""

    name: str
    type: str
    phase: Phase
    settings: str
    line: Optional[SourceLine]
    stack: list[SourceLine]
    tensors: list[TensorFacts]
    users: list[CallUser]
    twin: Optional[str]
    has_overflow_record: bool


@dataclass
class SourceFile:
    """Unless it `is_whole`, it has only the lines that the dump quotes."""

    file: str
    numbers: list[int]
    texts: list[str]
    is_whole: bool


def review_of(dumps: Dumps, sessions: Sessions, name: str) -> Review:
    session = sessions.by_name.get(name)
    return session.review if session else dumps.open(name)


def dump_list(store: Store, settings: ServerSettings, sessions: Sessions) -> DumpList:
    """The dumps below the base folder, and the trainings that have attached."""
    trainings = [
        Training(
            name,
            str(one.revision),
            one.state,
            one.report.step,
            one.report.call,
            one.report.reason,
            one.limit,
        )
        for name, one in sessions.by_name.items()
    ]
    dumps = [ListedDump(name, digest(one.state)) for name, one in store.dumps.items()]
    return DumpList(dumps, trainings, settings.debugger_port)


def _facts(review: Review) -> DumpFacts:
    dump = review.dump
    return DumpFacts(dump.format, [RankSteps(rank, dump.steps_of(rank)) for rank in dump.ranks])


def open_dump(dumps: Dumps, sessions: Sessions, name: str, again: bool) -> dict[str, Any]:
    """Start reading a dump if need be, and say how far that is. Other routes wait for it."""
    if session := sessions.by_name.get(name):
        return imported(_facts(session.review), [])
    return import_status(dumps, name, again, _facts)


def cancel_dump(dumps: Dumps, name: str) -> dict[str, Any]:
    """Stop reading a dump."""
    dumps.cancel(name)
    return {}


def dump_summary(dumps: Dumps, sessions: Sessions, name: str) -> DumpSummary:
    """The findings, and the first non-finite value."""
    review = review_of(dumps, sessions, name)
    return DumpSummary(review.findings, review.first)


def extents(dumps: Dumps, sessions: Sessions, name: str) -> DumpExtents:
    """Each call's overflows, and how near it comes to the limits of float16."""
    return DumpExtents(review_of(dumps, sessions, name).extents)


def calls(dumps: Dumps, sessions: Sessions, name: str, step: int, rank: int) -> StepCalls:
    """One step's calls, in the order in which they ended."""
    frame = review_of(dumps, sessions, name).dump.frame(step, rank)
    texts = dict.fromkeys(text for call in frame.calls for text in call.lines)
    lines = {text: SourceLine(*line) for text in texts if (line := parse_line(text))}
    places = {text: place for place, text in enumerate(lines)}

    def listed(call: Call) -> ListedCall:
        is_finite = overflows.is_finite(call) and not call.has_overflow_record
        own = [places[text] for text in call.lines if text in places]
        return ListedCall(call.name, call.type, call.phase, call.scope, is_finite, own)

    return StepCalls(list(map(listed, frame.calls)), list(lines.values()))


def call_details(
    dumps: Dumps, sessions: Sessions, name: str, step: int, rank: int, call: str
) -> CallDetails:
    """One call with its tensors, its lines, and the first calls that take its outputs."""
    frame = review_of(dumps, sessions, name).dump.frame(step, rank)
    own, users = call_in(frame, call), inspecting.users_of(frame, call)[:MOST_ROWS]
    twins = (one.name for one in frame.calls if one.forward == call or one.name == own.forward)
    return CallDetails(
        own.name,
        own.type,
        own.phase,
        own.settings,
        overflows.line_of(frame, own),
        [SourceLine(*line) for line in map(parse_line, own.lines) if line],
        [overflows.tensor_facts(*pair) for pair in own.values()],
        [CallUser(user.name, value.source[1]) for user, value in users if value.source],
        next(twins, None),
        own.has_overflow_record,
    )


def source(
    dumps: Dumps,
    sessions: Sessions,
    settings: ServerSettings,
    name: str,
    step: int,
    rank: int,
    file: str,
) -> SourceFile:
    """A file that some call of the step comes from."""
    dump = review_of(dumps, sessions, name).dump
    allowed = (settings.base_dir, *settings.source_dirs)
    lines, is_whole = inspecting.source_text(dump, dump.frame(step, rank), file, allowed)
    return SourceFile(file, list(lines), list(lines.values()), is_whole)


ROUTES = (
    Route("GET", "/api/dumps", dump_list, Nothing, schema_of(DumpList)),
    Route("POST", "/api/dump/open", open_dump, OpenRequest, OpenedDump),
    Route("POST", "/api/dump/cancel", cancel_dump, ByName, Nothing),
    Route("GET", "/api/dump/summary", dump_summary, ByName, schema_of(DumpSummary)),
    Route("GET", "/api/dump/extents", extents, ByName, schema_of(DumpExtents)),
    Route("GET", "/api/dump/calls", calls, FrameQuery, schema_of(StepCalls)),
    Route("GET", "/api/dump/call", call_details, CallQuery, schema_of(CallDetails)),
    Route("GET", "/api/dump/source", source, SourceQuery, schema_of(SourceFile)),
)
