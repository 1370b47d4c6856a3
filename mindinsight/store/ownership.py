"""Which run a profile or a dump belongs to."""

from __future__ import annotations

import posixpath
import re
from collections.abc import Container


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
