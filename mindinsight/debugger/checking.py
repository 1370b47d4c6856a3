"""Judging tensors by watchpoints. Elements are read only where the figures do not tell."""

from __future__ import annotations

import sys
from bisect import bisect_left
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from mindinsight.core.errors import FormatError, NotFoundError, TooLargeError
from mindinsight.debugger.conditions import ACTIVATIONS, COMPARISONS, Obstacle, Watchpoint
from mindinsight.debugger.dump import Dump, value_in
from mindinsight.debugger.origins import makes
from mindinsight.debugger.results import Tested
from mindinsight.formats.dumps.figures import ATOL, RTOL, change_of
from mindinsight.model.dump import FROZEN, Call, Change, Figures, Frame, Side, Value
from mindinsight.model.series import Array

_FEWEST_ELEMENTS, _EARLY_STEPS = 8, 3


class Hit(NamedTuple):
    """It has either the parameters that were `met`, or an `obstacle`. `watchpoint` is a place."""

    watchpoint: int
    step: int
    rank: int
    call: Call
    slot: int
    met: tuple[Tested, ...] = ()
    obstacle: Obstacle = Obstacle(0)


class _BlockedError(Exception):
    """Its argument is the obstacle."""


class Subject:
    """One tensor, with what has been worked out about it."""

    def __init__(
        self, dump: Dump, frame: Frame, call: Call, value: Value, side: Side = "output"
    ) -> None:
        self._dump, self.frame, self.call, self.value, self._side = dump, frame, call, value, side
        self._changes: dict[object, Change] = {}

    def judge(self, number: int, watchpoint: Watchpoint) -> Hit | None:
        where = number, self.frame.step, self.frame.rank, self.call, self.value.slot
        try:
            met = tuple(self._met(watchpoint))
        except _BlockedError as error:
            return Hit(*where, obstacle=error.args[0])
        except TooLargeError:
            return Hit(*where, obstacle=Obstacle.OUT_OF_MEMORY)
        except (FormatError, NotFoundError):
            return Hit(*where, obstacle=Obstacle.NO_VALUE)
        is_hit = met and not (watchpoint.is_lenient and self._is_excused(watchpoint))
        return Hit(*where, met) if is_hit else None

    def _is_excused(self, watchpoint: Watchpoint) -> bool:
        """All weights rest while gradients accumulate, and during an evaluation."""
        if watchpoint.kind.test == "unchanged":
            return self.call.settings == FROZEN or not self._dump.has_trained(self.frame)
        return self._is_starting_from_zero(watchpoint)

    def _is_starting_from_zero(self, watchpoint: Watchpoint) -> bool:
        """Some weights begin as zeros on purpose, as LoRA's do.

        Results and gradients are then zero for a step, and the first updates seem large.
        """
        steps = self._dump.steps_of(self.frame.rank)
        at = bisect_left(steps, self.frame.step)
        if watchpoint.kind.test == "change":
            frames = (
                self._dump.frame(step, self.frame.rank) for step in steps[:at][-_EARLY_STEPS:]
            )
            values = (value_in(frame, self.call.name, "output", 0) for frame in frames)
            return any(one and one.figures and one.figures.peak == 0 for one in values)
        is_zero = self.value.figures is not None and self.value.figures.peak == 0
        return (
            watchpoint.kind.test == "figures" and is_zero and not at and steps != [self.frame.step]
        )

    def _met(self, watchpoint: Watchpoint) -> Iterator[Tested]:
        test, figures = watchpoint.kind.test, self.value.figures
        if test == "record":
            yield from [Tested("overflow", None, None)] * self.call.has_overflow_record
        elif figures is None:
            raise _BlockedError(Obstacle.NO_VALUE)
        elif test == "overflow":
            counts = {
                "NaN": figures.nan,
                "+Inf": figures.positive_infinity,
                "-Inf": figures.negative_infinity,
            }
            yield from (Tested(k, None, n if n > 0 else None) for k, n in counts.items() if n)
        elif self.value.size:
            settings = watchpoint.settings
            if not settings.get("equal_nan"):
                _check_finite(figures)
            if test == "unchanged":
                change = self._change(
                    settings["rtol"], settings["atol"], bool(settings["equal_nan"])
                )
                yield from [Tested("mean_change", None, change.difference)] * change.is_unchanged
            for name, threshold in watchpoint.thresholds.items():
                if COMPARISONS[name[-2:]](actual := self._figure(name[:-3], settings), threshold):
                    yield Tested(name, threshold, actual)

    def _figure(self, name: str, settings: dict[str, float]) -> float:
        own = self.value.figures
        assert own
        if name == "abs_mean_update_ratio":
            change = self._change()
            return change.difference / (change.before + settings["epsilon"] or sys.float_info.min)
        if name == "range_percentage":
            return self._share(settings["range_start_inclusive"], settings["range_end_inclusive"])
        if name == "zero_percentage":
            return self._share(0, 0)
        found: float | None
        if own.min is None or own.max is None:
            found = None
        elif name == "abs_mean" and own.abs_mean is None and own.min * own.max >= 0:
            found = own.mean and abs(own.mean)
        else:
            found = own.max - own.min if name == "max_min" else getattr(own, name)
        if found is None:
            raise _BlockedError(Obstacle.NO_VALUE)
        return found

    def _share(self, low: float, high: float) -> float:
        """In percent."""
        own, size = self.value.figures, self.value.size
        assert own
        if own.min is not None and own.max is not None:
            if own.max < low or own.min > high or (low <= own.min and own.max <= high):
                return 100.0 * (low <= own.min <= high)
            if own.zeros is not None and max(low, own.min) == 0 == min(high, own.max):
                return 100 * own.zeros / size
        if self.value.stored is None:
            raise _BlockedError(Obstacle.NO_VALUE)
        pieces = self._dump.pieces(self.frame, self.value)
        return 100 * sum(_count_within(piece, low, high) for piece in pieces) / size

    @cached_property
    def _before(self) -> tuple[Frame, Value]:
        frame = self._dump.before(self.frame)
        value = value_in(frame, self.call.name, self._side, self.value.slot)
        if frame is None or value is None or value.shape != self.value.shape:
            raise _BlockedError(Obstacle.NO_PREVIOUS_STEP)
        return frame, value

    def _change(self, rtol: float = RTOL, atol: float = ATOL, equal_nan: bool = False) -> Change:
        key = rtol, atol, equal_nan
        if self.value.change and key == (RTOL, ATOL, False):
            return self.value.change
        if (known := self.value.change) and key == (0, 0, False):
            return Change(
                known.difference, known.before, known.is_unchanged and not known.difference
            )
        if key not in self._changes:
            frame, old = self._before
            if old.figures and not equal_nan:
                _check_finite(old.figures)
            if old.stored is None or self.value.stored is None:
                raise _BlockedError(Obstacle.NO_VALUE)
            pieces = self._dump.pieces(frame, old), self._dump.pieces(self.frame, self.value)
            self._changes[key] = change_of(*pieces, rtol, atol, equal_nan)
        return self._changes[key]


