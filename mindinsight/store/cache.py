"""The workspace's cache: one file for each event file and profile. It can always be rebuilt."""

from __future__ import annotations

import hashlib
import os
import zlib
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

import msgspec
from filelock import FileLock

from mindinsight.core.diagnostics import Diagnostic
from mindinsight.core.errors import reason
from mindinsight.core.files import make_private_folder
from mindinsight.core.text import path_text
from mindinsight.store.segment import CACHE_VERSION, Segment
from mindinsight.store.trace_file import TRACE_CACHE_VERSION


class Cache:
    """Shared by all processes that use one workspace. A failure to write never raises."""

    def __init__(self, workspace: Path, size_limit: int) -> None:
        self.workspace = workspace
        self.root = workspace / "cache"
        self.failure: Diagnostic | None = None
        self._folder = self.root / f"events-{CACHE_VERSION}"
        self.profile_folder = self.root / f"profiles-{TRACE_CACHE_VERSION}"
        self._size_limit = size_limit
        self._written = 0

    def path_for(self, source: Path) -> Path:
        """The cache file of an event file."""
        return self._folder / f"{hashlib.sha256(os.fsencode(source)).hexdigest()[:32]}.index"

    def profile_path(self, identity: object) -> Path:
        """The cache file of one state of a profile."""
        digest = hashlib.sha256(ascii(identity).encode()).hexdigest()[:32]
        return self.profile_folder / f"{digest}.index"

    def read_entry(self, identity: object, shape: Any) -> Any:
        """What `write_entry` stored, decoded. None if it is gone or damaged."""
        with suppress(OSError, msgspec.DecodeError):
            content = (path := self.profile_path(identity)).read_bytes()
            if zlib.crc32(content[4:]).to_bytes(4, "little") == content[:4]:
                os.utime(path)  # Marks it as recently used.
                return msgspec.msgpack.decode(content[4:], type=shape)
        return None

    def write_entry(self, identity: object, packed: bytes) -> None:
        """Keep some MessagePack, if the workspace can be written."""
        with suppress(OSError):
            make_private_folder(self.profile_folder)
            self.profile_path(identity).write_bytes(
                zlib.crc32(packed).to_bytes(4, "little") + packed
            )

    @contextmanager
    def locked(self, path: Path) -> Iterator[bool]:
        """Keep other writers away from a cache file. Yields whether it may be written."""
        with ExitStack() as stack:
            try:
                self._folder.mkdir(parents=True, exist_ok=True)
                # Files share 4,096 locks, so that lock files need no cleaning up.
                stack.enter_context(FileLock(self._folder / f"{path.name[:3]}.lock"))
            except OSError as error:
                self._fail(error)
                writable = False
            else:
                writable = True
            yield writable

    def load(self, path: Path) -> list[Segment]:
        """The valid segments at the start of a cache file."""
        segments: list[Segment] = []
        with suppress(OSError), open(path, "rb") as file:
            size, end = os.fstat(file.fileno()).st_size, 0
            while segment := Segment.load(file, path, size, segments[-1] if segments else None):
                if segment.catalogue.start != end:
                    break
                segments.append(segment)
                end = segment.catalogue.end
            os.utime(path)  # Marks it as recently used.
        return segments

    def store(self, path: Path, offset: int, segment: Segment) -> Segment:
        """Write a segment at an offset, in place of all that followed. The caller holds the lock.

        If that fails, the segment is returned as it was, with its rows in memory.
        """
        try:
            path.parent.mkdir(parents=True, exist_ok=True)  # It may have been deleted meanwhile.
            with open(os.open(path, os.O_RDWR | os.O_CREAT, 0o600), "r+b") as file:
                file.truncate(offset)
                file.seek(offset)
                stored = segment.stored(file, path)
        except OSError as error:
            self._fail(error)
            return segment
        self._written += segment.catalogue.data_size + 1
        return stored

    def needs_trimming(self, first_time: bool) -> bool:
        """Listing the cache takes time, so a long-running server waits for some growth."""
        return self._written > (0 if first_time else self._size_limit // 100)

    def trim(self, in_use: Collection[Path]) -> None:
        """Delete the least recently used files until the cache fits its limit."""
        self._written = 0
        files = []
        for path in self.root.glob("*/*.index"):
            with suppress(OSError):
                status = path.stat()
                files.append((status.st_mtime_ns, status.st_size, path))
        excess = sum(size for _, size, _ in files) - self._size_limit
        for _, size, path in sorted(files):
            if excess > 0 and path not in in_use:
                with suppress(OSError):
                    path.unlink()
                    excess -= size

    def _fail(self, error: OSError) -> None:
        if self.failure is None:
            self.failure = Diagnostic(
                path_text(self.root),
                None,
                f"The cache cannot be written ({reason(error)}), so the index is kept in memory "
                "and built again at each start. Choose another folder with --workspace.",
            )
