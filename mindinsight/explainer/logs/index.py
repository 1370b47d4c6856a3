"""Where each sample's records are in a log, and its predictions as columns."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import contextmanager
from copy import copy
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from mindinsight.core.diagnostics import Diagnostic
from mindinsight.core.errors import FormatError, reason
from mindinsight.core.files import unbuffered
from mindinsight.core.text import counted, decoded, path_text
from mindinsight.formats import explanation_log as log
from mindinsight.formats.records import FRAME_SIZE, Fault, RecordFile
from mindinsight.model.explanation import MethodScore, Prediction, Sample
from mindinsight.model.series import Array

_ROW = np.dtype(
    [
        ("sample", "i8"),
        ("label", "i8"),
        ("is_true", "?"),
        ("is_predicted", "?"),
        ("probability", "f8"),
        ("deviation", "f8"),
    ]
)
_MOST_PROBLEMS, _MOST_LABELS, _SMALL_READ = 100, 1 << 20, 4096


@dataclass
class LogIndex:
    """One state of a log. It never changes once `extended` has returned it."""

    path: Path
    end: int = 0
    last: tuple[int, bytes] | None = None
    """The offset and payload of the last record, by which a rewritten file is known."""
    header: log.Header = field(default_factory=lambda: log.Header([], [], [], 0))
    offsets: dict[int, tuple[int, ...]] = field(default_factory=dict)
    predictions: dict[int, list[tuple[Any, ...]]] = field(default_factory=dict)
    counterfactuals: set[int] = field(default_factory=set)
    methods: dict[bytes, None] = field(default_factory=dict)
    scores: dict[tuple[str, str], MethodScore] = field(default_factory=dict)
    is_finished: bool = False
    problems: list[Diagnostic] = field(default_factory=list)
    more_problems: int = 0
    open_problem: Diagnostic | None = None

    @cached_property
    def rows(self) -> Array:
        """One for each sample and each label that is true, predicted or guessed."""
        return np.array([row for rows in self.predictions.values() for row in rows], _ROW)

    @cached_property
    def ids(self) -> Array:
        return np.sort(np.fromiter(self.offsets, np.int64))

    @cached_property
    def labels(self) -> list[str]:
        """Where the header is lost, labels go by their numbers."""
        named, count = self.header.labels, int(self.rows["label"].max(initial=-1)) + 1
        return named + [f"#{number}" for number in range(len(named), count)]

    @property
    def method_names(self) -> list[str]:
        return list(dict.fromkeys([*self.header.methods, *map(decoded, self.methods)]))

    @property
    def diagnostics(self) -> list[Diagnostic]:
        rest = f"{counted(self.more_problems, 'more place')} could not be read."
        more = [Diagnostic(path_text(self.path), None, rest)] * bool(self.more_problems)
        return [*self.problems, *more, *filter(None, [self.open_problem])]

    def extended(self) -> LogIndex:
        """With what has been written since."""
        with self._opened() as file:
            is_same = self.last is None or file.payload(self.last[0]) == self.last[1]
            index = self._copy() if is_same else LogIndex(self.path)
            index._scan(file)
        return index

    def samples(self, ids: list[int]) -> list[Sample]:
        samples = [Sample(one) for one in ids]
        with self._opened(_SMALL_READ) as file:
            for sample in samples:
                for offset in self.offsets[sample.id]:
                    if isinstance(payload := file.payload(offset), Fault):
                        raise FormatError(f"{path_text(self.path)} has changed. Open it again.")
                    log.add_to(sample, log.read_record(payload))
        return samples

    @contextmanager
    def _opened(self, *window: int) -> Iterator[RecordFile]:
        try:
            file, status = unbuffered(self.path)
            with file:
                yield RecordFile(file, status.size, *window)
        except OSError as error:
            raise FormatError(f"{path_text(self.path)} cannot be read: {reason(error)}.") from None

    def _copy(self) -> LogIndex:
        own = ((name, getattr(self, name)) for name in self.__dataclass_fields__)
        return LogIndex(**{name: copy(value) for name, value in own if name != "open_problem"})

    def _scan(self, file: RecordFile) -> None:
        while self.end < file.size:
            if isinstance(payload := file.payload(self.end), Fault):
                following, message = file.damage(self.end, payload)
                if following is None:
                    self.open_problem = self._diagnostic(message) if message else None
                    return
                self._note(message)
                self.end = following
                continue
            try:
                self._add(log.read_record(payload))
            except FormatError as error:
                self._note(f"Skipped a record: {error}.")
            self.last, self.end = (self.end, payload), self.end + FRAME_SIZE + len(payload)

    def _add(self, record: Any) -> None:
        if record.HasField("sample"):  # The first is 0, so its value does not tell.
            self._add_sample(record.sample, record)
            return
        if record.HasField("header"):
            self.header = log.header_of(record)
            if self.header.format_version > log.FORMAT_VERSION:
                self._note("A newer MindInsight wrote this log, so values may be missing.")
        self.scores.update({(one.method, one.benchmark): one for one in log.scores_of(record)})
        self.is_finished |= record.status == log.END

    def _add_sample(self, sample: int, record: Any) -> None:
        if record.HasField("inference") or record.true_labels:
            self.predictions[sample] = [self._row(sample, p) for p in log.predictions_of(record)]
        self.offsets[sample] = (*self.offsets.get(sample, ()), self.end)
        if record.keeping or record.removing:
            self.counterfactuals.add(sample)
        if not self.header.methods:
            self.methods.update((one.method, None) for one in record.maps)

    def _row(self, sample: int, one: Prediction) -> tuple[Any, ...]:
        if not 0 <= one.label < (len(self.header.labels) or _MOST_LABELS):
            raise FormatError(f"the sample {sample} has the label {one.label}, which is no class")
        figures = (
            math.nan if value is None else value for value in (one.probability, one.deviation)
        )
        return sample, one.label, one.is_true, one.is_predicted, *figures

    def _diagnostic(self, message: str) -> Diagnostic:
        return Diagnostic(path_text(self.path), self.end, message)

    def _note(self, message: str) -> None:
        if len(self.problems) < _MOST_PROBLEMS:
            self.problems.append(self._diagnostic(message))
        else:
            self.more_problems += 1
