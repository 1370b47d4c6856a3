"""One call against itself: on slightly other inputs, in a wider type, or just once more."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from mindinsight.accuracy.floats import (
    converted,
    is_float,
    step_of,
    with_last_bit_flipped,
    with_noise,
)
from mindinsight.accuracy.operators import known
from mindinsight.accuracy.operators.cases import ObstacleError, Setup
from mindinsight.accuracy.operators.figures import figures_between
from mindinsight.frameworks.operators import CPU, Results
from mindinsight.model.replay import DIRECTIONS, Mode, ResultShift, Status, TriedCall, worst
from mindinsight.model.series import Array

_LEAST_AMPLIFICATION, _WARNING_CHANGE, _ERROR_CHANGE = 16, 1e-4, 1e-2


def perturb_call(setup: Setup, device: str, modes: Sequence[Mode], tried: TriedCall) -> None:
    if not setup.floats or known.standard_of(setup.invocation.function) == "binary":
        raise ObstacleError("same")
    before, obstacle = setup.run(device), ObstacleError("same")
    arrays = *setup.inputs, *setup.gradients.values(), *before.values()
    step = max(step_of(one.dtype) for one in arrays if is_float(one))
    for mode in modes:
        try:
            after = _perturbed(setup, device, mode)
        except ObstacleError as error:
            obstacle, tried.note = error, f"{mode} was left out: {error}"
            continue
        for direction in DIRECTIONS:
            keys = [key for key in before if key[0] == direction and key in after]
            if pairs := [(before[key], after[key]) for key in keys if is_float(before[key])]:
                change = _change(pairs)
                shift = ResultShift(mode, direction, change, change / step, _status(change, step))
                tried.shifts.append(shift)
    if not tried.shifts:
        raise obstacle
    tried.status = worst([one.status for one in tried.shifts])
    tried.error = max(one.change for one in tried.shifts)


def _perturbed(setup: Setup, device: str, mode: Mode) -> Results:
    if mode == "improve_precision":
        widest = max(one.itemsize for one in setup.floats)
        if min(one.itemsize for one in setup.floats) == 8:
            raise ObstacleError("exact", "it is in float64 already")
        return setup.widened("float32" if widest < 4 else "float64").run(device)
    if mode in ("add_noise", "bit_noise"):
        setup = setup.changed(with_noise if mode == "add_noise" else with_last_bit_flipped)
    return setup.run(CPU if mode == "to_cpu" else device)


def _change(pairs: list[tuple[Array, Array]]) -> float:
    """All count as one tensor. A gradient that is zero but for rounding would otherwise lead."""
    if any(before.shape != after.shape for before, after in pairs):
        return 1
    before, after = (
        np.concatenate([converted(one, np.float64).reshape(-1) for one in side])
        for side in zip(*pairs)
    )
    return figures_between(after, before).relative_error or 0


def _status(change: float, step: float) -> Status:
    if change < max(_LEAST_AMPLIFICATION * step, _WARNING_CHANGE):
        return "pass"
    return "warning" if change < _ERROR_CHANGE else "error"
