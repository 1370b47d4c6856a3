"""Our own dumps. A step of one rank is a JSON file of calls, and a file of tensors' elements."""

from __future__ import annotations

import hashlib
import os
from pathlib import Path

import msgspec

from mindinsight.core.errors import FormatError
from mindinsight.formats.dumps.places import MARKER, Place
from mindinsight.formats.profiles.json_stream import document
from mindinsight.model.dump import Call, Frame

DUMP_VERSION = 1
SOURCES = "sources"


class _Versioned(msgspec.Struct):
    version: int


class Step(_Versioned):
    """`writer` tells one process from another."""

    writer: str
    calls: list[Call]


def calls_path(folder: Path, step: int, rank: int) -> Path:
    return folder / f"step{step}.rank{rank}.calls"


def tensors_name(step: int, rank: int) -> str:
    return f"step{step}.rank{rank}.tensors"


def source_path(folder: Path, file: str) -> Path:
    """Of the dump's copy of a source file."""
    return folder / SOURCES / f"{hashlib.sha256(os.fsencode(file)).hexdigest()[:16]}.txt"


def prepare(folder: Path) -> None:
    (folder / SOURCES).mkdir(parents=True, exist_ok=True)
    (folder / MARKER).write_bytes(msgspec.json.encode(_Versioned(DUMP_VERSION)))


def write_step(folder: Path, frame: Frame, writer: str) -> int:
    """The file appears at once, so a reader never sees half a step. Gives its size."""
    path = calls_path(folder, frame.step, frame.rank)
    partial = path.with_suffix(".partial")
    size = partial.write_bytes(msgspec.json.encode(Step(DUMP_VERSION, writer, frame.calls)))
    partial.replace(path)
    return size


def read_step(path: Path) -> Step:
    try:
        step = document(path, Step)
    except msgspec.ValidationError:
        if document(path, _Versioned).version <= DUMP_VERSION:
            raise
        step = Step(DUMP_VERSION + 1, "", [])
    if step.version > DUMP_VERSION:
        raise FormatError("a newer MindInsight wrote it; upgrade MindInsight")
    return step


def read_calls(place: Place) -> list[Call]:
    return read_step(place.paths[0]).calls
