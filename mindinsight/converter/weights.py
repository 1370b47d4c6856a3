"""A script's checkpoints and its weight map. One tensor is in memory at a time."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from mindinsight.converter.program.values import Value
from mindinsight.core.errors import FormatError
from mindinsight.core.text import path_text
from mindinsight.formats.checkpoints.mindspore import write_tensor
from mindinsight.formats.text_files import whole_text
from mindinsight.formats.versions import check_version

MAP_VERSION = 1
_MOST_WHOLE, _SHARD = 1 << 30, 128 << 20
"""MindSpore needs several times a checkpoint's size to read it, so a large one is split."""


def shards(name: str, weights: Mapping[str, Value]) -> dict[str, list[str]]:
    """The names of the weights in each file."""
    sizes = {key: one.count * one.dtype.itemsize for key, one in weights.items() if one.dtype}
    if sum(sizes.values()) <= _MOST_WHOLE:
        return {f"{name}.ckpt": list(weights)} if weights else {}
    groups: list[list[str]] = []
    room = 0
    for key, size in sizes.items():
        if size > room:
            groups.append([])
            room = _SHARD
        groups[-1].append(key)
        room -= size
    return {f"{name}_{number}.ckpt": group for number, group in enumerate(groups)}


def checkpoints_beside(script: Path) -> list[Path]:
    """The one of its name, or else the parts."""
    if (whole := script.with_suffix(".ckpt")).exists():
        return [whole]
    pattern = re.compile(rf"{re.escape(script.stem)}_(\d+)\.ckpt")
    parts = ((pattern.fullmatch(path.name), path) for path in script.parent.iterdir())
    return [path for _, path in sorted((int(found[1]), path) for found, path in parts if found)]


def write_checkpoint(path: Path, weights: Mapping[str, Value]) -> None:
    with open(path, "wb") as file:
        for name, value in weights.items():
            write_tensor(file, name, value.array)


def map_beside(script: Path) -> Path:
    return script.with_name(f"weight_map_of_{script.stem}.json")


def write_map(script: Path, weights: Mapping[str, Value]) -> None:
    content = {"format version": MAP_VERSION, script.stem: list(_pairs(weights))}
    map_beside(script).write_text(json.dumps(content, indent=1))


def renamed_map(script: Path, names: Mapping[str, str]) -> str | None:
    """What the script's weight map says once weights have these names, if there is one."""
    if not (path := map_beside(script)).exists():
        return None
    try:
        content = json.loads(whole_text(path))
        check_version(content["format version"], MAP_VERSION)
        for weight in (pair["converted_weight"] for pair in content[script.stem]):
            weight["name"] = names.get(weight["name"], weight["name"])
    except (FormatError, ValueError, LookupError, TypeError, RecursionError) as error:
        cause = error if isinstance(error, FormatError) else f"it is no map of {script.stem}"
        raise FormatError(f"{path_text(path)} cannot be rewritten: {cause}.") from None
    return json.dumps(content, indent=1)


def _pairs(weights: Mapping[str, Value]) -> Iterator[dict[str, Any]]:
    def described(name: str, value: Value) -> dict[str, Any]:
        return {"name": name, "shape": value.shape, "data_type": str(value.dtype)}

    for name, value in weights.items():
        source = value.source and described(value.source.name, value.source)
        yield {"converted_weight": described(name, value), "source_weight": source}
