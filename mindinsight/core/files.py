"""Users' files, on a disk or in a bucket.

A path drops one slash of a URL, so an object's is `s3:/bucket/key`. Local ones are absolute.
Open them with `opened` or `unbuffered`, which enforce the link policy of `symlinks`.
"""

from __future__ import annotations

import errno
import io
import os
import re
import stat
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO, NamedTuple

from mindinsight.core import symlinks
from mindinsight.core.errors import WriteError
from mindinsight.core.text import path_text

_REMOTE = re.compile(r"(?:s3|obs):/")
_REMOTE_BUFFER = 256 << 10


class Status(NamedTuple):
    """Any write makes it unequal."""

    size: int
    modified_ns: int
    changed_ns: int


def is_remote(path: str | os.PathLike[str]) -> bool:
    return bool(_REMOTE.match(os.fspath(path)))


def expanded(path: str | os.PathLike[str]) -> Path:
    """A path as a user wrote it, perhaps with `~`. `Path.expanduser` fails on `~draft.csv`."""
    return Path(os.path.expanduser(path))


def absolute(path: str | os.PathLike[str]) -> Path:
    """A local path as a user wrote it. Its links stay."""
    return Path(os.path.abspath(expanded(path)))


def real_path(path: str | os.PathLike[str]) -> Path:
    return Path(path if is_remote(path) else os.path.realpath(path))


def is_inside(path: str | os.PathLike[str], *folders: str | os.PathLike[str]) -> bool:
    """Whether it is in one of the folders, also once all links are followed."""
    if "\0" in os.fspath(path) or ".." in (real := real_path(path)).parts:
        return False
    return any(real.is_relative_to(real_path(folder)) for folder in folders)


def status(path: str | os.PathLike[str]) -> Status | None:
    """None for what is no plain file."""
    if is_remote(path):
        from mindinsight.core import buckets

        return buckets.status(path)
    found = symlinks.stat(path)
    return _status(found) if stat.S_ISREG(found.st_mode) else None


def _status(found: os.stat_result) -> Status:
    return Status(found.st_size, found.st_mtime_ns, found.st_ctime_ns)


def is_file(path: str | os.PathLike[str]) -> bool:
    try:
        return status(path) is not None
    except OSError:
        return False


def unbuffered(path: str | os.PathLike[str]) -> tuple[BinaryIO, Status]:
    """Each read of an object is one request, for just those bytes."""
    if is_remote(path):
        from mindinsight.core import buckets

        remote = buckets.Reader(path)
        return remote, remote.status  # type: ignore[return-value]
    file = open(path, "rb", buffering=0, opener=_plain_only)  # noqa: SIM115 - the caller closes it
    return file, _status(os.fstat(file.fileno()))


def opened(path: str | os.PathLike[str]) -> BinaryIO:
    if is_remote(path):
        return io.BufferedReader(unbuffered(path)[0], _REMOTE_BUFFER)  # type: ignore[type-var]
    return open(path, "rb", opener=_plain_only)


def _plain_only(path: str, flags: int) -> int:
    """A pipe in a file's place would make its reader wait for good, and a device may never end."""
    mode = symlinks.stat(path).st_mode
    if not stat.S_ISREG(mode) and not stat.S_ISDIR(mode):
        raise OSError(errno.EINVAL, "it is a pipe, a socket or a device", path)
    return symlinks.open_descriptor(path, flags)


@contextmanager
def on_disk(paths: Sequence[str], parent: Path | None = None) -> Iterator[list[str]]:
    """The same files with the same names. Objects are downloaded for as long as they are needed."""
    if not any(map(is_remote, paths)):
        yield list(paths)
        return
    from mindinsight.core import buckets

    with tempfile.TemporaryDirectory(dir=parent) as folder:
        copies = [Path(folder, str(number), Path(path).name) for number, path in enumerate(paths)]
        for path, copy in zip(paths, copies):
            copy.parent.mkdir()
            buckets.download(path, copy)
        yield list(map(str, copies))


def make_private_folder(folder: Path) -> None:
    """Create a folder of the workspace that only this user can enter, or close an existing one."""
    folder.mkdir(0o700, parents=True, exist_ok=True)
    with suppress(OSError):  # Not every file system has modes.
        folder.chmod(folder.stat().st_mode & 0o700)


def check_free(path: str | os.PathLike[str], force: bool) -> None:
    """Before writing where a user's file may be."""
    if not force and os.path.lexists(path):
        raise WriteError(f"{path_text(path)} exists. Use --force to replace it.")


def write_whole(path: Path, content: bytes) -> None:
    """The file appears, or replaces the old one, at once. So no reader sees half of it."""
    draft = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    except OSError:
        draft.unlink(missing_ok=True)
        raise
