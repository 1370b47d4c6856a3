"""The results of a replay or a perturbation: a line of JSON about it, then one for each call."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import BinaryIO

import msgspec

from mindinsight.core.errors import FormatError
from mindinsight.core.files import write_whole
from mindinsight.core.text import path_text
from mindinsight.formats.problems import Problems
from mindinsight.formats.text_tables import each_line
from mindinsight.formats.versions import versioned
from mindinsight.model.replay import ReportFacts, TriedCall, worst

REPORT_VERSION = 1
SUFFIX = ".operators.jsonl"


def write_report(path: Path, facts: ReportFacts, calls: Iterable[TriedCall]) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_whole(path, msgspec.json.Encoder().encode_lines([facts, *calls]))


@contextmanager
def adding(
    path: Path, facts: ReportFacts, calls: list[TriedCall]
) -> Iterator[Callable[[TriedCall], None]]:
    """Each call is in the file at once, so a process that is killed loses none that were done.

    The old file stays until the first has a verdict, so a device that is missing costs nothing.
    """
    file: BinaryIO | None = None

    def add(call: TriedCall) -> None:
        nonlocal file
        if file:
            file.write(msgspec.json.encode(call) + b"\n")
            return
        calls.append(call)
        if call.status:
            write_report(path, facts, calls)
            file = stack.enter_context(open(path, "ab", buffering=0))  # noqa: SIM115

    with ExitStack() as stack:
        yield add


def read_report(path: Path, problems: Problems) -> tuple[ReportFacts, list[TriedCall]]:
    """A line that is cut short or damaged costs only its call."""
    lines: list[str] = []
    each_line(path, problems, lines.append)
    try:
        facts = versioned(lines[0], ReportFacts, REPORT_VERSION)
    except FormatError as error:
        raise FormatError(f"{path_text(path)} cannot be read: {error}.") from None
    except (IndexError, RecursionError, msgspec.DecodeError):
        cause = f"{path_text(path)} holds no results of mindinsight replay or perturb."
        raise FormatError(str(next(iter(problems.diagnostics), cause))) from None
    calls, decoder = [], msgspec.json.Decoder(TriedCall)
    for line in lines[1:]:
        try:
            calls.append(_consistent(decoder.decode(line)))
        except (FormatError, RecursionError, msgspec.DecodeError):
            problems.count("line", "skipped for being cut short or damaged")
    return facts, calls


def _consistent(call: TriedCall) -> TriedCall:
    statuses = [one.status for one in call.shifts] or [one.status for one in call.checks]
    if call.status not in (None, worst(statuses)):
        raise FormatError("a verdict has no evidence")
    return call
