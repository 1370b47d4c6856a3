"""Reading the records of MindSpore's lineage files, each as a plain dictionary."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from mindinsight.core.errors import FormatError
from mindinsight.core.text import decoded
from mindinsight.formats.entries import Entry, Event
from mindinsight.formats.mindspore_events import json_object
from mindinsight.formats.wire import parse
from mindinsight.model.series import Kind


def read_event(payload: bytes) -> Event:
    """Decode one record of a lineage file. Its tag is a key of `_CONTENTS`."""
    event = parse("ms.LineageEvent", payload)
    field = event.WhichOneof("content")
    entries = []
    if field:
        entries.append(Entry(Kind.LINEAGE, field, partial(_content, field, getattr(event, field))))
    return Event(event.step, event.wall_time, entries)


def _content(field: str, data: bytes) -> dict[str, Any]:
    try:
        return _CONTENTS[field](data)
    except UnicodeDecodeError:  # protobuf decodes the keys of a map only when they are read.
        raise FormatError("a name in it is not UTF-8") from None


def _plain(value: Any) -> Any:
    """protobuf hands over a string that is not UTF-8 as bytes."""
    return decoded(value) if isinstance(value, bytes) else value


def _fields(source: Any) -> dict[str, Any]:
    """The fields that are set. A float32 gets its shortest spelling: 0.01, not 0.00999999977."""
    return {
        field.name: float(str(np.float32(value))) if isinstance(value, float) else _plain(value)
        for field, value in source.ListFields()
    }


def _train(data: bytes) -> dict[str, Any]:
    source = parse("ms.TrainLineage", data)
    return {field.name: _fields(part) for field, part in source.ListFields()}


def _evaluation(data: bytes) -> dict[str, Any]:
    source = parse("ms.EvaluationLineage", data)
    return {"metrics": json_object(source.metrics or "{}"), "dataset": _fields(source.dataset)}


def _custom(source: Any) -> dict[str, Any]:
    values: dict[str, Any] = {}
    for entry in source.entries:
        values.update(_custom(entry))
    for mapping in (source.integers, source.doubles, source.strings):
        values.update(
            {_plain(key): _plain(value) for key, value in sorted(mapping.items(), key=str)}
        )
    values.update({_plain(key): _custom(group) for key, group in source.groups.items()})
    return values


def _parameters(source: Any) -> dict[str, Any]:
    """MindSpore writes a missing value as the text `None`, or in a list as empty text."""
    values: dict[str, Any] = {}
    for mapping in (source.strings, source.booleans, source.integers, source.doubles):
        values.update({key: None if v == "None" else _plain(v) for key, v in mapping.items()})
    for key, strings in source.lists.items():
        values[key] = [_plain(item) or None for item in strings.items]
    return {_plain(key): values[key] for key in sorted(values, key=str)}


def _operation(source: Any) -> dict[str, Any]:
    lists = {"size": list(source.size), "weights": list(source.weights)}
    return {**_parameters(source.parameters), **{k: items for k, items in lists.items() if items}}


def _stage(source: Any) -> dict[str, Any]:
    """A stage of a dataset pipeline, with the stages that feed it as `children`."""
    stage = _parameters(source.parameters)
    for name in ("operations", "sampler"):
        stage.pop(name, None)
    if source.operations:
        stage["operations"] = [_operation(operation) for operation in source.operations]
    if sampler := _operation(source.sampler):
        stage["sampler"] = sampler
    return {**stage, "children": [_stage(child) for child in source.children]}


_CONTENTS: dict[str, Callable[[bytes], dict[str, Any]]] = {
    "train": _train,
    "evaluation": _evaluation,
    "dataset": lambda data: _stage(parse("ms.Pipeline", data)),
    "custom": lambda data: _custom(parse("ms.Custom", data)),
}
