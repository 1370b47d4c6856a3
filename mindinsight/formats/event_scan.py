"""Scanning an event file into batches of rows, from any record on, past any damage."""

from __future__ import annotations

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from importlib import import_module
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mindinsight.core.errors import FormatError
from mindinsight.core.text import decoded
from mindinsight.formats import mindspore_events, mindspore_lineage, tensorboard_events
from mindinsight.formats.entries import Entry, Event
from mindinsight.formats.event_names import Dialect
from mindinsight.formats.records import FRAME_SIZE, Fault, RecordFile
from mindinsight.model.series import Integers, Kind, SeriesKey
from mindinsight.model.values import statistics_of

if TYPE_CHECKING:
    from mindinsight.formats._scan import Scanner

BATCH_BYTES = 16 << 20
"""A batch ends once it covers this much of the file, which bounds memory."""

Rows = NDArray[Any]
# `offset` is that of the row's record, counted from the start of its batch.
ROW = np.dtype([("step", "<i8"), ("wall_time", "<f8"), ("value", "<f8"), ("offset", "<u8")])
FAST_ROW = np.dtype([("step", "<i8"), ("wall_time", "<f8"), ("value", "<f4"), ("offset", "<u4")])


class Problem(NamedTuple):
    """Something that was skipped, or that the reader should know."""

    offset: int
    message: str


class Restart(NamedTuple):
    """A marker: what came before `offset` is replaced from `step` on, whatever its tag."""

    offset: int
    step: int


@dataclass
class Batch:
    """What the bytes from `start` to `end` hold.

    `rows` has `counts[0]` rows of `keys[0]`, then those of `keys[1]`, each in file order.
    """

    start: int
    end: int
    keys: list[SeriesKey] = field(default_factory=list)
    counts: Integers = field(default_factory=lambda: np.empty(0, np.int64))
    rows: Rows = field(default_factory=lambda: np.empty(0, FAST_ROW))
    restarts: list[Restart] = field(default_factory=list)
    problems: list[Problem] = field(default_factory=list)
    mindspore_version: str | None = None
    closed_at: int | None = None
    """The end of the last record with which a writer said that it had finished."""
    plugins: dict[str, str] = field(default_factory=dict)
    """What must be known to scan on from `end`: see `tensorboard_events.read_event`."""

    def add_rows(self, keys: list[SeriesKey], counts: Integers, rows: Rows) -> None:
        """Merge in more grouped rows."""
        if not keys:
            return
        if self.keys:
            dtype = rows.dtype if rows.dtype == self.rows.dtype else ROW
            with np.errstate(invalid="ignore"):
                rows = np.concatenate(
                    [part.astype(dtype, copy=False) for part in (self.rows, rows)]
                )
            keys, counts = self.keys + keys, np.concatenate([self.counts, counts])
        if len(set(keys)) < len(keys):
            numbers: dict[SeriesKey, int] = {}
            series = np.repeat([numbers.setdefault(key, len(numbers)) for key in keys], counts)
            keys, counts = list(numbers), np.bincount(series)
            rows = rows[np.lexsort((rows["offset"], series))]
        self.keys, self.counts, self.rows = keys, counts, rows


def read_event(dialect: Dialect, payload: bytes, plugins: dict[str, str]) -> Event:
    """Decode one record of any dialect."""
    if dialect is Dialect.TENSORBOARD:
        return tensorboard_events.read_event(payload, plugins)
    reader = mindspore_events if dialect is Dialect.MINDSPORE else mindspore_lineage
    event: Event = reader.read_event(payload)
    return event


def compiled_scanner(dialect: Dialect) -> Scanner | None:
    """The fast path for a dialect, if it has one and the package was built with a compiler."""
    if dialect is Dialect.LINEAGE:
        return None
    try:
        module = import_module("mindinsight.formats._scan")
    except ImportError:
        return None
    scanner: Scanner = module.Scanner(dialect is Dialect.TENSORBOARD)
    return scanner


