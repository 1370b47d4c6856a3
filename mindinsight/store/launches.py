"""Launches: what one writer recorded after one start of a script."""

from __future__ import annotations

import bisect
import math
import re
from collections.abc import Hashable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from mindinsight.formats import tensorboard_hparams
from mindinsight.formats.event_names import Dialect, creation_order, writer_of
from mindinsight.model.series import VIEWABLE, Kind, SeriesKey
from mindinsight.store.event_index import EventIndex
from mindinsight.store.pieces import pieces_of
from mindinsight.store.segment import StaleIndexError
from mindinsight.store.step_pattern import NEAR_START, StepPattern

HPARAMS = SeriesKey(Kind.LINEAGE, tensorboard_hparams.TAG)
_CUSTOM, _TRAIN, _EVALUATION = (
    SeriesKey(Kind.LINEAGE, tag) for tag in ("custom", "train", "evaluation")
)
# Launches are compared by this many of their longest series, which bounds the work.
_MAX_CURVES = 1024
# Fewer scalars than this at a single step are results. More are a curve without steps.
_MIN_STEPLESS = 3
# Episodes end at irregular steps, and the first of them later the more environments there are. Such
# a curve starts over if it begins within this many of its intervals, and this fraction of the
# earlier one's steps.
_FIRST_EPISODE_INTERVALS, _FIRST_EPISODE_FRACTION = 20, 0.25
_EVALUATION_TAG = re.compile(r"(?i)(?<![a-z])(val|valid|validation|eval|evaluation|test)(?![a-z])")
_EPOCH_TAG = re.compile(r"(.*/)?epoch")


class Stretch(NamedTuple):
    """The steps that a file has for one series. `interval` is the most between two points."""

    start: int
    end: int
    interval: float
    is_irregular: bool = False
    """Its points come at uneven steps, or several at a time."""

    @staticmethod
    def of(steps: StepPattern) -> Stretch:
        """A first point at step 0 that lies far from the rest is left out.

        Scripts write such a placeholder whenever they start, also when they resume.
        """
        jump = steps.second - steps.first
        if steps.first == 0 and steps.rises > 1 and jump == steps.max_rise:
            usual = (steps.total_rise - jump) / (steps.rises - 1)
            if jump > 2 * usual:
                return Stretch(steps.second, steps.highest, usual)
        is_uneven = steps.max_rise * steps.rises > 2 * steps.total_rise
        is_irregular = is_uneven or steps.repeats > steps.duplicates + 1
        return Stretch(steps.first, steps.highest, steps.max_rise, is_irregular)

    @property
    def is_from_zero(self) -> bool:
        """Whether a training from step 0 would have logged no earlier point."""
        return self.start <= self.interval

    def starts_over(self, earlier: Stretch) -> bool:
        """Whether it begins where an earlier stretch began, as far as its interval can tell."""
        if self.is_from_zero or self.start - max(self.interval, 1) < earlier.start:
            return True
        # The first point may come after a warm-up, whose length may have changed.
        margin = min(earlier.start, (earlier.end - earlier.start) * NEAR_START)
        if self.is_irregular or earlier.is_irregular:
            episodes = _FIRST_EPISODE_INTERVALS * max(self.interval, earlier.interval)
            margin = max(
                earlier.end * NEAR_START, min(episodes, earlier.end * _FIRST_EPISODE_FRACTION)
            )
        return self.start < earlier.start + margin

    def reaches(self, later: Stretch) -> bool:
        """Whether a later stretch begins no further on than the next two points of this one."""
        return later.start <= self.end + 2 * max(self.interval, later.interval)


