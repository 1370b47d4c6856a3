"""Weights and gradients that grow, fade, or never change."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from mindinsight.accuracy.gradients.survey import NEGLIGIBLE
from mindinsight.doctor.layers import LEAST_STEPS, Layers, name_of, others
from mindinsight.doctor.results import Symptom
from mindinsight.doctor.wording import number, times
from mindinsight.model.gradients import WEIGHT_NORM
from mindinsight.model.series import Kind, SeriesKey

_NO_MATRIX = re.compile(r"(?i)bias|beta|gamma|norm|(?<![a-z])[bl]n(?![a-z])")


class _Growth(NamedTuple):
    step: int
    factor: float
    usual: float
    end: float
    key: SeriesKey


def _growth(layers: Layers, key: SeriesKey, factor: float) -> _Growth | None:
    """Against the first quarter of its steps, or the quarter before it grew if that is lower."""
    stats = layers.run.stats(key)
    if stats.min is None or stats.max is None or stats.max < factor * stats.min:
        return None
    points = layers.run.curve(key).placed
    is_cut_short = not np.isfinite(points.value[-1])
    points = points.take(np.isfinite(points.value))
    early = points.value[: max(len(points) // 4, 1)]
    late = points.value[-max(len(points) // 20, LEAST_STEPS) :]
    end = float(late.max() if is_cut_short else late.min())
    if not 0 < 10 * early.max() <= end:
        return None
    calm = points.value[: np.flatnonzero(points.value <= 2 * early.max())[-1] + 1][-len(early) :]
    usual = float(min(np.median(early), np.median(calm)))
    if not 0 < factor * usual <= end:
        return None
    since = np.flatnonzero(points.value <= 2 * min(early.max(), np.quantile(calm, 0.75)))[-1] + 1
    return _Growth(int(points.step[min(since, len(points) - 1)]), end / usual, usual, end, key)


def _first_growth(layers: Layers, keys: list[SeriesKey], factor: float) -> list[_Growth]:
    found = filter(None, (_growth(layers, key, factor) for key in keys))
    return sorted(found, key=lambda one: (one.step, -one.factor))


def _grown(what: str, found: list[_Growth]) -> str:
    (step, factor, usual, end, _), rest = found[0], [one.key for one in found[1:]]
    sizes = f"from {number(usual)} to {number(end)}"
    return f"{what} grows {times(factor)} from step {step:,} on, {sizes}.{others(rest)}"


def gradient_growth(layers: Layers, *, factor: float = 30) -> Iterator[Symptom]:
    """A gradient ends up this `factor` larger than it was, and larger than it began."""
    advice = "The training is diverging. Lower the learning rate, or clip the gradients."
    total = layers.total_gradient
    whole = total and _growth(layers, total, factor)
    if not layers.vitals.must_fall or (total and not whole):
        return
    if found := _first_growth(layers, layers.gradient_sizes, factor):
        key = found[0].key
        yield layers.symptom(
            key, found[0].step, _grown(f"The gradient of {name_of(key)}", found), advice
        )
    elif whole:
        yield layers.symptom(whole.key, whole.step, _grown(whole.key.tag, [whole]), advice)


def weight_growth(layers: Layers, *, factor: float = 30) -> Iterator[Symptom]:
    """A weight's largest element ends up this `factor` larger than it was."""
    if found := _first_growth(layers, layers.weights, factor):
        message = _grown(f"The largest element of {name_of(found[0].key)}", found)
        advice = "The updates are larger than the weights. Lower the learning rate."
        yield layers.symptom(found[0].key, found[0].step, message, advice)


def weight_collapse(layers: Layers, *, factor: float = 10) -> Iterator[Symptom]:
    """Most matrices end up this `factor` smaller than they began."""
    norms = (tag for tag in layers.run.tags(Kind.SCALAR) if tag.startswith(f"{WEIGHT_NORM}/"))
    keys = [SeriesKey(Kind.SCALAR, tag) for tag in norms] or layers.weights
    keys = [key for key in keys if not _NO_MATRIX.search(name_of(key))]
    figures = ((layers.run.stats(key), key) for key in keys)
    shrunk = [key for one, key in figures if one.max and 0 <= factor * (one.last or 0) <= one.max]
    if shrunk and 2 * len(shrunk) > len(keys):
        points = layers.run.curve(key := shrunk[0]).placed
        first, last = float(points.value[0]), float(points.value[-1])
        if first >= factor * last:
            yield layers.symptom(
                key,
                int(points.step[0]),
                f"{name_of(key)} shrinks from {number(first)} to {number(last)}."
                + others(shrunk[1:]),
                "The weight decay outweighs the gradients. Lower it, or decouple it as AdamW does.",
            )


def vanishing_gradient(layers: Layers, *, share: float = NEGLIGIBLE) -> Iterator[Symptom]:
    """A layer's gradient ends below this `share` of the greatest. Biases do not count."""
    if layers.is_monitored:
        return
    late = {}  # A bias before a normalisation rightly has no gradient.
    for key in (key for key in layers.gradient_sizes if "bias" not in key.tag):
        values = layers.run.curve(key).points.value
        if len(values := values[np.isfinite(values)]) >= LEAST_STEPS:
            late[key] = float(values[-max(len(values) // 4, LEAST_STEPS) :].max())
    top = max(late.values(), default=0)
    faint = sorted((key for key in late if late[key] <= share * min(top, 1)), key=late.__getitem__)
    if faint:
        yield layers.symptom(
            faint[0],
            None,
            f"Almost no gradient reaches {name_of(faint[0])}: it ends at {late[faint[0]]:.2g} or "
            f"less, while the greatest is {top:.2g}.{others(faint[1:])}",
            "Look after this layer for a saturated or dead activation, or a scale that is too "
            "small. Normalisation and residual connections help.",
        )


def frozen_weight(layers: Layers) -> Iterator[Symptom]:
    """A monitor knows which weights are meant to learn, and then judges this itself."""

    def is_still(key: SeriesKey) -> bool:
        stats = layers.run.stats(key)
        if stats.count < LEAST_STEPS or stats.non_finite or stats.min != stats.max:
            return False
        first, last = layers.run.content(key, 0), layers.last(key)
        return first.statistics == last.statistics and np.array_equal(first.count, last.count)

    if not layers.is_monitored and (still := list(filter(is_still, layers.weights))):
        yield layers.symptom(
            still[0],
            None,
            f"{name_of(still[0])} is the same in all {layers.run.stats(still[0]).count:,} of its "
            f"histograms.{others(still[1:])}",
            "Check that the optimizer was given it, and that the loss depends on it. If it is "
            "frozen on purpose, dismiss this.",
        )
