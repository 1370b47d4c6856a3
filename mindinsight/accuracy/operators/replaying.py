"""One call against its reference: as it runs now, and as the dump recorded it."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np

from mindinsight.accuracy.floats import (
    converted,
    is_finite,
    is_float,
    peak_of,
    step_of,
    with_noise,
)
from mindinsight.accuracy.operators import known, verdicts
from mindinsight.accuracy.operators.cases import Case, ObstacleError, Setup
from mindinsight.accuracy.operators.figures import figures_between
from mindinsight.frameworks.operators import CPU, Results
from mindinsight.model.replay import (
    DIRECTIONS,
    Direction,
    ErrorFigures,
    Overflow,
    Source,
    TensorCheck,
    TriedCall,
    worst,
)
from mindinsight.model.series import Array

# An error up to so many times what noise in the inputs causes is not the operator's.
_NOISE_FACTOR = 8


class Reference:
    """The results on the CPU in float64, or in float32 where that has no kernel."""

    def __init__(self, setup: Setup) -> None:
        self._setup, self.dtype = setup, "float64"
        try:
            self.results = setup.widened(self.dtype).run(CPU)
        except ObstacleError as error:
            if error.obstacle != "failed" or np.dtype("float64") in setup.floats:
                raise
            self.dtype = "float32"
            self.results = setup.widened(self.dtype).run(CPU)

    def check(self, source: Source, key: tuple[Direction, int], ours: Array) -> TensorCheck:
        exact, facts = self.results[key], (source, *key, ours.dtype.name, list(ours.shape))
        if exact.shape != ours.shape:
            message = f"The reference has the shape {list(exact.shape)}."
            return TensorCheck(*facts, "error", "error", message, ErrorFigures(relative_error=1))
        figures = figures_between(ours, exact)
        status, message = self._verdict(key, ours, figures)
        theirs = verdicts.msprobe_status(figures, ours.dtype, ours.size)
        return TensorCheck(*facts, status, theirs, message, figures)

    def _verdict(
        self, key: tuple[Direction, int], ours: Array, figures: ErrorFigures
    ) -> verdicts.Verdict:
        (direction, slot), setup = key, self._setup
        is_selection = known.standard_of(setup.invocation.function) == "binary"
        if not is_float(ours) or (is_selection and direction == "forward"):
            return verdicts.exact_verdict(figures, may_tie=slot > 0 and not is_float(ours))
        if figures.non_finite_wrong and direction == "backward" and self._overflows(ours.dtype):
            return verdicts.Verdict("pass", "Its forward pass is not finite in this type already.")
        operands = setup.inputs if direction == "forward" else setup.gradients.values()
        coarsest = max([ours.dtype, *(one.dtype for one in operands if is_float(one))], key=step_of)
        return verdicts.rounded_verdict(
            figures,
            ours.dtype if direction == "forward" else coarsest,
            lambda: self.excused(key),
            lambda: max(map(peak_of, filter(is_float, operands)), default=0),
        )

    def _overflows(self, dtype: np.dtype[Any]) -> bool:
        outputs = (one for key, one in self.results.items() if key[0] == "forward")
        return not all(is_finite(converted(one, dtype)) for one in outputs)

    def excused(self, key: tuple[Direction, int]) -> float:
        """The relative error that no operator could avoid on these inputs."""
        if (moved := self._moved.get(key)) is None or moved.shape != self.results[key].shape:
            return 0
        figures = figures_between(moved, self.results[key])
        return 0 if figures.non_finite_wrong else _NOISE_FACTOR * (figures.relative_error or 0)

    @cached_property
    def _moved(self) -> Results:
        # Noise would change what a selection selects.
        if known.standard_of(self._setup.invocation.function) != "binary":
            with suppress(ObstacleError):
                return self._setup.changed(with_noise).widened(self.dtype).run(CPU)
        return {}


def replay_call(case: Case, setup: Setup, device: str, tried: TriedCall) -> None:
    reference, results = Reference(setup), Results()
    tried.reference, obstacle = reference.dtype, ObstacleError("exact")
    try:
        results = setup.run(device)
    except ObstacleError as error:  # What the dump recorded can still be judged.
        obstacle, tried.note = error, f"It could not be replayed in its own type: {error}"
    is_reference = device == CPU and {one.name for one in setup.floats} == {reference.dtype}
    recorded = dict(_recorded(case, setup, reference.results, results))
    judged: dict[Source, Results] = {"replay": {} if is_reference else results, "dump": recorded}
    tried.checks = [
        reference.check(source, key, ours)
        for source, own in judged.items()
        for key, ours in own.items()
        if key in reference.results
    ]
    _explain_overflow(case, reference.results, {**results, **recorded}, tried)
    if not tried.checks:
        raise obstacle
    tried.status = worst([one.status for one in tried.checks])
    telling = (one for one in tried.checks if one.status != "pass" or not one.message)
    tried.error = max((one.figures.relative_error or 0 for one in telling), default=None)


def _recorded(
    case: Case, setup: Setup, exact: Results, replayed: Results
) -> Iterator[tuple[tuple[Direction, int], Array]]:
    """The dump's own results, where it also has all that they were made from."""
    if case.is_real("forward"):
        stored = (one for one in case.results("forward") if one.stored)
        yield from ((("forward", one.slot), case.array(one)) for one in stored)
    if not case.is_real("backward") or len(setup.gradients) < len(case.given):
        return
    # A dump does not say whose gradient each is.
    free = {key: one for key, one in exact.items() if key[0] == "backward"}
    shapes = _matched_shapes(case, Counter(one.shape for one in free.values()))
    for value in (one for one in case.made if one.stored and one.shape in shapes):
        ours = case.array(value)
        fitting = [key for key, one in free.items() if one.shape == ours.shape]
        if len(fitting) > 1:
            fitting.sort(key=lambda key: figures_between(ours, free[key]).relative_error or 0)
        del free[(key := fitting[0])]
        # Under mixed precision it was widened afterwards.
        is_widened = key in replayed and replayed[key].itemsize < ours.itemsize
        yield key, converted(ours, replayed[key].dtype) if is_widened else ours


