"""Which run a profile, a dump or another folder's run belongs to."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Container, Iterable, Sequence

from mindinsight.store.run import Run


def _folder_of(name: str) -> str:
    """A profile's or a job's name, without the number that tells it from others in its folder."""
    return re.sub(r"[#@]\d+$", "", name)


def owner_of(name: str, runs: Container[str]) -> str | None:
    """The nearest run at or above something's folder."""
    folder = _folder_of(name)
    while folder and folder not in runs and folder != (parent := posixpath.dirname(folder)):
        folder = parent
    return next((one for one in (name, folder, ".") if one in runs), None)


def subject_of(name: str, runs: Container[str]) -> str:
    """Its run, or else it stands for itself."""
    return owner_of(name, runs) or _folder_of(name)


def by_folder(runs: Iterable[Run]) -> dict[str, list[Run]]:
    """The runs of each folder, by the folder's name."""
    folders: dict[str, list[Run]] = {}
    for run in runs:
        folders.setdefault(run.folder_name, []).append(run)
    return folders


def contemporary(run: Run, candidates: Sequence[Run]) -> Run:
    """Of another folder's runs, the last that had begun when a run wrote its first value."""
    start = run.snapshot.start_time or run.created
    ordered = sorted(candidates, key=lambda other: (other.created, other.snapshot.start_time or 0))
    return next((other for other in reversed(ordered) if other.created <= start), ordered[0])
