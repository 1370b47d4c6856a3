"""Filling a new folder with files, without ever replacing one."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path

from mindinsight.core.errors import MindInsightError, reason
from mindinsight.core.files import expanded
from mindinsight.core.text import path_text

_NAME = re.compile(r"[A-Za-z0-9][A-Za-z0-9._-]*")


class FolderError(MindInsightError):
    """A project cannot have this name, or its folder is taken or cannot be written."""


def free_folder(name: str, parent: str | os.PathLike[str] = ".") -> Path:
    """Where a project of this name would go. Nothing but an empty folder may be there."""
    if not _NAME.fullmatch(name):
        raise FolderError(
            f"{name!r} cannot name a project. Use letters, digits, '.', '_' and '-', "
            "and begin with a letter or a digit."
        )
    folder = (expanded(parent) / name).absolute()
    try:
        is_taken = any(folder.iterdir()) if folder.is_dir() else os.path.lexists(folder)
    except OSError as error:
        raise _unusable(folder, error) from error
    if is_taken:
        raise FolderError(f"{path_text(folder)} exists, and is not an empty folder.")
    return folder


def fill(folder: Path, files: Mapping[str, str]) -> None:
    """Write all the files, or else leave nothing behind. Those with a `#!` line are executable."""
    paths = {folder / name: text for name, text in files.items()}
    try:
        with ExitStack() as undo:
            for parent in sorted({folder, *(path.parent for path in paths)}):
                if not parent.is_dir():
                    parent.mkdir()
                    undo.callback(_attempt, parent.rmdir)
            for path, text in paths.items():
                mode = 0o777 if text.startswith("#!") else 0o666
                descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode)
                undo.callback(_attempt, path.unlink)
                with open(descriptor, "wb") as file:
                    file.write(text.encode())
            undo.pop_all()
    except OSError as error:
        raise _unusable(folder, error) from error


def _attempt(remove: Callable[[], None]) -> None:
    with suppress(OSError):  # The error to report is the one that made us clean up.
        remove()


def _unusable(folder: Path, error: OSError) -> FolderError:
    return FolderError(f"Cannot write a project to {path_text(folder)}: {reason(error)}.")