def _count_within(piece: Array, low: float, high: float) -> int:
    """Rounding the ends inwards gives the same count in float32 as in float64, and sooner."""
    kind: Any = np.float32 if piece.dtype == np.float32 else np.float64
    with np.errstate(over="ignore"):
        first, last = kind(low), kind(high)
    first = first if float(first) >= low else np.nextafter(first, kind(np.inf))
    last = last if float(last) <= high else np.nextafter(last, kind(-np.inf))
    values = np.abs(piece) if piece.dtype.kind == "c" else piece.astype(kind, copy=False)
    return np.count_nonzero(values >= first) - np.count_nonzero(values > last)


def _check_finite(figures: Figures) -> None:
    if not figures.is_finite:
        raise _BlockedError(Obstacle(bool(figures.nan) + 2 * figures.has_infinity))


def _is_usual(watchpoint: Watchpoint, call: Call, value: Value) -> bool:
    """Whether a healthy training may well meet the condition here."""
    target, test, own = watchpoint.kind.target, watchpoint.kind.test, value.figures
    if test == "overflow":
        return not (makes(call, "NaN") or makes(call, "Inf") or (own and own.nan and call.inputs))
    if test == "record":
        return False
    if not value.is_float or value.size < _FEWEST_ELEMENTS:
        return True
    if target == "activation":
        return False
    # Biases begin at zero, and one before a normalisation has no gradient.
    if len(value.shape) < 2:
        return True
    if target == "gradient":
        # A step of the backward pass may carry zeros for a branch that the loss ignores.
        return call.phase == "backward" and not (own and own.peak)
    given = [one.figures for one in call.inputs if one.figures and one.is_float]
    is_computed = call.phase == "forward" and given and all(one.peak for one in given)
    is_dedicated = ACTIVATIONS.fullmatch(call.type) or "zero" in call.type.lower()
    return target == "tensor" and (not is_computed or bool(is_dedicated))


def hits_of(
    dump: Dump, frame: Frame, call: Call, watchpoints: Sequence[Watchpoint]
) -> Iterator[Hit]:
    """A call's outputs are judged. Its inputs are other calls' outputs."""
    covering = [(number, one) for number, one in enumerate(watchpoints) if one.covers(call)]
    outputs = call.outputs or [Value(0, "", ())] * call.has_overflow_record
    for value in outputs if covering else ():
        subject = Subject(dump, frame, call, value)
        for number, watchpoint in covering:
            is_passed_over = watchpoint.is_lenient and _is_usual(watchpoint, call, value)
            if not is_passed_over and (hit := subject.judge(number, watchpoint)):
                yield hit


def check(
    dump: Dump, watchpoints: Sequence[Watchpoint], frames: Iterable[Frame] | None = None
) -> Iterator[Hit]:
    """By step, rank and call."""
    for frame in dump.frames() if frames is None else frames:
        for call in frame.calls:
            yield from hits_of(dump, frame, call, watchpoints)
