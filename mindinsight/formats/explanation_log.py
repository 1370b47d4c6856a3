"""The records of an `_explain` log, to values and back."""

from __future__ import annotations

import math
import time
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, NamedTuple

from mindinsight.core.errors import FormatError
from mindinsight.core.text import decoded
from mindinsight.formats.records import frame
from mindinsight.formats.value_encoding import utf8
from mindinsight.formats.wire import message, parse
from mindinsight.model.explanation import (
    Counterfactual,
    CounterfactualLayer,
    Goal,
    MethodScore,
    Prediction,
    SaliencyMap,
    Sample,
)

FORMAT_VERSION = 1
"""The version of the fields that we add to MindSpore XAI's format."""
RANDOM = "Random"
"""The method under which the scores of a random map are written."""
END = b"end"

_GOALS: dict[Goal, str] = {"keep": "keeping", "remove": "removing"}
_FIGURES = {
    "probability": "probabilities",
    "deviation": "deviations",
    "low": "lows",
    "high": "highs",
}


class Header(NamedTuple):
    """`format_version` is 0 in a log of MindSpore XAI."""

    labels: list[str]
    methods: list[str]
    benchmarks: list[str]
    format_version: int = FORMAT_VERSION


def read_record(payload: bytes) -> Any:
    return parse("explanation.Event", payload).record


def _finite(value: float) -> float | None:
    """With no more digits than a float32 has."""
    return float(f"{value:.7g}") if math.isfinite(value) else None


def _optional(source: Any, field: str) -> Any:
    value = getattr(source, field) if source.HasField(field) else None
    return _finite(value) if isinstance(value, float) else value


def header_of(record: Any) -> Header:
    own = record.header
    labels, methods, benchmarks = (
        list(map(decoded, names)) for names in (own.labels, own.methods, own.benchmarks)
    )
    return Header(labels, methods, benchmarks, own.format_version)


def scores_of(record: Any) -> Iterator[MethodScore]:
    for one in record.scores:
        figures = _finite(one.total), list(map(_finite, one.by_label))
        spread = _optional(one, "count"), _optional(one, "standard_error")
        yield MethodScore(decoded(one.method), decoded(one.benchmark), *figures, *spread)


def predictions_of(record: Any) -> list[Prediction]:
    inference, found = record.inference, dict[int, Prediction]()
    for side, labels in (("true", record.true_labels), ("predicted", inference.predicted_labels)):
        for label in labels:
            found.setdefault(label, Prediction(label, False, False, None))
            setattr(found[label], f"is_{side}", True)
        for figure, field in _FIGURES.items():
            if values := getattr(inference, f"{side}_{field}"):
                if len(values) != len(labels):
                    raise FormatError(
                        f"it has {len(labels)} {side} labels but {len(values)} {field}"
                    )
                for label, value in zip(labels, values):
                    setattr(found[label], figure, _finite(value))
    if inference.HasField("guess"):
        guess = Prediction(inference.guess, False, False, _finite(inference.guess_probability))
        found.setdefault(guess.label, guess)
    return list(found.values())


def add_to(sample: Sample, record: Any) -> None:
    sample.image = decoded(record.image) or sample.image
    sample.predictions = predictions_of(record) or sample.predictions
    sample.maps += [
        SaliencyMap(
            decoded(one.method), one.label, decoded(one.image), _optional(one, "completeness_error")
        )
        for one in record.maps
    ]
    sample.counterfactuals += [
        Counterfactual(one.label, goal, decoded(one.cover), list(map(_layer, one.layers)))
        for goal, field in _GOALS.items()
        for one in getattr(record, field)
        if one.layers
    ]


def _layer(source: Any) -> CounterfactualLayer:
    boxes = [source.boxes[start : start + 4] for start in range(0, len(source.boxes) - 3, 4)]
    return CounterfactualLayer(_finite(source.probability), list(map(list, boxes)))


def _framed(**fields: Any) -> bytes:
    event = message("explanation.Event")(wall_time=time.time(), step=1, record=fields)
    return frame(event.SerializeToString())


def _or_nan(values: Iterable[float | None]) -> list[float]:
    return [math.nan if value is None else value for value in values]


def header_record(header: Header) -> bytes:
    names = {field: list(map(utf8, texts)) for field, texts in zip(Header._fields, header[:3])}
    return _framed(header={**names, "format_version": header.format_version})


def sample_record(sample: Sample) -> bytes:
    true = [one for one in sample.predictions if one.is_true]
    predicted = [one for one in sample.predictions if one.is_predicted]
    inference: dict[str, Any] = {"predicted_labels": [one.label for one in predicted]}
    for side, chosen in (("true", true), ("predicted", predicted)):
        for figure, field in _FIGURES.items():
            if any(getattr(one, figure) is not None for one in chosen):
                inference[f"{side}_{field}"] = _or_nan(getattr(one, figure) for one in chosen)
    for one in sample.predictions:
        if not one.is_true and not one.is_predicted:
            inference.update(guess=one.label, guess_probability=one.probability)
    return _framed(
        sample=sample.id,
        image=utf8(sample.image or ""),
        true_labels=[one.label for one in true],
        inference=inference,
        maps=[{**vars(m), "method": utf8(m.method), "image": utf8(m.image)} for m in sample.maps],
        **{
            field: [_counterfactual(one) for one in sample.counterfactuals if one.goal == goal]
            for goal, field in _GOALS.items()
        },
    )


def _counterfactual(one: Counterfactual) -> dict[str, Any]:
    layers = [
        {"probability": layer.probability, "boxes": [n for box in layer.boxes for n in box]}
        for layer in one.layers
    ]
    return {"label": one.label, "cover": utf8(one.cover), "layers": layers}


def scores_record(scores: Sequence[MethodScore], is_last: bool) -> bytes:
    """Scores replace the earlier ones of the same method and benchmark."""
    written = [
        {
            **vars(one),
            "method": utf8(one.method),
            "benchmark": utf8(one.benchmark),
            "total": _or_nan([one.total])[0],
            "by_label": _or_nan(one.by_label),
        }
        for one in scores
    ]
    return _framed(scores=written, status=END if is_last else None)
