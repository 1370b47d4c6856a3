"""Routes about two compared dumps. A name is a JSON list: target, golden, and any noise."""

import math
import tempfile
from dataclasses import dataclass
from dataclasses import fields as fields_of
from typing import Any, Optional

import msgspec
import numpy as np
from flask import Response, send_file
from marshmallow import fields, validate

from mindinsight.accuracy.comparison import tables
from mindinsight.accuracy.comparison.comparison import Comparison
from mindinsight.accuracy.comparison.library import Comparisons
from mindinsight.accuracy.comparison.measuring import Step
from mindinsight.accuracy.comparison.results import (
    CallPair,
    CallVerdict,
    Divergence,
    Outcome,
    StepOutcome,
)
from mindinsight.core.errors import NotFoundError
from mindinsight.core.text import json_safe
from mindinsight.debugger.dump import call_in
from mindinsight.debugger.inspecting import tensor_in
from mindinsight.debugger.library import Dumps
from mindinsight.debugger.overflows import line_of
from mindinsight.debugger.results import SourceLine
from mindinsight.debugger.review import Review
from mindinsight.graph.overlays import Overlay
from mindinsight.graph.view import View
from mindinsight.model.dump import Value
from mindinsight.model.series import Array
from mindinsight.server.dump_routes import FrameQuery
from mindinsight.server.dump_tensor_routes import sliced
from mindinsight.server.graph_routes import drawn
from mindinsight.server.graph_schemas import GraphPicture, OpenBoxes
from mindinsight.server.imports import ByName, ImportStatus, OpenRequest, import_status
from mindinsight.server.media_routes import SliceQuery, TensorSlice
from mindinsight.server.result_schemas import field_of, schema_of
from mindinsight.server.routing import Route
from mindinsight.server.schemas import Nothing, whole

_MARKS = ("makes", "extra", "missing")


class PairQuery(FrameQuery):
    position = whole(required=True)


class PairSliceQuery(SliceQuery, PairQuery):
    tensor = whole(required=True, metadata={"description": "Its place among the pair's tensors."})
    part = fields.String(required=True, validate=validate.OneOf(("target", "golden", "difference")))


class ComparedPictureRequest(OpenBoxes, FrameQuery):
    is_golden = fields.Boolean(load_default=False)


@dataclass
class ComparisonFacts:
    verdict: Outcome
    coverage: float
    first_divergence: Optional[Divergence]
    steps: list[StepOutcome]


class OpenedComparison(ImportStatus):
    facts = field_of(Optional[ComparisonFacts])


@dataclass
class ComparedCalls:
    calls: list[CallVerdict]


@dataclass
class CallOrigin:
    settings: str
    line: Optional[SourceLine]


@dataclass
class PairDetails:
    pair: CallPair
    target: Optional[CallOrigin]
    golden: Optional[CallOrigin]


class _Compared:
    """One of the target's steps with its partner. A side is 0 for the target and 1 for golden."""

    def __init__(
        self, comparisons: Comparisons, dumps: Dumps, name: str, step: int, rank: int
    ) -> None:
        comparison, self._dumps = comparisons.open(name), dumps
        self.pairs, outcome = comparison.calls(step, rank), comparison.outcome(step, rank)
        assert outcome.golden_step is not None
        self.keys = (step, rank), (outcome.golden_step, outcome.golden_rank)
        chosen = comparisons.found[name]
        self._names = chosen.target.name, chosen.golden.name

    def review(self, side: int) -> Review:
        return self._dumps.open(self._names[side])

    def step(self, side: int) -> Step:
        return Step(dump := self.review(side).dump, dump.frame(*self.keys[side]))

    def pair(self, position: int) -> CallPair:
        if not 0 <= position < len(self.pairs):
            raise NotFoundError(f"The step has no pair of calls {position}.")
        return self.pairs[position]


def _plain(answer: object) -> Any:
    return json_safe(msgspec.to_builtins(answer))


def open_comparison(comparisons: Comparisons, name: str, again: bool) -> dict[str, Any]:
    """Start comparing if need be, and say how far that is. Other routes wait for it."""

    def facts(one: Comparison) -> Any:
        return _plain(ComparisonFacts(one.verdict, one.coverage, one.first_divergence, one.steps))

    return import_status(comparisons, name, again, facts)


def cancel_comparison(comparisons: Comparisons, name: str) -> dict[str, Any]:
    """Stop comparing."""
    comparisons.cancel(name)
    return {}


def compared_calls(comparisons: Comparisons, name: str, step: int, rank: int) -> Any:
    """One step's calls with their partners, in the order of execution."""
    keys = [one.name for one in fields_of(CallVerdict)]
    pairs = comparisons.open(name).calls(step, rank)
    return _plain({"calls": [{key: getattr(pair, key) for key in keys} for pair in pairs]})


