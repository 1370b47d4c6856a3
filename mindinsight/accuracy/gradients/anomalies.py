"""The findings about one run's gradients."""

from __future__ import annotations

import math
import re
from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mindinsight.accuracy.gradients.survey import JUMP, LEAST_STEPS, NEGLIGIBLE, Survey, jumps_of
from mindinsight.accuracy.gradients.wording import link
from mindinsight.core.findings import Finding, Severity
from mindinsight.core.text import counted, listed
from mindinsight.model.gradients import GRAD_NORM, MOMENT_NORMS, UPDATE_RATIO, WEIGHT_NORM

_LAYER_JUMP, _GROWTH = 100, 1000
_MOST_SPIKES = 5
_ATTENDING = re.compile(r"(?<![^.])(query|key|[qk]_(proj|lin)|w[qk])$")
"""Attention that has settled gives its queries and keys next to no gradient, and that is sound."""
_LARGE_RATIO, _LARGE_MEDIAN_RATIO, _SMALL_MEDIAN_RATIO = 1, 0.1, 1e-6
# In the order in which a step makes them.
_SUBJECTS = {
    WEIGHT_NORM: "weights",
    **dict.fromkeys(("unreduced_norm", GRAD_NORM, "grad_max", "grad_min", "grad_mean"), "gradient"),
    **dict.fromkeys(MOMENT_NORMS, "optimizer's state"),
    UPDATE_RATIO: "update",
}
_ADVICE = {
    "non-finite": "Capture this step with mindinsight.capture, and mindinsight debug names the "
    "operator that made the value.",
    "gradient-spike": "All layers at once point to the loss or to the batch. Look at this step's "
    "data, and clip the gradients.",
    "layer-spike": "Look at this layer's inputs in that step, and at what divides by something "
    "small between it and the loss.",
    "gradient-growth": "The training is diverging. Lower the learning rate, or clip the gradients.",
    "vanishing-gradient": "Look between the last of these layers and the next for a saturated or "
    "dead activation, or a scale that is too small. Normalisation and residual connections help.",
    "frozen-weight": "Check that the optimizer was given it, that the loss depends on it, and that "
    "its learning rate is not 0. In half precision, a small update is rounded away: keep the "
    "weights in float32. Where this is meant, set requires_grad to False.",
    "large-update": "A step usually changes a matrix by about a thousandth. Lower the learning "
    "rate, or warm it up.",
    "small-update": "A step usually changes a matrix by about a thousandth. Raise the learning "
    "rate, and check its schedule and the loss scale.",
}


class _Jump(NamedTuple):
    factor: float
    value: float
    name: str


def findings(survey: Survey) -> list[Finding]:
    spikes = list(_spikes(survey))
    return [
        *_non_finite(survey),
        *_growth(survey, spikes[0].step if spikes else None),
        *spikes,
        *_vanishing(survey),
        *_frozen(survey),
        *_large_updates(survey),
        *_small_updates(survey),
    ]


def _finding(
    survey: Survey,
    rule: str,
    message: str,
    place: tuple[str, str | None, int | None],
    severity: Severity = "warning",
) -> Finding:
    figure, name, step = place
    address = link(survey.source.name, figure=figure, parameter=name, step=step)
    return Finding(rule, severity, message, _ADVICE[rule], address, step=step, name=name)


def _non_finite(survey: Survey) -> Iterator[Finding]:
    """It travels towards the input, so the last parameter is nearest to its cause."""
    odd = {name: one.non_finite for name, one in survey.parameters.items() if one.non_finite}
    if not odd:
        return
    step = min(one.first for one in odd.values())
    order = list(_SUBJECTS)
    figure = min((one.figure for one in odd.values() if one.first == step), key=order.index)
    names = [name for name, one in odd.items() if (one.first, one.figure) == (step, figure)]
    value = "NaN" if math.isnan(odd[names[-1]].value) else "an infinity"
    message = f"At step {step:,} there is {value} in the {_SUBJECTS[figure]} of {names[-1]}"
    if names[1:]:
        message += f", and in {counted(len(names) - 1, 'parameter')} before it"
    is_lasting = any(one.is_lasting for one in odd.values())
    message += "." if is_lasting else ". By the last step all is finite again."
    place = figure, names[-1], step
    yield _finding(survey, "non-finite", message, place, "error" if is_lasting else "warning")


def _spikes(survey: Survey) -> Iterator[Finding]:
    """The first few. Jumps in steps that follow each other are one."""
    steps, totals = survey.total
    jumps: dict[int, list[_Jump]] = defaultdict(list)
    for name, one in survey.parameters.items():
        for step, value, factor in zip(*(column.tolist() for column in one.jumps)):
            jumps[step].append(_Jump(factor, value, name))
    whole = jumps_of(survey.total.finite())
    factors = dict(zip(whole.step.tolist(), whole.factor.tolist()))
    # Once the loss is near 0, any hard batch is a jump. That is harmless while it stays small.
    peaks = np.maximum.accumulate(np.where(np.isfinite(totals), totals, 0))
    starts, last = [], -2
    for step in sorted(jumps):
        at = int(np.searchsorted(steps, step))
        top = max(jumps[step], key=lambda jump: jump.value)
        is_jump = step in factors or top.factor >= _LAYER_JUMP
        if is_jump and top.value * JUMP >= peaks[at - 1] and math.isfinite(totals[at]):
            starts += [step] * (at > last + 1)
            last = at
    for step in starts[:_MOST_SPIKES]:
        later = len(starts) - _MOST_SPIKES if step == starts[:_MOST_SPIKES][-1] else 0
        ending = f" {counted(later, 'more jump')} came later." * (later > 0)
        yield _spike(survey, step, jumps[step], factors.get(step), ending)


