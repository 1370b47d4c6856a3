"""Object storage, through fsspec. Its library finds the credentials, pages listings and retries."""

from __future__ import annotations

import errno
import io
import os
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Any

from mindinsight.core.files import Status

_RETRIES = {"max_attempts": 5, "mode": "standard"}
# S3 can copy so much of an object into a new version of it, as one part of an upload.
_COPIED_SIZES = range(5 << 20, 5 << 30)
_UPLOAD_PIECE = 8 << 20
_SECONDS = {"connect_timeout": 5, "read_timeout": 30}


@contextmanager
def _bucket(path: str | os.PathLike[str]) -> Iterator[tuple[Any, str]]:
    """Gives the file system and the key. All that goes wrong becomes an OSError of our wording.

    A service's own message may repeat the access key, so none is passed on.
    """
    scheme, _, key = os.fspath(path).partition(":")
    try:
        import aiohttp
        import botocore.exceptions as failures
        import s3fs
    except ImportError:
        raise OSError(errno.ENOTSUP, "object storage needs the [s3] extra") from None
    try:
        yield s3fs.S3FileSystem(use_listings_cache=False, **_options(scheme)), key.lstrip("/")
    except FileNotFoundError:
        raise FileNotFoundError(errno.ENOENT, "there is no such bucket or object") from None
    except PermissionError:
        raise PermissionError(errno.EACCES, "the storage refused the credentials") from None
    except (failures.NoCredentialsError, failures.PartialCredentialsError):
        raise PermissionError(errno.EACCES, "no credentials were found") from None
    except (failures.ConnectionError, TimeoutError):
        raise OSError(errno.EHOSTUNREACH, "the storage cannot be reached") from None
    except aiohttp.ClientError:  # s3fs passes these on once its retries are spent.
        raise OSError(errno.EIO, "the storage broke off its answer") from None
    except (OSError, ValueError, failures.BotoCoreError, failures.ClientError) as error:
        if isinstance(error, _UnplacedError):
            raise
        sort = type(error.__cause__ or error).__name__
        raise OSError(errno.EIO, f"the storage failed to answer ({sort})") from None


class _UnplacedError(OSError):
    """Without an endpoint, Huawei's credentials would be sent to Amazon."""


def _options(scheme: str) -> dict[str, Any]:
    config: dict[str, Any] = {"retries": _RETRIES, **_SECONDS}
    if scheme == "s3":
        return {"config_kwargs": config}
    names = ("OBS_ENDPOINT", "S3_ENDPOINT", "AWS_ENDPOINT_URL")
    if not (endpoint := next(filter(None, map(os.environ.get, names)), None)):
        raise _UnplacedError(errno.EINVAL, "obs:// needs its region's address in OBS_ENDPOINT")
    endpoint = endpoint if "://" in endpoint else f"https://{endpoint}"
    if "huaweicloud" in endpoint:  # It refuses a bucket's name in the path.
        config["s3"] = {"addressing_style": "virtual"}
    keys = {"key": os.environ.get("ACCESS_KEY_ID"), "secret": os.environ.get("SECRET_ACCESS_KEY")}
    return {
        "endpoint_url": endpoint,
        "config_kwargs": config,
        **(keys if all(keys.values()) else {}),
    }


def _status(info: dict[str, Any]) -> Status:
    """A listing's times are finer than an object's own, so both are cut to seconds."""
    version = zlib.crc32(str(info.get("ETag")).encode())
    return Status(info["size"], int(info["LastModified"].timestamp()) * 10**9, version)


def status(path: str | os.PathLike[str]) -> Status | None:
    with _bucket(path) as (storage, key):
        info = storage.info(key)
        return _status(info) if info["type"] == "file" else None


def listing(folder: str) -> dict[str, Status]:
    """All objects below a folder, by their paths."""
    scheme = folder.partition(":")[0]
    with _bucket(folder) as (storage, key):
        found = storage.find(key, detail=True)
        if not found and not storage.exists(key.partition("/")[0]):
            raise FileNotFoundError
    paths = {f"{scheme}:/{name}": info for name, info in found.items() if info["type"] == "file"}
    # A key such as `a//b` or `a/./b` has no path that leads back to it.
    return {path: _status(info) for path, info in paths.items() if str(Path(path)) == path}


def download(path: str, target: Path) -> None:
    with _bucket(path) as (storage, key):
        storage.get_file(key, str(target))


def check_writable(folder: Path) -> None:
    """Write an empty object, and delete it if the credentials allow that."""
    probe = folder / ".mindinsight-write-check"
    with _bucket(probe) as (storage, key):
        storage.pipe_file(key, b"")
    with suppress(OSError), _bucket(probe) as (storage, key):
        storage.rm_file(key)


def upload(source: Path, path: Path, unchanged_bytes: int = 0) -> int:
    """Copy a file, which may be growing, to an object. Returns the object's size.

    `unchanged_bytes` is how much of the file an earlier upload has put there.
    """
    start = 0
    if unchanged_bytes in _COPIED_SIZES:
        with suppress(FileNotFoundError):
            stored = status(path)
            start = unchanged_bytes if stored and stored.size == unchanged_bytes else 0
    with open(source, "rb") as file, _bucket(path) as (storage, key):
        end = os.fstat(file.fileno()).st_size
        file.seek(start)
        remote = storage.open(key, "ab" if start else "wb")
        try:
            while piece := file.read(min(_UPLOAD_PIECE, end - file.tell())):
                remote.write(piece)
            remote.close()
        finally:
            if not remote.closed:  # Closing would replace the object with what was sent so far.
                remote.closed = True
                remote.discard()
        return file.tell()


class Reader(io.RawIOBase):
    """An object as it was when it was opened, as far as its size goes."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        if (found := status(path)) is None:
            raise IsADirectoryError(errno.EISDIR, "it is a folder")
        self.status, self._path, self._position = found, path, 0

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        self._position = offset + (0, self._position, self.status.size)[whence]
        return self._position

    def readinto(self, buffer: Any) -> int:
        data = self.read(len(buffer))
        buffer[: len(data)] = data
        return len(data)

    def readall(self) -> bytes:
        return self.read()

    def read(self, size: int = -1) -> bytes:
        end = self.status.size if size < 0 else min(self._position + size, self.status.size)
        if end <= self._position:
            return b""
        with _bucket(self._path) as (storage, key):
            data: bytes = storage.cat_file(key, start=self._position, end=end)
        self._position += len(data)
        return data
