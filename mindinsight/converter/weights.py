"""A script's checkpoints and its weight map. One tensor is in memory at a time."""

from __future__ import annotations

import json
import re
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from mindinsight.converter.program.values import Value
from mindinsight.formats.checkpoints.mindspore import write_tensor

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


def write_map(path: Path, name: str, weights: Mapping[str, Value]) -> None:
    path.write_text(
        json.dumps({"format version": MAP_VERSION, name: list(_pairs(weights))}, indent=1)
    )


def _pairs(weights: Mapping[str, Value]) -> Iterator[dict[str, Any]]:
    def described(name: str, value: Value) -> dict[str, Any]:
        return {"name": name, "shape": value.shape, "data_type": str(value.dtype)}

    for name, value in weights.items():
        source = value.source and described(value.source.name, value.source)
        yield {"converted_weight": described(name, value), "source_weight": source}
