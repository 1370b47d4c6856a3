"""Routes about gradients: their findings, their map, and one parameter."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

from flask import Response
from marshmallow import Schema, fields, validate

from mindinsight.accuracy.gradients import heat
from mindinsight.accuracy.gradients.library import found_in, opened
from mindinsight.accuracy.gradients.similarity import SIMILARITY
from mindinsight.core.errors import InvalidValueError, MindInsightError
from mindinsight.core.findings import Finding
from mindinsight.core.text import csv_field
from mindinsight.model.gradients import GRAD_NORM, Curve, span
from mindinsight.model.series import Integers
from mindinsight.server.result_schemas import schema_of
from mindinsight.server.routing import Route, while_awaited
from mindinsight.server.schemas import (
    Diagnostic,
    Nothing,
    bound,
    complete,
    many,
    maybe,
    number,
    whole,
)
from mindinsight.store.store import Store
from mindinsight.summary.export import csv_lines, json_numbers
from mindinsight.summary.reduction import at_most

_MOST_ROWS, _MOST_COLUMNS, _MOST_POINTS = 1000, 2000, 400


class GradientRuns(Schema):
    runs = many(fields.String())


def gradient_runs(store: Store) -> dict[str, Any]:
    """The runs that have gradients, and the folders with msprobe's tables of them."""
    return {"runs": list(found_in(store))}


class GradientQuery(Schema):
    run = fields.String(required=True)
    against = fields.String(load_default=None, metadata={"description": "A second run."})


class GradientAgreement(Schema):
    first = maybe(fields.Float)
    last = maybe(fields.Float)
    unmatched = many(fields.String())


class GradientSummary(Schema):
    parameters = many(fields.String())
    figures = many(fields.String())
    step_count = fields.Integer(required=True)
    findings = many(schema_of(Finding))
    diagnostics = many(Diagnostic)
    agreement = fields.Nested(GradientAgreement, required=True, allow_none=True)
    refusal = fields.String(
        required=True, metadata={"description": "Why the two runs cannot be compared."}
    )


def gradient_summary(store: Store, run: str, against: str | None) -> dict[str, Any]:
    """What a run has recorded, its findings, and how its directions agree with another's."""
    own = opened(store, run)
    figures, findings, diagnostics = own.figures, own.findings, []
    agreement, refusal = None, ""
    if against is not None:
        try:
            similarity = own.against(other := opened(store, against))
        except MindInsightError as error:
            refusal = str(error)
        else:
            shares = similarity.overall.value.tolist() or [None]
            unmatched = [name for names in similarity.unmatched for name in names]
            agreement = {"first": shares[0], "last": shares[-1], "unmatched": unmatched}
            figures, findings = [*figures, SIMILARITY], findings + similarity.findings
            diagnostics = other.diagnostics
    return {
        "parameters": own.parameters,
        "figures": figures,
        "step_count": len(own.steps),
        "findings": findings,
        "diagnostics": own.diagnostics + diagnostics,
        "agreement": agreement,
        "refusal": refusal,
    }


class GradientRange(GradientQuery):
    low = bound("The first step.")
    high = bound("The last step.")


class GradientValuesRequest(GradientQuery):
    figure = fields.String(required=True)
    parameters = many(fields.String())


class GradientMapRequest(GradientRange, GradientValuesRequest):
    rows = fields.Integer(required=True, validate=validate.Range(1, _MOST_ROWS))
    columns = fields.Integer(required=True, validate=validate.Range(1, _MOST_COLUMNS))
    is_relative = fields.Boolean(
        load_default=False, metadata={"description": "Divide by each parameter's median."}
    )


class GradientMap(Schema):
    rows = many(fields.Integer(), metadata={"description": "The place of each one's first name."})
    columns = many(fields.Integer(), metadata={"description": "Each one's first step."})
    last_step = maybe(fields.Integer)
    parameter = many(
        fields.Integer(), metadata={"description": "Of each cell, row by row. -1 is empty."}
    )
    step = many(fields.Integer())
    value = many(number())


