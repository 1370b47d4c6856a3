"""Our own dumps. A step of one rank is a JSON file of calls, and a file of tensors' elements."""

from __future__ import annotations

import hashlib
import io
import os
from contextlib import suppress
from functools import cache
from pathlib import Path

import msgspec

from mindinsight.core.copies import create_like
from mindinsight.core.files import is_inside, opened, write_whole
from mindinsight.core.secrets import masked_source
from mindinsight.formats.dumps.places import MARKER, Place
from mindinsight.formats.quoted_lines import with_code
from mindinsight.formats.text_files import whole_text
from mindinsight.formats.versions import Versioned, versioned
from mindinsight.model.dump import Call, Frame, Line
from mindinsight.model.graph import MAX_QUOTE_LENGTH

DUMP_VERSION = 1
SOURCES = "sources"
_PREVIOUS = "previous-"
_MAX_SOURCE_LENGTH = 2 << 20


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


def write_source(folder: Path, file: str) -> None:
    """Keep a masked copy of a source file, which is as private as the file."""
    if (code := _masked_code(Path(file))) is not None:
        create_like(copy := source_path(folder, file), Path(file))
        copy.write_text(code, "utf-8")


def read_source(path: Path) -> dict[int, str]:
    """A source file's masked lines by number. There are none if it is too large or unreadable."""
    with suppress(OSError, ValueError):
        if (code := _masked_code(path)) is not None:
            return dict(enumerate(code.split("\n"), 1))
    return {}


def read_source_copy(folder: Path, file: str) -> dict[int, str]:
    """The same for the dump's copy of a file."""
    copy = source_path(folder, file)
    return read_source(copy) if is_inside(copy, folder) else {}


def _masked_code(path: Path) -> str | None:
    with io.TextIOWrapper(opened(path), "utf-8-sig", "replace") as source:
        code = source.read(_MAX_SOURCE_LENGTH + 1)
    return masked_source(code) if len(code) <= _MAX_SOURCE_LENGTH else None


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
    """Lines of private files are stored without their code, which comes from the dump's copies."""
    copy_of = cache(lambda file: read_source_copy(place.folder, file))

    def code_of(line: Line) -> str:
        return line.text or copy_of(line.file).get(line.number, "").strip()[:MAX_QUOTE_LENGTH]

    completed = cache(lambda quotes: tuple(with_code(quote, code_of) for quote in quotes))
    calls = read_step(place.paths[0]).calls
    for call in calls:
        call.lines = completed(call.lines)
    return calls
