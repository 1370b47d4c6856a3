"""The doctor, from Python."""

from __future__ import annotations

import os
import warnings
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Union

from mindinsight.api.comparing import Names, names_of
from mindinsight.core.errors import WriteError, reason
from mindinsight.core.files import absolute
from mindinsight.core.text import path_text
from mindinsight.doctor.choices import Choices, saved_choices
from mindinsight.doctor.doctor import Doctor
from mindinsight.doctor.report import Contents, document, groups_of, report
from mindinsight.doctor.results import Claim, Diagnosis
from mindinsight.doctor.watching import Watch
from mindinsight.lineage.table import RunTable
from mindinsight.store.store import unloaded_store

Folder = Union[str, os.PathLike[str]]


def _doctor(
    folder: Folder,
    *,
    off: Names = (),
    limits: Mapping[str, float] | None = None,
    tags: Mapping[str, str] | None = None,
    golden: str | None = None,
    workspace: Folder | None = None,
) -> tuple[Doctor, Choices]:
    (store := unloaded_store(folder, workspace)).load()
    doctor = Doctor(store)
    return doctor, saved_choices(store).changed(
        doctor.catalogue, names_of(off), (), limits, tags, golden
    )


def diagnose(
    folder: Folder,
    runs: Names = (),
    *,
    off: Names = (),
    limits: Mapping[str, float] | None = None,
    tags: Mapping[str, str] | None = None,
    golden: str | None = None,
    workspace: Folder | None = None,
) -> Diagnosis:
    """What is wrong with the runs, profiles and dumps in or below a folder, each cause first.

    >>> diagnose("runs").findings[0].rule
    'learning-rate-rise'

    Its `coverage` says what was not examined, and its `outcome` is the command's verdict.
    The settings that are saved for the folder hold, and these arguments are added to them.

    Args:
        folder: The base folder.
        runs: Only these. By default all that are not archived.
        off: Rules that are not applied.
        limits: Such as `{"loss-spike.excess": 10}`.
        tags: The scalars of some roles, such as `{"loss": "objective"}`.
        golden: The dump, or the run with one, with which all other dumps are compared.
        workspace: The folder for the cache and the saved settings.
    """
    doctor, choices = _doctor(
        folder, off=off, limits=limits, tags=tags, golden=golden, workspace=workspace
    )
    found = doctor.diagnose(choices, names_of(runs) or None)
    return replace(found, diagnostics=doctor.store.all_diagnostics() + found.diagnostics)


def dismiss(
    folder: Folder, finding: Claim, *, undo: bool = False, workspace: Folder | None = None
) -> None:
    """Hide one of `diagnose(folder).findings` from now on, unless it becomes graver."""
    doctor, _ = _doctor(folder, workspace=workspace)
    doctor.dismiss(finding, not undo)


def watch(
    folder: Folder, runs: Names = (), *, interval: float = 3, workspace: Folder | None = None
) -> Iterator[Claim]:
    """Follow a folder for good, with its saved settings. Yields each finding once."""
    doctor, choices = _doctor(folder, workspace=workspace)
    for _, findings, diagnostics in Watch(doctor, choices, names_of(runs)).rounds(interval):
        for diagnostic in diagnostics:
            warnings.warn(str(diagnostic), stacklevel=2)
        yield from findings


def write_report(
    folder: Folder,
    path: Folder,
    runs: Names = (),
    charts: Sequence[str | Sequence[str]] = (),
    *,
    title: str = "",
    smoothing: float = 0,
    by: Names = (),
    pattern: str | None = None,
    workspace: Folder | None = None,
) -> None:
    """Write one HTML file that needs no server. Each of `charts` is a tag, or several.

    With `by` or `pattern`, as in `Table.groups`, the charts show a band for each group of runs.
    """
    doctor, choices = _doctor(folder, workspace=workspace)
    wanted = [names_of(chart) for chart in ([charts] if isinstance(charts, str) else charts)]
    names = names_of(runs) or None
    groups = groups_of(RunTable(doctor.store), names, names_of(by), pattern)
    made = report(doctor, choices, Contents(names, wanted, title, smoothing, groups=groups))
    try:
        absolute(path).write_text(document(made), "utf-8")
    except OSError as error:
        raise WriteError(f"{path_text(path)} cannot be written: {reason(error)}.") from None