def compared_call(comparisons: Comparisons, dumps: Dumps, position: int, **chosen: Any) -> Any:
    """One pair of calls, with its tensors and its source lines."""
    pair = (compared := _Compared(comparisons, dumps, **chosen)).pair(position)

    def origin(side: int, name: Optional[str]) -> Optional[CallOrigin]:
        if name is None:
            return None
        call = call_in(frame := compared.step(side).frame, name)
        return CallOrigin(call.settings, line_of(frame, call))

    return _plain(PairDetails(pair, origin(0, pair.name), origin(1, pair.golden_name)))


def compared_picture(
    comparisons: Comparisons, dumps: Dumps, name: str, step: int, rank: int, **given: Any
) -> dict[str, Any]:
    """One side's graph. An item's value is the greatest error in it, and at most 1."""
    compared, side = _Compared(comparisons, dumps, name, step, rank), int(given["is_golden"])
    analysis = compared.review(side).graph(*compared.keys[side])
    errors = np.full(len(analysis.graph.nodes), math.nan)
    marks: dict[str, list[int]] = {verdict: [] for verdict in _MARKS}
    for pair in compared.pairs:
        if (place := (pair.place, pair.golden_place)[side]) is not None:
            is_known = pair.error is not None and pair.verdict != "equivalent"
            errors[place] = min(pair.error or 0, 1) if is_known else math.nan
            marks.get(pair.verdict, []).append(place)
    view = View(analysis, has_bookkeeping=True, overlay=Overlay(errors, adds_up=False))
    view.mark(marks)
    return {**drawn(analysis, view, given), "overlays": ["error"]}


def compared_slice(
    comparisons: Comparisons, dumps: Dumps, name: str, step: int, rank: int, **given: Any
) -> dict[str, Any]:
    """A slice of one of two tensors, or of the target less the golden one, in the golden layout."""
    compared = _Compared(comparisons, dumps, name, step, rank)
    pair = compared.pair(given["position"])
    if not (0 <= given["tensor"] < len(pair.tensors) and pair.name and pair.golden_name):
        raise NotFoundError(f"The pair has no tensor {given['tensor']}.")
    both, part = pair.tensors[given["tensor"]], given["part"]
    places = (
        (pair.name, both.side, both.target.slot),
        (pair.golden_name, both.side, both.golden.slot),
    )

    def tensor(side: int) -> tuple[Value, Array]:
        own = compared.step(side)
        array = own.array(value := tensor_in(own.frame, *places[side]))
        if side or value.size != math.prod(both.golden.shape):
            return value, array
        return value, array.transpose(both.axes) if both.axes else array.reshape(both.golden.shape)

    value, array = tensor(side := int(part == "golden"))
    less = tensor(1)[1] if part == "difference" else None
    if less is not None and less.shape != array.shape:
        raise NotFoundError("The two have different shapes.")
    return sliced(compared.review(side).dump, value, array, given["slice"], given["overview"], less)


def comparison_csv(comparisons: Comparisons, name: str) -> Response:
    """All tensors of all steps, with msprobe's columns and ours after them."""
    headers = {"Content-Disposition": 'attachment; filename="compare_result.csv"'}
    lines = tables.csv_lines(comparisons.open(name).rows)
    return Response(lines, mimetype="text/csv", headers=headers)


def comparison_workbook(comparisons: Comparisons, name: str) -> Response:
    """The same table as a workbook."""
    rows = comparisons.open(name).rows
    file = tempfile.TemporaryFile()  # noqa: SIM115 - the response closes it
    tables.write_workbook(file, rows)
    file.seek(0)
    return send_file(file, as_attachment=True, download_name="compare_result.xlsx")


ROUTES = (
    Route("POST", "/api/comparison/open", open_comparison, OpenRequest, OpenedComparison),
    Route("POST", "/api/comparison/cancel", cancel_comparison, ByName, Nothing),
    Route("GET", "/api/comparison/calls", compared_calls, FrameQuery, schema_of(ComparedCalls)),
    Route("GET", "/api/comparison/call", compared_call, PairQuery, schema_of(PairDetails)),
    Route(
        "POST", "/api/comparison/picture", compared_picture, ComparedPictureRequest, GraphPicture
    ),
    Route("GET", "/api/comparison/tensor", compared_slice, PairSliceQuery, TensorSlice),
    Route("GET", "/api/comparison/table.csv", comparison_csv, ByName, "text/csv"),
    Route(
        "GET",
        "/api/comparison/table.xlsx",
        comparison_workbook,
        ByName,
        "application/octet-stream",
    ),
)
