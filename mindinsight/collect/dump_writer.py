"""Writing captured steps into a dump's folder, as long as the disk has room."""

from __future__ import annotations

import logging
import os
import shutil
import socket
from collections.abc import Iterable
from contextlib import suppress
from itertools import count
from pathlib import Path
from typing import IO, Literal

import psutil

from mindinsight.collect.quotes import QuoteFilter
from mindinsight.core.copies import copy_file
from mindinsight.core.errors import InvalidValueError
from mindinsight.core.text import counted, path_text, size_text
from mindinsight.formats.dumps import own
from mindinsight.formats.dumps.places import Place, Root, places_of
from mindinsight.model.dump import Frame, parse_line

_log = logging.getLogger("mindinsight")
_RESERVE_BYTES, _LARGE_BYTES = 1 << 30, 100 << 20


class DumpWriter:
    """`last_step` is the last that this very process has written there before."""

    def __init__(
        self, folder: Path, rank: int, overwrite: bool | Literal["keep"], most_bytes: int | None
    ) -> None:
        self._folder, self._rank, self._most_bytes = folder, rank, most_bytes
        self._writer = f"{socket.gethostname()} {os.getpid()} {psutil.Process().create_time()}"
        self.size = self.last_step = 0
        self._sources, self._is_full = set[str](), False
        self._quotes = QuoteFilter(folder)
        self._file: IO[bytes] | None = None
        self._file_step: int | None = None  # A step may be resumed after it has ended.
        self._room = 0
        old = _steps_in(folder, rank)
        if old and overwrite == "keep":
            _move_aside(folder, old)
        elif old and overwrite:
            for place in old:
                place.paths[0].unlink()
                (folder / own.tensors_name(place.step, rank)).unlink(missing_ok=True)
        elif old and own.read_step(old[-1].paths[0]).writer == self._writer:
            self.last_step = old[-1].step
        elif old:
            raise InvalidValueError(
                f"{path_text(folder)} holds an earlier dump. "
                "Choose another folder, or pass overwrite='keep' or overwrite=True."
            )

    def begin_step(self) -> None:
        own.prepare(self._folder)
        usage = shutil.disk_usage(self._folder)
        room = usage.free - min(_RESERVE_BYTES, usage.total // 20)
        self._room = room if self._most_bytes is None else min(room, self._most_bytes - self.size)

    def add(self, step: int, content: bytes | memoryview) -> int | None:
        """Gives its offset, or None if there is no room for it."""
        if self._is_full or len(content) > self._room:
            if not self._is_full:
                message = "The dump %s is full at %s. From step %d on it gets statistics only."
                _log.warning(message, self._folder, size_text(self.size), step)
            self._is_full = True
            return None
        if self._file is None:
            mode, self._file_step = "ab" if step == self._file_step else "wb", step
            self._file = open(self._folder / own.tensors_name(step, self._rank), mode)  # noqa: SIM115 - end_step closes it
        offset = self._file.tell()
        self.size, self._room = self.size + len(content), self._room - len(content)
        self._file.write(content)
        return offset

    def end_step(self, frame: Frame) -> None:
        self.close()
        # The copies come first, since a reader takes the lines of private files from them.
        self._copy_sources({text for call in frame.calls for text in call.lines})
        stored = Frame(frame.step, frame.rank, self._quotes.calls(frame.calls))
        self.size += own.write_step(self._folder, stored, self._writer)

    def write_held(self, frame: Frame, tensors: dict[int, bytes]) -> None:
        """A step whose tensors were kept in memory, by their offsets."""
        self.begin_step()
        kept = {at for at, content in tensors.items() if self.add(frame.step, content) is not None}
        for value in (value for call in frame.calls for _, value in call.values()):
            value.stored = value.stored if value.stored and value.stored.offset in kept else None
        self.end_step(frame)

    def announce(self, steps_left: int | None) -> None:
        """After the first step. Small dumps are not worth a warning."""
        more = (
            "each further step will take as much"
            if steps_left is None
            else f"{counted(steps_left, 'more step')} will take {size_text(self.size * steps_left)}"
        )
        level = (
            logging.WARNING
            if self.size * (100 if steps_left is None else steps_left + 1) > _LARGE_BYTES
            else logging.INFO
        )
        free = size_text(shutil.disk_usage(self._folder).free)
        _log.log(
            level,
            "A step of the dump %s takes %s, and %s. The disk has %s free.",
            self._folder,
            size_text(self.size),
            more,
            free,
        )

    def close(self) -> None:
        file, self._file = self._file, None
        if file:
            file.close()

    def _copy_sources(self, lines: Iterable[str]) -> None:
        for file in {line.file for line in map(parse_line, lines) if line} - self._sources:
            self._sources.add(file)
            with suppress(OSError):
                own.write_source(self._folder, file)


def _steps_in(folder: Path, rank: int) -> list[Place]:
    places = places_of(Root(str(folder), "MindInsight")).values()
    return [place for place in places if place.rank == rank]


def _move_aside(folder: Path, steps: list[Place]) -> None:
    """Each rank takes the first `previous-N` without steps of its own, so all ranks agree."""
    rank = steps[0].rank
    subfolders = (own.previous_folder(folder, number) for number in count(1))
    previous = next(subfolder for subfolder in subfolders if not _steps_in(subfolder, rank))
    own.prepare(previous)
    for source in (folder / own.SOURCES).glob("*.txt"):
        # Another rank may have kept it already, and then copied a newer one into the folder.
        if not (kept := previous / own.SOURCES / source.name).exists():
            with suppress(OSError):
                copy_file(source, kept)
    for place in steps:
        for path in (folder / own.tensors_name(place.step, rank), place.paths[0]):
            with suppress(FileNotFoundError):
                path.rename(previous / path.name)
    _log.warning("The earlier dump in %s was moved to %s.", folder, previous)
