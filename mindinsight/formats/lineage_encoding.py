"""Writing the records of MindSpore's lineage files."""

from __future__ import annotations

import json
from collections.abc import Mapping
from typing import Any

from mindinsight.core.secrets import masked
from mindinsight.formats.wire import message, parse

_INT32 = range(-(2**31), 2**31)


def record(wall_time: float, field: str, content: bytes) -> bytes:
    """A record whose `field` in `ms.LineageEvent` holds an encoded message."""
    return _encoded("ms.LineageEvent", {"wall_time": wall_time, field: content})


def train(parts: Mapping[str, Any]) -> bytes:
    """A `TrainLineage` from nested dictionaries. None leaves a field unset."""
    return _encoded("ms.TrainLineage", parts)


def evaluation(metrics: Mapping[str, Any], dataset: Mapping[str, Any]) -> bytes:
    return _encoded("ms.EvaluationLineage", {"metrics": json.dumps(metrics), "dataset": dataset})


def custom(values: Mapping[str, str | float]) -> bytes:
    """The user's own names and values."""
    return _encoded("ms.Custom", {"entries": [_typed({key: values[key]}) for key in values]})


def masked_custom(content: bytes) -> bytes:
    """An encoded `ms.Custom` without its credentials."""
    custom_message = parse("ms.Custom", content)
    _mask(custom_message, "")
    payload: bytes = custom_message.SerializeToString()
    return payload


def _mask(group: Any, prefix: str) -> None:
    for values in (group.strings, group.integers, group.doubles):
        for key, value in list(values.items()):
            if isinstance(masked_value := masked(value, prefix + key), str):
                del values[key]
                group.strings[key] = masked_value
    for entry in group.entries:
        _mask(entry, prefix)
    for key, inner_group in group.groups.items():
        _mask(inner_group, f"{prefix}{key}.")


def pipeline(stage: Mapping[str, Any]) -> bytes:
    """A dataset pipeline, as MindSpore serialises it."""
    return _encoded("ms.Pipeline", _stage(stage))


def _encoded(name: str, fields: Mapping[str, Any]) -> bytes:
    payload: bytes = message(name)(**fields).SerializeToString()
    return payload


def _stage(stage: Mapping[str, Any]) -> dict[str, Any]:
    rest = dict(stage)
    children, operations = rest.pop("children", None) or [], rest.pop("operations", None) or []
    sampler = rest.pop("sampler", None)
    return {
        "children": [_stage(child) for child in children if child],
        "operations": [{"parameters": _parameters(op)} for op in operations if op],
        "sampler": {"parameters": _parameters(sampler)} if sampler else None,
        "parameters": _parameters(rest),
    }


def _parameters(values: Mapping[str, Any]) -> dict[str, Any]:
    booleans = {key: value for key, value in values.items() if isinstance(value, bool)}
    lists = {
        key: message("ms.Pipeline.Strings")(items=[json.dumps(item) for item in value])
        for key, value in values.items()
        if isinstance(value, list)
    }
    rest = {key: value for key, value in values.items() if key not in booleans and key not in lists}
    return {"booleans": booleans, "lists": lists, **_typed(rest)}


def _typed(values: Mapping[str, Any]) -> dict[str, dict[str, Any]]:
    """Sort values into the format's three maps. What fits no number exactly becomes text."""
    maps: dict[str, dict[str, Any]] = {"integers": {}, "doubles": {}, "strings": {}}
    for key, value in values.items():
        if type(value) is int and value in _INT32:
            maps["integers"][key] = value
        elif isinstance(value, float):
            maps["doubles"][key] = value
        else:
            maps["strings"][key] = json.dumps(value) if isinstance(value, dict) else str(value)
    return maps
