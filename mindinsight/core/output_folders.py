"""The folders that users give us to write into: local ones, and those in object storage."""

from __future__ import annotations

import os
import re
from functools import cache
from pathlib import Path

from mindinsight.core import buckets
from mindinsight.core.errors import InvalidValueError, WriteError, reason
from mindinsight.core.files import absolute, expanded, is_remote
from mindinsight.core.settings import folder_path
from mindinsight.core.text import path_text

# `Path` drops one of a URL's slashes, and fsspec chains schemes with `::`. `C:/` is a drive.
_URL = re.compile(r"([A-Za-z][\w+.-]+(?:::[\w+.-]+)*):/+(.*)", re.DOTALL)


def output_folder(folder: str | os.PathLike[str]) -> Path:
    """An absolute local path, or a folder in a bucket. Any other URL is refused."""
    url = _URL.fullmatch(os.fspath(folder))
    if url is None:
        return absolute(folder)
    scheme, location = url.groups()
    if scheme == "file":
        return absolute(f"/{location}")
    if not is_remote(folder) or not location:
        raise InvalidValueError(
            f"MindInsight cannot write to this {scheme}:// URL. "
            "Give a local folder, s3://BUCKET/FOLDER or obs://BUCKET/FOLDER."
        )
    return folder_path(f"{scheme}://{location}")


def writable_folder(folder: str | os.PathLike[str]) -> Path:
    """Like `output_folder`, but raises `WriteError` for a bucket that does not take our files."""
    path = output_folder(folder)
    if is_remote(path):
        _check_bucket(path)
    return path


def local_folder(folder: str | os.PathLike[str], contents: str) -> Path:
    """A local path, for `contents` that cannot be used from object storage."""
    if (url := _URL.fullmatch(os.fspath(folder))) and url[1] != "file":
        raise InvalidValueError(
            f"{contents} cannot be written to {url[1]}://. Give a local folder."
        )
    return output_folder(folder) if url else expanded(folder)


@cache
def _check_bucket(folder: Path) -> None:
    try:
        buckets.check_writable(folder)
    except OSError as error:
        message = f"MindInsight cannot record into {path_text(folder)}: {reason(error)}."
        raise WriteError(message) from None
