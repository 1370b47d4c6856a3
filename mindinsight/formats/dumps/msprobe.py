"""msprobe's dump.json, with stack.json and construct.json beside it, from 1.x to 26.x."""

from __future__ import annotations

import json
import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mindinsight.core.errors import FormatError, reason
from mindinsight.core.text import path_text
from mindinsight.formats.dumps import ptdbg
from mindinsight.formats.dumps.msprobe_arguments import invocation_of, is_tensor
from mindinsight.formats.dumps.places import Place
from mindinsight.formats.problems import Problems
from mindinsight.formats.text_files import whole_text
from mindinsight.model.dump import GRADIENTS, SOME, Call, Figures, Stored, Value, dtype_name

_MODULE = re.compile(
    r"(?:Module|Cell)\.(?:(.*)\.)?(\w+)\.(forward|backward|parameters_grad)(\.\d+)?"
)
_OPERATOR = re.compile(r"\w+\.(.+)\.\d+\.(forward|backward)")
_FRAME = re.compile(r"File (.*), line (\d+), in .*?, \n\s*(.*)", re.DOTALL)
_MOST_LINES, _MOST_SETTINGS = 24, 200


def read_calls(place: Place, problems: Problems) -> list[Call]:
    is_older = (path := place.paths[0]).suffix == ".pkl"
    entries = ptdbg.entries_of(path, problems) if is_older else _loaded(path).get("data")
    if not isinstance(entries, dict):
        raise FormatError('it has no "data"')
    stacks = _stacks(_optional(path.with_name("stack.json"), problems))
    parents = _optional(path.with_name("construct.json"), problems)
    weights, calls = dict[str, Call](), list[Call]()
    for name, entry in entries.items():
        try:
            calls += _calls(name, entry, parents, weights)
        except (AttributeError, TypeError, ValueError, OverflowError, RecursionError):
            problems.count("entry", "skipped for being no call", first=repr(name[:80]))
    for call in calls:
        call.lines = stacks.get(call.name) or stacks.get(call.forward, ())
    return _linked([*weights.values(), *calls])


def compared_paths(path: Path) -> tuple[str, str]:
    """The target and the golden dump, from the file that `msprobe compare -i` takes."""
    try:
        content = _loaded(path)
        target, golden = content.get("npu_path"), content.get("bench_path")
        if not (isinstance(target, str) and isinstance(golden, str) and target and golden):
            raise FormatError('it must have the paths "npu_path" and "bench_path"')
    except (OSError, FormatError) as error:
        raise FormatError(f"{path_text(path)} cannot be used: {reason(error)}.") from None
    return target, golden


def _loaded(path: Path) -> dict[str, Any]:
    """It has NaN and Infinity as bare words, which only Python's own parser takes."""
    try:
        content = json.loads(whole_text(path).decode(errors="replace"))
    except (ValueError, RecursionError) as error:
        raise FormatError(f"it is no JSON: {error}") from None
    if not isinstance(content, dict):
        raise FormatError("it is no JSON object")
    return content


def _optional(path: Path, problems: Problems) -> dict[str, Any]:
    with problems.reading(path):
        return _loaded(path) if path.exists() else {}
    return {}


def _stacks(content: dict[str, Any]) -> dict[str, tuple[str, ...]]:
    """Either each call has its frames, or each stack is listed once with its calls."""
    stacks = {}
    for key, entry in content.items():
        if not isinstance(entry, list):
            continue
        is_grouped = len(entry) == 2 and all(isinstance(part, list) for part in entry)
        names, frames = entry if is_grouped else ([key], entry)
        found = filter(None, (_FRAME.fullmatch(str(frame)) for frame in frames))
        lines = [f"{one[1]}:{one[2]}: {one[3]}" for one in found if "/msprobe/" not in one[1]]
        stacks.update(dict.fromkeys(map(str, names), tuple(lines[:_MOST_LINES])))
    return stacks


