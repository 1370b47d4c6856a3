"""Copies and quotes of users' files, which nobody may read who could not read the original."""

from __future__ import annotations

import os
import shutil
import stat
from itertools import count
from pathlib import Path


def create_like(target: Path, source: Path) -> None:
    """Replace `target` with an empty file that is as private as `source`, and obeys the umask."""
    mode = _shared_mode(source.resolve(), _group_of_new_files(target.parent))
    target.unlink(missing_ok=True)
    os.close(os.open(target, os.O_CREAT | os.O_EXCL | os.O_WRONLY, mode))


def copy_file(source: Path, target: Path) -> None:
    create_like(target, source)
    shutil.copyfile(source, target)


def may_quote(source: Path, folder: Path) -> bool:
    """Whether ordinary files in `folder` may quote `source` without showing it to more people.

    A private folder above both, such as a home folder, protects the quote as well as the source.
    """
    try:
        source, folder = source.resolve(), folder.resolve()
        return bool(source.stat().st_mode & stat.S_IROTH) and all(
            parent.stat().st_mode & stat.S_IXOTH
            for parent in source.parents
            if not folder.is_relative_to(parent)
        )
    except (OSError, ValueError):  # It is no file, such as `<stdin>` or a notebook's cell.
        return True


def keep_previous(path: Path) -> None:
    """Make way for a new file: an existing `net.py` becomes `net.previous-1.py`."""
    if path.exists():
        names = (f"{path.stem}.previous-{number}{path.suffix}" for number in count(1))
        path.rename(next(free for free in map(path.with_name, names) if not free.exists()))


def _shared_mode(source: Path, group: int) -> int:
    """A file is also private if a folder above it is, such as a home folder."""
    needs = [(source.stat(), stat.S_IROTH, stat.S_IRGRP)]
    needs += [(folder.stat(), stat.S_IXOTH, stat.S_IXGRP) for folder in source.parents]
    if all(status.st_mode & others_bit for status, others_bit, _ in needs):
        return 0o666
    can_group_read = all(
        status.st_mode & (group_bit if status.st_gid == group else others_bit)
        for status, others_bit, group_bit in needs
    )
    return 0o660 if can_group_read else 0o600


def _group_of_new_files(folder: Path) -> int:
    status = folder.stat()
    if status.st_mode & stat.S_ISGID or not hasattr(os, "getegid"):
        return status.st_gid
    return os.getegid()
