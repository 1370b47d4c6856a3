"""GradientMonitor: recording each parameter's gradient, update and moments into a run."""

from __future__ import annotations

import logging
import operator
import os
import re
from collections.abc import Callable, Collection, Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np

from mindinsight.collect.gradient_step import GradientStep
from mindinsight.collect.options import checked, positive
from mindinsight.collect.record import SummaryRecord
from mindinsight.core.errors import InvalidValueError, reason
from mindinsight.formats import gradient_records as records
from mindinsight.frameworks.updates import Function, Updates, observed
from mindinsight.model.gradients import Shape
from mindinsight.model.values import Tensor

_log = logging.getLogger("mindinsight")

_STEPS_PER_HISTOGRAM = 10


class _Choices(NamedTuple):
    every: int
    histogram_every: int
    steps: Collection[int] | None
    pattern: re.Pattern[str]


class GradientMonitor:
    """Records from its creation until `close`. It changes no result, and never ends a training.

    >>> with GradientMonitor(network, optimizer, "runs/a", every=10):
    ...     train()

    Args:
        network: A MindSpore cell or a PyTorch module, which gives the parameters their names.
        optimizer: Each of its steps is one step here.
        record: The run's folder, or a `SummaryRecord` that is open.
        every: The first step is recorded, and each whose number is a multiple of this.
        histogram_every: Likewise for the histograms. By default it is ten times `every`.
        steps: Record exactly these instead, each with its histograms.
        match: A regular expression. Only the parameters whose names hold it are recorded.
    """

    step: int | None
    """The number of the optimizer's next step. Unless it is set, the optimizer's count says."""

    def __init__(
        self,
        network: Any,
        optimizer: Any,
        record: str | os.PathLike[str] | SummaryRecord,
        every: int = 10,
        *,
        histogram_every: int | None = None,
        steps: Collection[int] | None = None,
        match: str = "",
    ) -> None:
        self.step = None
        if histogram_every is None:
            histogram_every = _STEPS_PER_HISTOGRAM * positive("every", every)
        if not (steps is None or isinstance(steps, Collection)):
            raise InvalidValueError("steps takes a list, or a range.")
        periods = positive("every", every), positive("histogram_every", histogram_every)
        self._listener = listener = _Listener(self, _Choices(*periods, steps, _pattern(match)))
        self._updates = listener.updates = observed(network, optimizer, listener)
        try:
            if not listener.chosen():
                raise InvalidValueError(
                    f"No trainable parameter matches {match!r}."
                    if match
                    else "The network has no trainable parameter."
                )
            self._own = None if isinstance(record, SummaryRecord) else SummaryRecord(record)
        except BaseException:
            self._updates.close()
            raise
        listener.record = self._own or record  # type: ignore[assignment]

    def __enter__(self) -> GradientMonitor:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def wrap(self, function: Function) -> Function:
        """For a step that is compiled with `mindspore.jit`. Call the result in its place."""
        return self._updates.wrapped(function)

    def close(self) -> None:
        """Stop recording. A `SummaryRecord` that was given stays open."""
        if self._listener.is_closed:
            return
        self._listener.is_closed = True
        self._updates.close()
        if not self._listener.has_seen_step:
            _log.warning(
                "GradientMonitor saw no step of the optimizer. In MindSpore, create it before the "
                "step is compiled, and call a step that has @jit through monitor.wrap(step)."
            )
        if self._own:
            self._own.close()


def _pattern(match: str) -> re.Pattern[str]:
    try:
        return re.compile(checked("match", match, str))
    except re.error as error:
        raise InvalidValueError(f"match is no regular expression: {error}.") from None


class _Listener:
    """What happens around each step. One that cannot be measured is left out, with a warning."""

    updates: Updates
    record: SummaryRecord

    def __init__(self, monitor: GradientMonitor, choices: _Choices) -> None:
        self.is_closed = self.has_seen_step = False
        self._monitor, self._choices = monitor, choices
        self._number, self._has_warned = 0, False
        self._current: GradientStep | None = None
        self._shapes: dict[str, Shape] | None = None

    def chosen(self) -> dict[str, Any]:
        named = self.updates.parameters().items()
        return {name: one for name, one in named if self._choices.pattern.search(name)}

    def begin(self) -> None:
        self._current, is_due = None, False
        if self._monitor.step is None:
            self.updates.wait()
        with self._guarded():
            # Only now has a script surely loaded its checkpoint.
            number = self._monitor.step
            self._number = self.updates.count() + 1 if number is None else operator.index(number)
            is_due = any(map(self._is_due, (self._choices.every, self._choices.histogram_every)))
        if is_due and not self.is_closed:
            self.updates.wait()
            with self._guarded():
                self._current = GradientStep(self.chosen())

    def measure(self, gradients: Callable[[], Iterable[tuple[Any, Any]]]) -> None:
        with self._guarded():
            if self._current:
                for name, copy in self._current.gradients(gradients(), self.updates.loss_scale()):
                    if self._is_due(self._choices.histogram_every):
                        self._write({("histogram", records.tag_of(records.HISTOGRAM, name)): copy})

    def end(self) -> None:
        if self._current:
            self.updates.wait()
        with self._guarded():
            if current := self._current:
                for name, parameter in current.parameters.items():
                    current.after_update(name, self.updates.moments(parameter))
                if current.shapes != self._shapes:
                    self._write({("text", records.LAYOUT): records.layout_text(current.shapes)})
                    self._shapes = current.shapes
                self._write({("tensor", records.DIRECTIONS): Tensor(current.directions, "int32")})
                # In a record of their own, scalars are indexed much faster.
                self._write({("scalar", tag): value for tag, value in current.scalars.items()})
        self._current, self._monitor.step, self.has_seen_step = None, self._number + 1, True

    def _is_due(self, every: int) -> bool:
        if self._choices.steps is not None:
            return self._number in self._choices.steps
        return not self.has_seen_step or self._number % every == 0

    def _write(self, values: dict[tuple[str, str], Any]) -> None:
        # `record` would also write what the script has added, and give that our step.
        self.record._recorder.submit(self._number, values)

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        try:
            with np.errstate(all="ignore"):
                yield
        except Exception as error:  # noqa: BLE001 - recording must never end a training
            if not self._has_warned:
                cause = reason(error).rstrip(".")
                _log.warning("The gradients of step %d are not recorded: %s.", self._number, cause)
            self._current, self._has_warned = None, True