class EventScan:
    """One pass over a file, from `offset` to its last whole record.

    Afterwards `offset` is where the next pass begins. Damage with no valid record behind it is
    not passed, since a writer may yet fill it in: it is left in `open_problem`.
    """

    def __init__(
        self,
        file: RecordFile,
        dialect: Dialect,
        offset: int,
        plugins: dict[str, str],
        scanner: Scanner | None,
    ) -> None:
        self.offset = offset
        self.open_problem: Problem | None = None
        self._file = file
        self._dialect = dialect
        self._plugins = dict(plugins)
        self._scanner = scanner
        self._scalar_keys: dict[bytes, SeriesKey] = {}
        self._rows: dict[SeriesKey, list[tuple[int, float, float, int]]] = {}

    def batches(self) -> Iterator[Batch]:
        """Scan. No batch is empty of bytes."""
        goes_on = True
        while goes_on:
            batch = Batch(self.offset, self.offset)
            while goes_on and self.offset - batch.start < BATCH_BYTES:
                goes_on = self.offset < self._file.size and self._advance(batch)
            if self.offset > batch.start:
                yield self._finished(batch)

    def _advance(self, batch: Batch) -> bool:
        """Pass at least one record or damaged range, if there is one."""
        if self._scanner is not None:
            window, position = self._file.record_window(self.offset)
            base = self.offset - position - batch.start
            if taken := self._scanner.scan(window, position, base) - position:
                self.offset += taken
                return True
        payload = self._file.payload(self.offset)
        if isinstance(payload, Fault):
            return self._skip(payload, batch)
        self._add_record(payload, batch)
        self.offset += FRAME_SIZE + len(payload)
        return True

    def _skip(self, fault: Fault, batch: Batch) -> bool:
        following, message = self._file.damage(self.offset, fault)
        if following is None:
            self.open_problem = Problem(self.offset, message) if message else None
            return False
        batch.problems.append(Problem(self.offset, message))
        self.offset = following
        return True

    def _add_record(self, payload: bytes, batch: Batch) -> None:
        try:
            event = read_event(self._dialect, payload, self._plugins)
        except FormatError as error:
            batch.problems.append(Problem(self.offset, f"Skipped a record: {error}."))
            return
        for entry in event.entries:
            try:
                value = _row_value(entry)
            except FormatError as error:
                message = f"Skipped the {entry.kind.value} {entry.tag!r} at step {event.step}"
                batch.problems.append(Problem(self.offset, f"{message}: {error}."))
                continue
            row = (event.step, event.wall_time, value, self.offset - batch.start)
            self._rows.setdefault(SeriesKey(entry.kind, entry.tag), []).append(row)
        if event.is_restart:
            batch.restarts.append(Restart(self.offset, event.step))
        if event.is_closing:
            batch.closed_at = self.offset + FRAME_SIZE + len(payload)
        batch.problems += [Problem(self.offset, warning) for warning in event.warnings]
        batch.mindspore_version = batch.mindspore_version or event.mindspore_version

    def _finished(self, batch: Batch) -> Batch:
        batch.end, batch.plugins = self.offset, dict(self._plugins)
        if self._scanner is not None:
            tags, counts, data = self._scanner.take()
            keys = [self._scalar_keys.get(tag) or self._new_scalar_key(tag) for tag in tags]
            batch.add_rows(keys, np.array(counts, np.int64), np.frombuffer(data, FAST_ROW))
        groups, self._rows = self._rows, {}
        rows = _narrowed(np.array([row for group in groups.values() for row in group], ROW))
        batch.add_rows(list(groups), np.array(list(map(len, groups.values())), np.int64), rows)
        return batch

    def _new_scalar_key(self, tag: bytes) -> SeriesKey:
        key = self._scalar_keys[tag] = SeriesKey(Kind.SCALAR, decoded(tag))
        return key


def _row_value(entry: Entry) -> float:
    """The `value` of an entry's row (see `Points`). Decoding now also finds what is unreadable."""
    content: Any = entry.decode()
    if entry.kind is Kind.SCALAR:
        return float(content)
    if entry.kind is Kind.HISTOGRAM:
        return float(content.statistics.peak)
    if entry.kind is Kind.TENSOR:
        return statistics_of(content.values).peak
    return float(len(content)) if entry.kind is Kind.IMAGE else math.nan


def _narrowed(rows: Rows) -> Rows:
    """The rows in the smaller layout, if that loses nothing."""
    with np.errstate(invalid="ignore", over="ignore"):
        narrow = rows.astype(FAST_ROW)
    same = np.array_equal(narrow["value"], rows["value"], equal_nan=True)
    return narrow if same and np.array_equal(narrow["offset"], rows["offset"]) else rows