def _matched_shapes(case: Case, wanted: Counter[tuple[int, ...]]) -> set[tuple[int, ...]]:
    """Not where one input has several parts of a gradient, or several inputs share one."""
    made = Counter(one.shape for one in case.made)
    same = Counter((one.shape, one.stored) for one in case.call.inputs)
    repeated = {shape for (shape, _), count in same.items() if count > 1}
    return {
        shape
        for shape, count in made.items()
        if count == wanted[shape] or (count < wanted[shape] and shape not in repeated)
    }


def _explain_overflow(case: Case, exact: Results, results: Results, tried: TriedCall) -> None:
    for direction in DIRECTIONS:
        odd = [key for key, one in results.items() if key[0] == direction and not is_finite(one)]
        if not (odd := [key for key in odd if key in exact]):
            continue
        cause: Overflow = "exact"
        if all(is_finite(converted(exact[key], results[key].dtype)) for key in odd):
            cause = "operator"
        elif has_odd_operand(case, direction):
            cause = "inputs"
        elif all(is_finite(exact[key]) for key in odd):
            cause = "range"
        # Generated inputs may overflow where the real ones did not.
        if case.is_real(direction) or tried.overflow_direction == direction:
            tried.overflow, tried.overflow_direction = cause, direction
            return


def note_overflow(case: Case, tried: TriedCall) -> None:
    """What the statistics alone tell."""
    for direction in DIRECTIONS:
        if any(one.figures and not one.figures.is_finite for one in case.results(direction)):
            tried.overflow = "inputs" if has_odd_operand(case, direction) else "unclear"
            tried.overflow_direction = direction
            return


def has_odd_operand(case: Case, direction: Direction) -> bool:
    """A number counts too, such as the -inf that fills a mask."""
    is_told = {"inf", "-inf", "nan"} & set(case.call.settings.split(", "))
    figures = (one.figures for one in case.operands(direction))
    return bool(is_told) or any(one and not one.is_finite for one in figures)