def _curves_of(
    store: Store, run: str, against: str | None, figure: str
) -> tuple[Callable[[str], Curve], Integers]:
    """What gives a figure's curve for a parameter, and the steps of all those curves."""
    gradients = opened(store, run)
    if figure != SIMILARITY:
        return partial(gradients.curve, figure), gradients.steps
    if against is None:
        raise InvalidValueError("The similarity needs a second run.")
    similarity = gradients.against(opened(store, against))
    return similarity.curve, similarity.steps


def gradient_values(
    store: Store, run: str, against: str | None, figure: str, parameters: list[str]
) -> Response:
    """A figure of some parameters at every step, as CSV."""
    curve_of, _ = _curves_of(store, run, against, figure)
    curves = [curve_of(name) for name in while_awaited(parameters)]

    def lines() -> Iterator[bytes]:
        yield f"parameter,step,{csv_field(figure)}\n".encode()
        for name, curve in zip(parameters, curves):
            yield from csv_lines([name], [curve.step, curve.value])

    return Response(lines(), mimetype="text/csv")


def gradient_map(
    store: Store, run: str, against: str | None, figure: str, **view: Any
) -> dict[str, Any]:
    """A figure by parameter and step. A cell that covers several shows the most unusual."""
    low, high = view["low"], view["high"]
    whole_curve, steps = _curves_of(store, run, against, figure)

    def curve_of(name: str) -> Curve:
        [curve] = map(whole_curve, while_awaited([name]))
        return (heat.relative(curve) if view["is_relative"] else curve).between(low, high)

    steps, size = steps[span(steps, low, high)], (view["rows"], view["columns"])
    cells = heat.reduced(view["parameters"], steps, curve_of, size, figure == SIMILARITY)
    answer = {name: json_numbers(array.ravel()) for name, array in vars(cells).items()}
    return {**answer, "last_step": int(steps[-1]) if len(steps) else None}


class GradientParameterQuery(GradientRange):
    parameter = fields.String(required=True)
    step = whole(load_default=2**61, metadata={"description": "Of the histogram."})
    complete = complete()


class GradientCurve(Schema):
    figure = fields.String(required=True)
    step = many(fields.Integer())
    value = many(number())


class GradientHistogram(Schema):
    step = fields.Integer(required=True)
    edges = many(fields.Float())
    counts = many(fields.Float())


class GradientParameter(Schema):
    curves = many(GradientCurve)
    histogram = fields.Nested(GradientHistogram, required=True, allow_none=True)


def gradient_parameter(
    store: Store,
    run: str,
    against: str | None,
    parameter: str,
    step: int,
    complete: bool,
    **view: Any,
) -> dict[str, Any]:
    """One parameter's curves, which keep their extremes, and its histogram nearest to a step."""
    own = opened(store, run)
    curves = {figure: own.curve(figure, parameter) for figure in own.figures}
    if against is not None:
        similarity = own.against(opened(store, against))
        curves[SIMILARITY] = similarity.curve(parameter)
        curves["other_norm"] = similarity.other_curve(GRAD_NORM, parameter)
    histogram = own.histogram(parameter, min(step, int(own.steps[-1])))
    return {
        "curves": [
            _drawn(figure, curve.between(**view), complete) for figure, curve in curves.items()
        ],
        "histogram": histogram and histogram._asdict(),
    }


def _drawn(figure: str, curve: Curve, is_complete: bool) -> dict[str, Any]:
    kept = slice(None) if is_complete else at_most(curve.value, _MOST_POINTS)
    steps, values = curve.step[kept].tolist(), json_numbers(curve.value[kept])
    return {"figure": figure, "step": steps, "value": values}


ROUTES = (
    Route("GET", "/api/gradients", gradient_runs, Nothing, GradientRuns),
    Route("GET", "/api/gradients/summary", gradient_summary, GradientQuery, GradientSummary),
    Route("POST", "/api/gradients/map", gradient_map, GradientMapRequest, GradientMap),
    Route("POST", "/api/gradients/values.csv", gradient_values, GradientValuesRequest, "text/csv"),
    Route(
        "GET",
        "/api/gradients/parameter",
        gradient_parameter,
        GradientParameterQuery,
        GradientParameter,
    ),
)
