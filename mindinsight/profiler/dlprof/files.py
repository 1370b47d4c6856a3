"""Writing the reports under DLProf's file names."""

from __future__ import annotations

import os
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import msgspec

from mindinsight.core.errors import InvalidValueError, WriteError, reason
from mindinsight.core.files import check_free, expanded
from mindinsight.core.text import csv_lines, path_text
from mindinsight.profiler.dlprof.reports import Report, Reports
from mindinsight.profiler.profile import Imported

REPORTS = {
    "summary": ("summary", "Summary Report"),
    "detail": ("detailed", "Detailed Report"),
    "kernel": ("kernel", "Kernel Report"),
    "iteration": ("iteration", "Iteration Report"),
    "tensor": ("tensor_core", "Tensor Core Report"),
    "op_type": ("op_type", "Op Type Report"),
    "group_node": ("group_op", "Group Op Report"),
    "expert_systems": ("expert_systems", "Expert Systems Report"),
}
"""Each one's part of a file's name, and its title."""
FORMATS = ("csv", "json")


def _chosen(given: str | Iterable[str], known: Sequence[str], noun: str) -> list[str]:
    names = [name.strip() for name in (given.split(",") if isinstance(given, str) else given)]
    for name in names:
        if name not in (*known, "all"):
            raise InvalidValueError(f"{name!r} is no {noun}. Choose from: all, {', '.join(known)}.")
    return [name for name in known if name in names or "all" in names]


def chosen(
    reports: str | Iterable[str], formats: str | Iterable[str]
) -> tuple[list[str], list[str]]:
    """Each is a list, or a text with commas."""
    return _chosen(reports, list(REPORTS), "report"), _chosen(formats, FORMATS, "format")


def write_reports(
    profiles: Sequence[Imported],
    reports: str | Iterable[str],
    formats: str | Iterable[str],
    output_path: str | os.PathLike[str],
    profile_name: str,
    key_node: str | None,
    iter_start: int,
    iter_stop: int | None,
    force: bool,
) -> list[Path]:
    """Nothing is written if any file is in the way."""
    if os.sep in profile_name or not profile_name:
        raise InvalidValueError(f"{profile_name!r} cannot begin the name of a file.")
    folder, (names, forms) = expanded(output_path), chosen(reports, formats)
    files = {
        name: [folder / f"{profile_name}_{REPORTS[name][0]}.{form}" for form in forms]
        for name in names
    }
    paths = [path for own in files.values() for path in own]
    for path in paths:
        check_free(path, force)
    source = Reports(profiles, key_node, iter_start, iter_stop)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for name, own in files.items():
            content = getattr(source, name)()
            report: Report = content if isinstance(content, dict) else {REPORTS[name][1]: content}
            for path in own:
                with open(path, "wb") as file:
                    file.writelines(
                        _csv(report) if path.suffix == ".csv" else [msgspec.json.encode(report)]
                    )
    except OSError as error:
        raise WriteError(f"{path_text(folder)} cannot be written: {reason(error)}.") from None
    return paths


def _csv(report: Report) -> Iterator[bytes]:
    for number, (title, rows) in enumerate(report.items()):
        yield b"\n" * bool(number) + f"{title}\n".encode()
        yield from (line.encode() for line in csv_lines(rows))
