"""The tables that every reader of a profile fills."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

import msgspec
import numpy as np

from mindinsight.core.numbering import Numbering
from mindinsight.formats.problems import Problems
from mindinsight.formats.profiles.spill import Spill
from mindinsight.formats.times import FARTHEST
from mindinsight.model.communication import Communication
from mindinsight.model.trace import (
    NONE,
    Device,
    Flow,
    Label,
    Pipeline,
    Platform,
    Pool,
    ReportedStep,
    Total,
    Track,
    Work,
)

_DETAILS_PER_TEXT = 2000


class Style(NamedTuple):
    """Where a slice is, and what."""

    track: Track
    label: Label


class Recording:
    """Times are on the profiler's own clock, and rows are in any order.

    A slice's `link` ties device work to the host's call that has the same. Its `event` is the
    number of its own record among the texts given to `keep`. A style that is None drops its rows.
    """

    def __init__(
        self,
        source: Path,
        scratch: Path,
        keep: Callable[[int, bytes], None],
        report: Callable[[float], None],
    ) -> None:
        self.problems = Problems(source)
        self.report = report
        """Takes the share of the reading that is done."""
        self.scratch = scratch
        self.format = ""
        self.rank: int | None = None
        self.platform = Platform.CPU
        self.devices: dict[int, Device] = {}
        self.styles: list[Style | None] = []
        self.labels = Numbering[Label]()
        self.series = Numbering[tuple[str, str]]()
        """The counters, each by its group and name."""
        self.metric_names = Numbering[str]()
        self.pools = Numbering[Pool]()
        self.totals: list[Total] = []
        self.reported: dict[int, ReportedStep] = {}
        self.pipeline = Pipeline()
        self.communication = Communication()
        self.clock_base = 0
        """What a trace has taken off all its times."""
        self.step_flops: float | None = None

        def table(name: str, **dtypes: str) -> Spill:
            return Spill(scratch / name, **dtypes)

        self.slices = table("slices", start="i8", end="i8", style="i4", link="i8", event="i4")
        self.flows = table("flows", id="i8", time="i8", style="i4", flow="i1", phase="i1")
        """The points of arrows. `phase` is 0 at the start, 1 on the way and 2 at the end."""
        self.counters = table("counters", series="i4", time="i8", value="f8")
        self.metrics = table("metrics", time="i8", label="i4", metric="i4", value="f8")
        self.levels = table("levels", pool="i4", time="i8", allocated="i8", reserved="i8")
        self.blocks = table("blocks", pool="i4", start="i8", end="i8", size="i8", label="i4")
        """`start` is -FARTHEST and `end` FARTHEST where they lie outside the recording."""
        self.changes = table("changes", pool="i4", time="i8", size="i8", address="i8", style="i4")
        """Allocations and, with a negative size, releases that are still to be paired."""
        self._style_numbers: dict[Style, int] = {}
        self._keep, self._details, self._events = keep, list[Mapping[str, Any]](), 0
        self._arrows = 0

    @property
    def is_empty(self) -> bool:
        tables = (self.slices, self.levels, self.blocks, self.counters)
        others = (self.totals, self.reported, self.pipeline.operators, self.pipeline.curves)
        return not any(map(len, tables)) and not any(others)

    def style(self, track: Track, label: Label) -> int:
        style = Style(track, label)
        if style not in self._style_numbers:
            self._style_numbers[style] = self.reserve_style()
            self.styles[-1] = style
        return self._style_numbers[style]

    def reserve_style(self) -> int:
        """A number for a style that is known only later."""
        self.styles.append(None)
        return len(self.styles) - 1

    def add(
        self,
        track: Track,
        label: Label,
        start: int | None,
        end: int | None,
        link: int | None = None,
        details: Mapping[str, Any] | None = None,
    ) -> None:
        if start is None or end is None or not -FARTHEST < start <= end < FARTHEST:
            self.problems.count("event", "skipped for a missing or impossible time")
            return
        event = NONE
        if details:
            event = self._events + len(self._details)
            self._details.append({"args": details})
            if len(self._details) >= _DETAILS_PER_TEXT:
                self.flush_details()
        self.slices.add(start, end, self.style(track, label), NONE if link is None else link, event)

    def add_arrow(self, flow: Flow, source: tuple[Track, int], target: tuple[Track, int]) -> None:
        """Between the slices that two tracks have at two times."""
        self._arrows += 1
        for phase, (track, time) in ((0, source), (2, target)):
            style = self.style(track, Label("", Work.OTHER))
            self.flows.add(-self._arrows, time, style, flow, phase)

    def add_metrics(self, label: Label, time: int, values: Mapping[str, float]) -> None:
        """The hardware counters of one call."""
        number = self.labels[Label(label.name, label.work)]
        for name, value in values.items():
            self.metrics.add(time, number, self.metric_names[name], value)

    def keep_events(self, text: bytes, count: int) -> int:
        """Store a JSON list of events, to show them later. Returns the number of the first."""
        self.flush_details()
        first, self._events = self._events, self._events + count
        self._keep(first, text)
        return first

    def flush_details(self) -> None:
        details, self._details = self._details, []
        if details:
            self.keep_events(msgspec.json.encode(details), len(details))

    def has(self, *sorts: Work) -> bool:
        return any(style and style.label.work in sorts for style in self.styles)

    def relabel(
        self,
        name_of: Callable[[Label], str | None],
        changes: Mapping[str, Sequence[Mapping[str, Any]]],
    ) -> None:
        """Add what another file knows of each call: the nth of a name gets its nth change.

        A name whose calls the two files count differently is left as it is.
        """
        names = [style and name_of(style.label) for style in self.styles]
        styles = self.slices["style"]
        rows = np.flatnonzero(np.array([name in changes for name in names], bool)[styles])
        calls: dict[str, list[int]] = defaultdict(list)
        for row in rows[np.argsort(self.slices["start"][rows], kind="stable")].tolist():
            calls[str(names[styles[row]])].append(row)
        for name, own in calls.items():
            for row, change in _paired(own, changes[name]):
                if style := self.styles[styles[row]]:
                    label = msgspec.structs.replace(style.label, **change)
                    styles[row] = self.style(style.track, label)
        self.slices["style"] = styles


def _paired(rows: list[int], changes: Sequence[Any]) -> Iterable[tuple[int, Any]]:
    return zip(rows, changes) if len(rows) == len(changes) else ()