def _calls(name: str, entry: Any, parents: dict[str, Any], weights: dict[str, Call]) -> list[Call]:
    module = _MODULE.fullmatch(name)
    path = module[1] or "" if module else _path_of(parents.get(name))
    scope = path.replace(".", "/")
    if module and module[3] == "parameters_grad":
        under = f"{GRADIENTS}/{scope}"
        return [
            Call(f"{name}.{own}", "Gradient", "gradient", under, outputs=_values(held))
            for own, held in entry.items()
            if _values(held)
        ]
    for own, held in (entry.get("parameters") or {}).items():
        key = f"{path}.{own}".lstrip(".")
        weights.setdefault(key, Call(key, "Parameter", "weight", scope, outputs=_values(held)))
    operator = _OPERATOR.fullmatch(name)
    kind, way = module.group(2, 3) if module else operator.group(1, 2) if operator else (name, "")
    given = [entry.get(key) for key in ("input_args", "input_kwargs", "input")]
    settings = ", ".join(str(one["value"]) for one in _leaves(given) if "value" in one)
    call = Call(name, kind.strip("_"), "forward", scope, (), _values(given), is_module=bool(module))
    call.outputs, call.settings = _values(entry.get("output")), settings[:_MOST_SETTINGS]
    if way == "backward":
        call.phase, call.forward = "backward", "forward".join(name.rsplit("backward", 1))
        path = path if module else _path_of(parents.get(call.forward))
        call.scope = f"{GRADIENTS}/{path.replace('.', '/')}".rstrip("/")
    elif operator and not module and call.inputs:
        first = next(filter(is_tensor, _leaves(given)))
        call.invocation = invocation_of(name, entry, first["type"])
    return [call]


def _path_of(parent: Any) -> str:
    name = parent[0] if isinstance(parent, list) and parent else parent
    found = _MODULE.fullmatch(name) if isinstance(name, str) else None
    return found[1] or "" if found else ""


def _leaves(held: Any) -> Iterator[dict[str, Any]]:
    if isinstance(held, dict) and isinstance(held.get("type"), str):
        yield held
    elif isinstance(held, (dict, list)):
        for part in held.values() if isinstance(held, dict) else held:
            yield from _leaves(part)


def _values(held: Any) -> list[Value]:
    tensors = filter(is_tensor, _leaves(held))
    return [
        Value(
            slot,
            dtype_name(one["dtype"]),
            tuple(map(int, one["shape"])),
            _figures(one),
            Stored(f"dump_tensor_data/{file}")
            if (file := one.get("data_name", "-1")) not in ("-1", None)
            else None,
        )
        for slot, one in enumerate(tensors)
    ]


def _figures(told: dict[str, Any]) -> Figures:
    """One NaN makes all of its figures NaN, so nothing tells of infinities then."""

    def number(key: str) -> float | None:
        return None if told.get(key) is None else float(told[key])

    def finite(*keys: str) -> float | None:
        numbers = (one for one in map(number, keys) if one is not None)
        return next(filter(math.isfinite, numbers), None)

    low, high = number("Min") or 0, number("Max") or 0
    return Figures(
        SOME * math.isnan(high),
        SOME * (high == math.inf),
        SOME * (low == -math.inf),
        min=finite("Min", "Min_except_inf_nan"),
        max=finite("Max", "Max_except_inf_nan"),
        mean=finite("Mean"),
        norm=finite("Norm"),
        checksum=int(told["md5"], 16) if told.get("md5") else None,
    )


def _linked(calls: list[Call]) -> list[Call]:
    """It records no data flow. An input is taken to be the last output with the same figures."""
    makers: dict[object, tuple[str, int]] = {}

    def key(value: Value) -> object:
        own = value.figures or Figures()
        return value.dtype, value.size, own.nan, own.min, own.max, own.has_infinity

    for call in calls:
        for value in call.inputs if not call.is_module else ():
            value.source = makers.get(key(value))
        for value in call.outputs:
            if not call.is_module or key(value) not in makers:
                makers[key(value)] = call.name, value.slot
    return calls