def _spike(
    survey: Survey, step: int, jumps: list[_Jump], factor: float | None, ending: str
) -> Finding:
    count = int(survey.reached[np.searchsorted(survey.total.step, step)])
    jumps = sorted(jumps, key=lambda jump: -jump.value)
    top, place = jumps[0], (GRAD_NORM, jumps[0].name, step)
    if factor and 2 * len(jumps) > count:
        message = (
            f"At step {step:,} the norm of all gradients jumps to {factor:,.0f} times the greatest "
            f"of the steps before. It does so in {len(jumps):,} of {counted(count, 'parameter')}."
        )
        return _finding(survey, "gradient-spike", message + ending, place)
    others = [jump.name for jump in jumps[1:]]
    message = (
        f"At step {step:,} the gradient of {top.name} jumps to {top.factor:,.0f} times its "
        "greatest norm of the steps before. "
        + (f"It also jumps in {listed(others)}." if others else "No other parameter's does.")
    )
    return _finding(survey, "layer-spike", message + ending, place)


def _early_norm(survey: Survey) -> float:
    return float(survey.total.finite().value[:LEAST_STEPS].max(initial=0))


def _growth(survey: Survey, first_spike: int | None) -> Iterator[Finding]:
    """What only follows a spike is told by that."""
    (steps, totals), early = survey.total.finite(), _early_norm(survey)
    if not early or totals[-1] < _GROWTH * early:
        return
    step = int(steps[np.argmax(totals >= JUMP * early)])
    if first_spike is None or step < first_spike:
        message = (
            f"The norm of all gradients grows from {early:.3g} to {totals[-1]:.3g}. "
            f"It has grown tenfold by step {step:,}."
        )
        yield _finding(survey, "gradient-growth", message, (GRAD_NORM, None, step))


def _greatest_late_norm(survey: Survey) -> float:
    return max((one.late_norm or 0 for one in survey.parameters.values()), default=0)


def _negligible_norm(survey: Survey) -> float:
    """A layer that explodes does not make the others vanish."""
    return NEGLIGIBLE * min(_greatest_late_norm(survey), _early_norm(survey) or math.inf)


def _vanishing(survey: Survey) -> Iterator[Finding]:
    """By layer, since a bias before a normalisation rightly has no gradient."""
    layers: dict[str, tuple[float, str]] = {}
    for name, one in survey.parameters.items():
        if one.late_norm is not None:
            layer = name.rpartition(".")[0] or name
            layers[layer] = max(layers.get(layer, (-1, "")), (one.late_norm, name))
    limit, top = _negligible_norm(survey), _greatest_late_norm(survey)
    faint = [layer for layer, (norm, _) in layers.items() if norm <= limit]
    if not all(map(_ATTENDING.search, faint)):
        norm, name = min(layers[layer] for layer in faint)
        steps, values = survey.source.curve(GRAD_NORM, name).finite()
        step = int(steps[np.flatnonzero(np.append(True, values[:-1] > limit))[-1]])
        message = (
            f"Almost no gradient reaches {counted(len(faint), 'layer')}: {listed(faint)}. "
            f"In {name} that is so from step {step:,}. "
            f"Its norm ends at {norm:.2g} or less, while the greatest is {top:.2g}."
        )
        yield _finding(survey, "vanishing-gradient", message, (GRAD_NORM, name, step))


def _frozen(survey: Survey) -> Iterator[Finding]:
    limit = _negligible_norm(survey)
    still = [
        one
        for one in survey.parameters.values()
        if one.movement and one.movement.steps >= LEAST_STEPS and not one.movement.greatest
        if one.late_norm is None or one.late_norm > limit
    ]
    if still:
        names = [one.row.name for one in still]
        cause = "no" if still[0].row.greatest_norm is None else "a"
        message = f"No recorded step changes {listed(names)}. {names[0]} gets {cause} gradient."
        yield _finding(survey, "frozen-weight", message, (UPDATE_RATIO, names[0], None))


def _large_updates(survey: Survey) -> Iterator[Finding]:
    large = {
        name: moves
        for name, one in survey.parameters.items()
        if (moves := one.movement) and one.is_matrix
        if moves.greatest > _LARGE_RATIO
        or (moves.median > _LARGE_MEDIAN_RATIO and moves.steps >= LEAST_STEPS)
    }
    if large:
        name = max(large, key=lambda name: large[name].greatest)
        _, median, greatest, step = large.pop(name)
        message = (
            f"Step {step:,} changes {name} by {greatest:.3g} times its norm, and the median step "
            f"by {median:.2g}."
        )
        message += f" Updates are also large in {listed(list(large))}." if large else ""
        yield _finding(survey, "large-update", message, (UPDATE_RATIO, name, step))


def _small_updates(survey: Survey) -> Iterator[Finding]:
    moving = [
        (moves.median, name)
        for name, one in survey.parameters.items()
        if (moves := one.movement) and one.is_matrix and moves.steps >= LEAST_STEPS
        if moves.greatest
    ]
    if moving and 0 < (most := max(moving))[0] < _SMALL_MEDIAN_RATIO:
        message = f"The median step changes no matrix by more than {most[0]:.2g} times its norm."
        yield _finding(survey, "small-update", message, (UPDATE_RATIO, most[1], None))
