"""Telling a dump by its folders, and listing its steps."""

from __future__ import annotations

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Literal, NamedTuple

from mindinsight.formats.dumps import ptdbg

Format = Literal["MindInsight", "MindSpore", "msprobe"]

MARKER = "mindinsight_dump.json"
OWN_STEP = re.compile(r"step(\d{1,15})\.rank(\d{1,9})\.calls")
_MSPROBE = re.compile(r"/step(?P<step>\d{1,15})/(?:rank(?P<rank>\d{1,9})?|proc\d+)$")
_MINDSPORE = (
    re.compile(r"/rank_(?P<rank>\d{1,9})/[^/]+/\d{1,9}/(?P<step>\d{1,15})$"),
    re.compile(r"/device_(?P<rank>\d{1,9})/iteration_(?P<step>\d{1,15})$"),
)
_MOST_SNIFFED = 2


class Root(NamedTuple):
    path: str
    format: Format


class Place(NamedTuple):
    """One rank's files of one step. `state` changes when they do."""

    format: Format
    step: int
    rank: int
    paths: tuple[Path, ...]
    state: tuple[int, ...]

    @property
    def folder(self) -> Path:
        return self.paths[0] if self.format == "MindSpore" else self.paths[0].parent


def root_of(folder: str, names: Collection[str]) -> Root | None:
    """The dump that a folder belongs to. `names` need only have its JSON and `.pkl` files."""
    if MARKER in names:
        return Root(folder, "MindInsight")
    pickles = (Path(folder, name) for name in names if name.endswith(".pkl"))
    if "dump.json" in names or any(map(ptdbg.is_dump, islice(pickles, _MOST_SNIFFED))):
        found = _MSPROBE.search(folder)
        return Root(folder[: found.start()] if found else folder, "msprobe")
    if folder[-1:].isdigit() and (found := _searched(folder)):
        return Root(folder[: found.start()], "MindSpore")
    return None


def _searched(folder: str) -> re.Match[str] | None:
    return next(filter(None, (pattern.search(folder) for pattern in _MINDSPORE)), None)


def places_of(root: Root) -> dict[tuple[int, int], Place]:
    """By step and rank, in order."""
    paths = defaultdict(list)
    for step, rank, path in _listed(Path(root.path), root.format):
        with suppress(OSError):
            status = path.stat()
            paths[step, rank].append((path, status.st_mtime_ns + status.st_size))
    return {
        key: Place(root.format, *key, tuple(p for p, _ in own), tuple(state for _, state in own))
        for key, own in sorted(paths.items())
    }


def _listed(root: Path, format_: Format) -> Iterator[tuple[int, int, Path]]:
    if format_ == "MindInsight":
        with suppress(OSError):
            for found in filter(None, map(OWN_STEP.fullmatch, os.listdir(root))):
                yield int(found[1]), int(found[2]), root / found[0]
    elif format_ == "msprobe":
        taken: set[tuple[int, int]] = set()
        older = filter(ptdbg.is_dump, _in_steps(root, "*.pkl"))
        for path in _in_steps(root, "dump.json") or older:
            named = _MSPROBE.search(str(path.parent))
            step, rank = (int(named["step"]), int(named["rank"] or 0)) if named else (0, 0)
            while (step, rank) in taken:  # Processes that do not know their ranks.
                rank += 1
            taken.add((step, rank))
            yield step, rank, path
    else:
        for path in sorted([*root.glob("rank_*/*/*/*"), *root.glob("device_*/iteration_*")]):
            if (named := _searched(str(path))) and path.is_dir():
                yield int(named["step"]), int(named["rank"]), path


def _in_steps(root: Path, pattern: str) -> list[Path]:
    return sorted([*root.glob(pattern), *root.glob(f"step*/*/{pattern}")])
