"""Appending whole records to a file that belongs to this process alone."""

from __future__ import annotations

import errno
import itertools
import os
import re
import socket
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import BinaryIO

from mindinsight.collect.options import Destination
from mindinsight.formats.records import frame

_RANK_VARIABLES = ("RANK_ID", "RANK", "OMPI_COMM_WORLD_RANK")


def own_rank() -> str:
    """As the launcher of a job has set it."""
    return next((os.environ[name] for name in _RANK_VARIABLES if name in os.environ), "0")


class EventFile:
    """Opened anew for each write, which is how it notices that it was deleted."""

    def __init__(self, destination: Destination, suffix: str, header: bytes | None) -> None:
        origin = re.sub(r"[^\w.-]", "_", f"{own_rank()}.{socket.gethostname()}.{os.getpid()}")
        self._stem = f"{destination.prefix}.out.events.summary.{int(time.time())}.{origin}"
        self._suffix = suffix
        self._header = frame(header) if header else b""
        self._limit = destination.max_file_size
        self._is_created = False
        self.path: Path = destination.folder / (self._stem + suffix)

    def ensure_exists(self) -> bool:
        """Create the file if need be. Returns whether an earlier one has vanished."""
        if self._is_created and self.path.exists():
            return False
        self.path.parent.mkdir(parents=True, exist_ok=True)
        for attempt in itertools.count(1):
            with suppress(FileExistsError):
                self.path.touch(exist_ok=False)
                break
            self.path = self.path.with_name(f"{self._stem}-{attempt}{self._suffix}")
        has_vanished, self._is_created = self._is_created, True
        return has_vanished

    def append(self, payloads: Sequence[bytes]) -> tuple[int, OSError | None]:
        """Write as many records as fit. Returns how many did, and why not all."""
        records = [frame(payload) for payload in payloads]
        try:
            with open(self.path, "r+b", buffering=0) as file:
                if not file.seek(0, os.SEEK_END) and self._header:
                    _, error = self._write(file, [self._header])
                    if error:
                        return 0, error
                return self._write(file, records)
        except OSError as error:
            return 0, error

    def _write(self, file: BinaryIO, records: list[bytes]) -> tuple[int, OSError | None]:
        start = file.tell()
        data, error = memoryview(b"".join(records)), None
        if self._limit is not None and start + len(data) > self._limit:
            data = data[: _whole_records(records, self._limit - start)[1]]
            error = OSError(errno.EFBIG, f"max_file_size of {self._limit:,} bytes is reached")
        try:
            while data:
                data = data[file.write(data) :]
        except OSError as failure:
            error = failure
        if error is None:
            return len(records), None
        # Half a record must not stay: what is written later would look like damage.
        count, size = _whole_records(records, file.tell() - start)
        with suppress(OSError):
            file.truncate(start + size)
        return count, error


def _whole_records(records: list[bytes], room: int) -> tuple[int, int]:
    """How many records from the start fit into some bytes, and their size."""
    ends = [end for end in itertools.accumulate(map(len, records)) if end <= room]
    return len(ends), ends[-1] if ends else 0
