"""One side of a comparison: a run, a text log, a file of settings or packages, or a checkpoint."""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from mindinsight.accuracy.diff.recordings import Recorded
from mindinsight.accuracy.diff.results import SECTIONS, Gap
from mindinsight.accuracy.diff.seeds import may_be_seed
from mindinsight.accuracy.diff.settings import leaves
from mindinsight.core import symlinks
from mindinsight.core.diagnostics import Diagnostic
from mindinsight.core.errors import (
    FormatError,
    InvalidValueError,
    MindInsightError,
    NotFoundError,
    reason,
)
from mindinsight.core.files import expanded, is_inside, is_remote
from mindinsight.core.text import counted, decoded, natural_order, path_text
from mindinsight.formats import configurations, text_logs
from mindinsight.formats.checkpoints import reading as checkpoints
from mindinsight.formats.checkpoints.contents import Saved
from mindinsight.formats.event_names import UNINDEXED, parse_name
from mindinsight.formats.text_files import pieces
from mindinsight.formats.text_logs import Curve
from mindinsight.lineage.facts import facts_of
from mindinsight.model.series import Kind, SeriesKey
from mindinsight.store.documents import small_file
from mindinsight.store.run import Run
from mindinsight.store.store import Store, unloaded_store

LOGS = (".log", ".out", ".txt", ".jsonl", ".log.gz")
_OFFERED = (*checkpoints.ENDINGS, *configurations.ENDINGS, *LOGS)
_MOST_FILES, _LONGEST_LIST = 1000, 1 << 19
MOST_SEEDS = 50
_PARTS = {
    "origin:packages.": "packages",
    "origin:git.": "code",
    "origin:": "environment",
    "pipeline:": "pipeline",
    "data:": "pipeline",
    "result:": None,
    "trial:": None,
    "": "settings",
}
"""By how a column of the run table begins."""
_LIST_NAME = re.compile("requirements|constraints|freeze", re.IGNORECASE)
_DISTRIBUTIONS = {
    "yaml": "pyyaml",
    "sklearn": "scikit-learn",
    "pil": "pillow",
    "cv2": "opencv-python",
    "dateutil": "python-dateutil",
}


@dataclass
class Side:
    """`tags` has the number of points of each curve. A part that it cannot have is None.

    A run knows only the packages that its training imported.
    """

    name: str
    kind: str
    tags: Mapping[str, int] = field(default_factory=dict)
    curve: Callable[[str], Curve] | None = None
    settings: Mapping[str, Any] | None = None
    code: Mapping[str, Any] | None = None
    packages: Mapping[str, Any] | None = None
    pipeline: Mapping[str, Any] | None = None
    environment: Mapping[str, Any] | None = None
    tensors: Mapping[str, Saved] | None = None
    recorded: Recorded | None = None
    diagnostics: list[Diagnostic] = field(default_factory=list)
    gaps: list[Gap] = field(default_factory=list)

    @property
    def recipe(self) -> dict[str, Any]:
        """All in which the seeds of one training agree, and the seed."""
        seed = {name: value for name, value in (self.environment or {}).items() if name == "seed"}
        return {**seed, **(self.settings or {}), **(self.code or {}), **(self.pipeline or {})}


def side_at(
    given: str | os.PathLike[str],
    keyword: str | None,
    pattern: str | None,
    workspace: str | os.PathLike[str] | None,
) -> Side:
    path = expanded(given)
    folder, is_earlier, suffix = os.fspath(given).rpartition("@")
    if is_earlier and not is_remote(given) and not path.exists() and expanded(folder).is_dir():
        (store := unloaded_store(folder, workspace)).load()
        return run_side(path_text(given), store, store.run(f".@{suffix}"))
    if is_remote(given) or not path.is_file():
        return _only_run(path_text(given), unloaded_store(given, workspace))
    if (name := parse_name(path.name)) and name.dialect not in UNINDEXED:
        return _only_run(path_text(given), unloaded_store(path.parent, workspace), path.name)
    return file_side(path_text(given), path, keyword, pattern)


