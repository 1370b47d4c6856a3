"""Writing to object storage through a local folder, since an object cannot be changed in place."""

from __future__ import annotations

import shutil
import tempfile
from pathlib import Path
from typing import NamedTuple

from mindinsight.core import buckets
from mindinsight.core.errors import WriteError, reason
from mindinsight.core.files import is_remote
from mindinsight.core.text import path_text

_HEAD_BYTES = 4096


class _Version(NamedTuple):
    """What a file was like when it was uploaded."""

    size: int
    modified_ns: int
    head: bytes


def staging_folder(folder: Path) -> Path:
    """Where to write the files that are meant for a folder: itself, unless it is in a bucket."""
    return Path(tempfile.mkdtemp(prefix="mindinsight-")) if is_remote(folder) else folder


class Uploader:
    """Copies a staging folder to a bucket. A file may grow, and change its first 4 KiB."""

    def __init__(self, staging: Path, folder: Path) -> None:
        self._staging, self._folder = staging, folder
        self._uploaded: dict[Path, _Version] = {}

    def upload(self) -> None:
        """Upload what is new. Raises `WriteError`, and can then be called again."""
        try:
            for path in sorted(self._staging.rglob("*")):
                if path.is_file():
                    self._upload_file(path)
        except OSError as error:
            raise WriteError(
                f"{reason(error)}, so the files wait in {path_text(self._staging)}"
            ) from None

    def finish(self) -> None:
        """Upload the rest, and delete the staging folder if that succeeded."""
        self.upload()
        shutil.rmtree(self._staging, ignore_errors=True)

    def _upload_file(self, path: Path) -> None:
        status, previous = path.stat(), self._uploaded.get(path)
        size, modified_ns = status.st_size, status.st_mtime_ns
        if previous and (previous.size, previous.modified_ns) == (size, modified_ns):
            return
        with open(path, "rb") as file:
            head = file.read(_HEAD_BYTES)
        unchanged_bytes = previous.size if previous and previous.head == head else 0
        # If this upload fails, what the object holds is unknown, and the next one replaces it.
        self._uploaded.pop(path, None)
        target = self._folder / path.relative_to(self._staging)
        size = buckets.upload(path, target, unchanged_bytes)
        self._uploaded[path] = _Version(size, modified_ns, head)


def publish(staged: Path, staging: Path, folder: Path) -> Path:
    """Move the files of a `staging_folder` to their place. Returns where `staged` is then."""
    if staging != folder:
        try:
            Uploader(staging, folder).finish()
        except WriteError as error:
            raise WriteError(f"Cannot upload to {path_text(folder)}: {error}.") from None
    return folder / staged.relative_to(staging)
