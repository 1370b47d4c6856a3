"""Our own dumps. A step of one rank is a JSON file of calls, and a file of tensors' elements."""

from __future__ import annotations

import hashlib
import os
from pathlib import Path

import msgspec

from mindinsight.core.files import write_whole
from mindinsight.formats.dumps.places import MARKER, Place
from mindinsight.formats.text_files import whole_text
from mindinsight.formats.versions import Versioned, versioned
from mindinsight.model.dump import Call, Frame

DUMP_VERSION = 1
SOURCES = "sources"
_PREVIOUS = "previous-"


class Step(Versioned):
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


def previous_folder(folder: Path, number: int) -> Path:
    """Where an earlier dump in the same folder is kept."""
    return folder / f"{_PREVIOUS}{number}"


def is_previous(folder: Path) -> bool:
    return folder.name.startswith(_PREVIOUS)


def prepare(folder: Path) -> None:
    (folder / SOURCES).mkdir(parents=True, exist_ok=True)
    (folder / MARKER).write_bytes(msgspec.json.encode(Versioned(DUMP_VERSION)))


def write_step(folder: Path, frame: Frame, writer: str) -> int:
    """Gives the file's size."""
    content = msgspec.json.encode(Step(DUMP_VERSION, writer, frame.calls))
    write_whole(calls_path(folder, frame.step, frame.rank), content)
    return len(content)


def read_step(path: Path) -> Step:
    return versioned(whole_text(path), Step, DUMP_VERSION)


def read_calls(place: Place) -> list[Call]:
    return read_step(place.paths[0]).calls