def _only_run(name: str, store: Store, event_file: str | None = None) -> Side:
    """Of several trainings in the folder, the one that wrote `event_file`, or else the latest."""
    runs = sorted({run.folder_name for run in store.runs.values()}, key=natural_order)
    if not runs:
        raise NotFoundError(
            f"{name} holds no run. To compare a log or a checkpoint, give its file."
        )
    if "." not in runs and len(runs) > 1:
        listed = ", ".join(map(repr, runs[:10]))
        raise InvalidValueError(f"{name} holds the runs {listed}. Give the folder of one.")
    own = "." if "." in runs else runs[0]
    store.restrict(_relatives(store, store.run(own)))
    store.load()
    run = store.run(own)
    trainings = [other for other in store.sorted_runs() if other.path == run.path]
    for training in trainings:
        if any(file.path.name == event_file for file in training.snapshot.files):
            return run_side(name, store, training)
    side = run_side(name, store, run)
    if len(trainings) > 1:
        message = (
            f"It holds {len(trainings)} trainings, of which the latest is compared. "
            f"To compare another, give it as {name}@SUFFIX, as `mindinsight runs` lists it."
        )
        side.diagnostics.append(Diagnostic(name, None, message))
    if run.snapshot.notes:
        message = f"Several trainings wrote into {name} at the same time, and one is compared."
        side.gaps.append(Gap(["curves", "worse"], "partial", message))
    return side


def _relatives(store: Store, run: Run) -> dict[str, Run]:
    """Those that may hold its hyper-parameters."""
    return {
        name: other
        for name, other in store.runs.items()
        if run.path in (other.path, other.path.parent) or other.path == run.path.parent
    }


def run_side(name: str, store: Store, run: Run) -> Side:
    parts: dict[str, dict[str, Any]] = {name: {} for name in SECTIONS}
    for key, value in facts_of(_relatives(store, run))[run.name].items():
        prefix = next(prefix for prefix in _PARTS if key.startswith(prefix))
        if part := _PARTS[prefix]:
            own = key.removeprefix(prefix)
            package = configurations.package_name(own)
            parts[part][_DISTRIBUTIONS.get(package, package) if part == "packages" else own] = value

    def curve(tag: str) -> Curve:
        key = SeriesKey(Kind.SCALAR, tag)
        if run.stats(key).in_write_order:
            values = run.points(key).value
            return Curve(np.arange(1, len(values) + 1), values, is_stated=False)
        # Results beside the curve are left out. Otherwise, each value of a step counts.
        drawn = run.curve(key)
        points = drawn.points if len(drawn.results) or drawn.low is None else run.points(key)
        return Curve(points.step, points.value)

    tags = {tag: run.stats(SeriesKey(Kind.SCALAR, tag)).count for tag in run.tags(Kind.SCALAR)}
    known: dict[str, Any] = {part: values for part, values in parts.items() if values}
    recorded, diagnostics = Recorded(name, store, run), list(run.snapshot.diagnostics)
    side = Side(name, "run", tags, curve, **known, recorded=recorded, diagnostics=diagnostics)
    if any(file.diagnostics() for file in run.snapshot.files):
        side.gaps.append(_unreadable(["curves", "worse"], f"the event files of {name}"))
    if any(document.problem for document in run.snapshot.documents.values()):
        side.gaps.append(_unreadable(["settings"], f"the settings of {name}"))
    return side


def _unreadable(gates: list[str], what: str) -> Gap:
    return Gap(gates, "unreadable", f"A part of {what} could not be read.")


def seeds_at(golden: Side, workspace: str | os.PathLike[str] | None) -> Iterator[Side]:
    """The runs in folders beside a run's that may be its other seeds."""
    if not golden.recorded or is_remote(path := golden.recorded.run.path):
        return
    with suppress(OSError):
        names = [one.name for one in path.parent.iterdir() if may_be_seed(one.name, path.name)]
        for name in sorted(names, key=natural_order)[:MOST_SEEDS]:
            with suppress(MindInsightError, OSError):  # Such as a folder without a run.
                symlinks.check(path.parent / name, base=path.parent)
                yield _only_run(path_text(name), unloaded_store(path.parent / name, workspace))