class Launch:
    """An event file, followed in `files` by its lineage and by what `add_hparams` wrote."""

    def __init__(self, file: EventIndex) -> None:
        self.file, self.files = file, [file]

    @cached_property
    def writer(self) -> str:
        return writer_of(self.file.path.name)

    @cached_property
    def curves(self) -> dict[SeriesKey, Stretch]:
        """The series that show its progress: scalars first, and of those the longest."""
        file, sizes = self.file, self.file.sizes
        keys = [key for key, size in sizes.items() if size > 1 and key.kind in VIEWABLE]
        keys.sort(key=lambda key: (key.kind is not Kind.SCALAR, -sizes[key], key))
        curves = list(islice((key for key in keys if file.steps(key).is_curve), _MAX_CURVES))
        if not curves:
            curves = [
                key for key in keys if key.kind is Kind.SCALAR and sizes[key] >= _MIN_STEPLESS
            ]
        return {key: Stretch.of(file.steps(key)) for key in curves}

    @property
    def has_steps(self) -> bool:
        """Whether its curves go along steps, and do not stand at a single one."""
        return any(self.file.steps(key).is_curve for key in islice(self.curves, 1))

    @cached_property
    def is_evaluation(self) -> bool:
        """Whether all its curves are named as those of an evaluation, but for the epoch."""
        tags = [key.tag for key in self.curves if not _EPOCH_TAG.fullmatch(key.tag)]
        return bool(tags) and all(map(_EVALUATION_TAG.search, tags))

    @cached_property
    def opening_marker(self) -> int | None:
        """The step of a restart marker that comes before its scalars, if it has both."""
        if not self.file.markers:
            return None
        keys = self.curves or sorted(self.scalars)
        firsts = [pieces_of([self.file], key)[0] for key in islice(keys, 1)]
        return self.file.markers[0] if firsts and firsts[0].markers_before else None

    @cached_property
    def scalars(self) -> set[SeriesKey]:
        return {key for key in self.file.sizes if key.kind is Kind.SCALAR}

    def is_main_curve(self, key: SeriesKey) -> bool:
        """Whether a curve is logged about as often as any, as a training's loss is."""
        longest, sizes = next(iter(self.curves)), self.file.sizes
        is_frequent = key.kind is longest.kind and 2 * sizes[key] >= sizes[longest]
        return is_frequent and not self.is_evaluation

    @cached_property
    def hyperparameters(self) -> dict[Hashable, Any]:
        """What it states about its training, by record and name. An evaluation states nothing."""
        if self._has(_EVALUATION) and not self._has(_TRAIN):
            return {}
        stated: dict[Hashable, Any] = {}
        for file in self.files:
            for key in file.sizes:
                if key.kind is Kind.CONFIG or key in (HPARAMS, _CUSTOM, _TRAIN):
                    for record in _records(file, key):
                        values = record.get("hyper_parameters", {}) if key == _TRAIN else record
                        stated.update({(key, name): repr(value) for name, value in values.items()})
        return stated

    def overlaps(self, other: Launch) -> bool:
        return were_written_together(self.file, other.file)

    def _has(self, key: SeriesKey) -> bool:
        return any(file.has(key) for file in self.files)


def were_written_together(first: EventIndex, second: EventIndex) -> bool:
    """Whether each file was being written before the other had ended."""

    def began_before_end(file: EventIndex, other: EventIndex) -> bool:
        end = other.last_wall_time
        # A name states whole seconds. Values may be given any time, so both are asked.
        return file.first_wall_time <= end and file.name.created <= max(end, other.name.created + 1)

    return began_before_end(first, second) and began_before_end(second, first)


def launches_of(folder: Path, files: Iterable[EventIndex]) -> list[Launch]:
    """A folder's files as launches, in the order in which their clocks say that they began."""
    ordered = sorted(files, key=lambda file: (file.name.created, file.first_wall_time, file.path))
    depth = len(folder.parts) + 1
    attachments = {
        file
        for file in ordered
        if file.name.dialect is Dialect.LINEAGE or len(file.path.parts) > depth
    }
    launches = [Launch(file) for file in ordered if file not in attachments]
    if not attachments:
        return launches
    if not launches:
        return [Launch(file) for file in ordered]
    by_stem = {_stem(launch.file): launch for launch in launches}
    by_creation = sorted(launches, key=lambda launch: creation_order(launch.file.path.name))
    creations = [creation_order(launch.file.path.name) for launch in by_creation]
    for file in filter(attachments.__contains__, ordered):
        latest = bisect.bisect_right(creations, creation_order(file.path.name)) - 1
        by_stem.get(_stem(file), by_creation[max(latest, 0)]).files.append(file)
    return launches


def seconds_between(earlier: Launch, later: Launch) -> float:
    """From the last value of one launch to the first of another. Infinite if either has none."""
    end = max(file.last_wall_time for file in earlier.files)
    gap = min(file.first_wall_time for file in later.files) - end
    return gap if math.isfinite(gap) else math.inf


def _stem(file: EventIndex) -> str:
    """MindSpore's summary and lineage files differ only in their suffixes."""
    return file.path.name.rpartition("_")[0] or file.path.name


def _records(file: EventIndex, key: SeriesKey) -> Iterator[dict[str, Any]]:
    """The first and last of each piece. A file that has just changed is indexed again anyway."""
    for piece in pieces_of([file], key):
        memo, slot = piece.segment.memo, (_records, piece.chunk.start)
        with suppress(StaleIndexError):
            if slot not in memo:
                ends = sorted({0, piece.chunk.steps.size - 1})
                memo[slot] = [piece.content(key, position) for position in ends]
            yield from memo[slot]
