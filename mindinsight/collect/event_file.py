"""Appending whole records to a file that belongs to one recorder alone."""

from __future__ import annotations

import errno
import itertools
import os
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

_PIECE_BYTES = 1 << 20


def create_new(folder: Path, stem: str, suffix: str) -> Path:
    """Create an empty file. If its name is taken, `-1`, `-2` and so on follow the stem."""
    folder.mkdir(parents=True, exist_ok=True)
    path, attempt = folder / f"{stem}{suffix}", 0
    while True:
        with suppress(FileExistsError):
            path.touch(exist_ok=False)
            return path
        attempt += 1
        path = folder / f"{stem}-{attempt}{suffix}"


class EventFile:
    """A file of framed records. It is opened for each write, so a deletion is noticed."""

    def __init__(
        self,
        stem: Path,
        suffix: str,
        header: bytes,
        limit: int | None,
        on_progress: Callable[[], None],
    ) -> None:
        self.name = ""
        """Empty until the file is created."""
        self.records = 0
        """How many it holds, without its header."""
        self._folder, self._stem, self._suffix = stem.parent, stem.name, suffix
        self._header, self._limit, self._on_progress = header, limit, on_progress

    def ensure_exists(self) -> int:
        """Create the file if need be. Returns how many records vanished with an earlier one."""
        if self.name and (self._folder / self.name).exists():
            return 0
        self.name = create_new(self._folder, self._stem, self._suffix).name
        vanished, self.records = self.records, 0
        return vanished

    def append(self, records: list[bytes]) -> tuple[int, OSError | None]:
        """Write as many records as fit. Returns how many did, and why not all."""
        try:
            with open(self._folder / self.name, "r+b", buffering=0) as file:
                if not file.seek(0, os.SEEK_END) and self._header:
                    _, error = self._write(file, [self._header])
                    if error:
                        return 0, error
                return self._write(file, records)
        except OSError as error:
            return 0, error

    def replace_header(self, header: bytes) -> None:
        """Overwrite the first record with one of the same size, which takes no more room."""
        with open(self._folder / self.name, "r+b", buffering=0) as file:
            if os.fstat(file.fileno()).st_size >= len(header):
                file.write(header)

    def _write(self, file: BinaryIO, records: list[bytes]) -> tuple[int, OSError | None]:
        start = file.tell()
        data, error = memoryview(b"".join(records)), None
        if self._limit is not None and start + len(data) > self._limit:
            data = data[: _whole_records(records, self._limit - start)[1]]
            error = OSError(errno.EFBIG, f"max_file_size of {self._limit:,} bytes is reached")
        try:
            while data:
                data = data[file.write(data[:_PIECE_BYTES]) :]
                self._on_progress()
        except OSError as failure:
            error = failure
        if error is None:
            return len(records), None
        # Half a record must not stay: what is written later would look like damage.
        count, size = _whole_records(records, file.tell() - start)
        if file.tell() > start + size:
            with suppress(OSError):
                file.truncate(start + size)
        return count, error


def _whole_records(records: list[bytes], room: int) -> tuple[int, int]:
    """How many records from the start fit into some bytes, and their size."""
    ends = [end for end in itertools.accumulate(map(len, records)) if end <= room]
    return len(ends), ends[-1] if ends else 0