def seeds_in(store: Store, golden: str) -> Iterator[Side]:
    """Likewise among a store's runs."""
    parent, _, own = golden.rpartition("/")
    beside = (run for run in store.sorted_runs() if run.name.rpartition("/")[0] == parent)
    runs = [run for run in beside if may_be_seed(run.name.rpartition("/")[2], own)]
    return (run_side(run.name, store, run) for run in runs[:MOST_SEEDS])


def file_side(name: str, path: Path, keyword: str | None, pattern: str | None) -> Side:
    """Any text is a log, once a keyword or a pattern says what to look for in it."""
    ending, is_sought = path.name.lower(), bool(keyword or pattern)
    with _reading(name):
        if ending.endswith(checkpoints.ENDINGS):
            found = checkpoints.read_checkpoint(path)
            return Side(
                name,
                "checkpoint",
                settings=dict(leaves(found.settings)) or None,
                tensors=found.tensors,
                diagnostics=found.problems.diagnostics,
                gaps=[_unreadable(["tensors"], name)] if found.problems.diagnostics else [],
            )
        if ending.endswith(configurations.ENDINGS) and not is_sought:
            settings = configurations.read_settings(small_file(path), ending.endswith(".json"))
            return Side(name, "configuration", settings=dict(leaves(settings)))
        return (None if is_sought else _packages(name, path)) or _log(name, path, keyword, pattern)


@contextmanager
def _reading(name: str) -> Iterator[None]:
    try:
        yield
    except (OSError, FormatError, RecursionError, msgspec.DecodeError) as error:
        raise FormatError(f"{name} cannot be read: {reason(error).rstrip('.')}.") from None


def _packages(name: str, path: Path) -> Side | None:
    if path.stat().st_size > _LONGEST_LIST:
        return None
    versions, others = configurations.read_packages(decoded(next(pieces(path), b"")))
    pinned = sum(version != "any" for version in versions.values())
    if pinned <= len(others) and not (versions and _LIST_NAME.search(path.name)):
        return None
    side = Side(name, "list of packages", packages=versions)
    if others:
        message = f"Skipped {counted(len(others), 'line')} without a package, such as"
        side.diagnostics.append(Diagnostic(name, None, f"{message} line {others[0]}."))
        side.gaps.append(_unreadable(["packages"], name))
    return side


def _log(name: str, path: Path, keyword: str | None, pattern: str | None) -> Side:
    if pattern:
        curves = {keyword or pattern: text_logs.by_pattern(path, pattern)}
    elif keyword:
        curves = text_logs.by_keyword(path, keyword)
    else:
        curves = text_logs.by_keyword(path, "loss") or text_logs.by_keyword(path, "损失")
    tags = {tag: len(curve.step) for tag, curve in curves.items() if len(curve.step)}
    if not tags and pattern:
        raise NotFoundError(f"{pattern!r} matches no line of {name}.")
    if not tags:
        raise NotFoundError(
            f"{name} has no line with {keyword or 'loss'!r} and a number. Give the word that "
            "comes before the number as the tag, or a pattern."
        )
    return Side(name, "log", tags, curves.__getitem__)


def files_of(run: Run) -> dict[str, Path]:
    """What can be compared in a run's folder, and in those directly in it. No link leads out."""
    if is_remote(run.path):
        return {}
    paths = (path for pattern in ("*", "*/*") for path in run.path.glob(pattern))
    found = {
        path_text(path.relative_to(run.path)): path
        for path in paths
        if path.name.lower().endswith(_OFFERED)
        and os.path.isfile(path)
        and is_inside(path, run.path)
    }
    return {name: found[name] for name in sorted(found, key=natural_order)[:_MOST_FILES]}
