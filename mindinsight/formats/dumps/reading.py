"""One step of one rank, from any format."""

from __future__ import annotations

from collections import Counter
from dataclasses import astuple

from mindinsight.core.errors import FormatError, reason
from mindinsight.formats.dumps import mindspore, msprobe, own
from mindinsight.formats.dumps.arrays import Layout, layout_of
from mindinsight.formats.dumps.figures import figures_of
from mindinsight.formats.dumps.places import Place
from mindinsight.formats.problems import Problems
from mindinsight.formats.quoted_lines import masked_quotes
from mindinsight.model.dump import Call, Figures, Frame, Stored, Value


def read_frame(place: Place) -> Frame:
    """Other tools' tensors are read once, for their figures. What is unreadable is a problem."""
    problems, calls = Problems(place.paths[0]), list[Call]()
    with problems.reading(place.paths[0]):
        if place.format == "MindInsight":
            calls = own.read_calls(place)
        else:
            calls = (msprobe if place.format == "msprobe" else mindspore).read_calls(
                place, problems
            )
            _measure(place, calls, problems)
    uses = Counter[str]()
    for call in calls:
        call.lines = masked_quotes(call.lines)
        uses[call.name] += 1
        call.name += f" ({uses[call.name]})" * (uses[call.name] > 1)
    return Frame(place.step, place.rank, calls, list(map(astuple, problems.diagnostics)))


def _measure(place: Place, calls: list[Call], problems: Problems) -> None:
    known: dict[Stored, tuple[Layout, Figures] | None] = {}

    def measured(value: Value, file: str) -> tuple[Layout, Figures] | None:
        try:
            layout = layout_of(place.folder, value)
            return layout, figures_of(layout.pieces(), has_checksum=False)
        except (OSError, FormatError) as error:
            problems.count("tensor", f"not read: {reason(error)}", first=file[:200])
            return None

    for value in (value for call in calls for _, value in call.values()):
        if (stored := value.stored) is None:
            continue
        if stored not in known:
            known[stored] = measured(value, stored.file)
        if (found := known[stored]) is None:
            value.stored = None
            continue
        layout, value.figures = found
        value.shape, value.note = layout.shape, layout.note
        value.dtype = layout.dtype.name if layout.note or not value.dtype else value.dtype
        if layout.note:
            problems.note(layout.note)
