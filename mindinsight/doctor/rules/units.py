"""Activations that are dead or saturated."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator

from mindinsight.doctor.layers import Layers, name_of, others
from mindinsight.doctor.results import Symptom
from mindinsight.model.values import Histogram

_ONE = 1.00001
"""A fast tanh may pass 1 by its rounding."""


def _share_within(histogram: Histogram, low: float, high: float) -> float:
    """Of the buckets whose middles lie there."""
    middles = (histogram.left + histogram.right) / 2
    inside = histogram.count[(middles >= low) & (middles <= high)].sum()
    return float(inside / max(histogram.count.sum(), 1))


def _dead_share(histogram: Histogram) -> float:
    if histogram.statistics.min != 0 or not (peak := histogram.statistics.max):
        return float(histogram.statistics.min == histogram.statistics.max == 0)
    return _share_within(histogram, -peak / 50, peak / 50)


def _saturated_share(histogram: Histogram) -> float:
    low, high = histogram.statistics.min or 0, histogram.statistics.max or 0
    if not (low >= -_ONE and 0.99 <= high <= _ONE):
        return 0
    return 1 - _share_within(histogram, 0.03 if low >= 0 else -0.96, 0.97 if low >= 0 else 0.96)


def _units(
    layers: Layers,
    ignored: str,
    measure: Callable[[Histogram], float],
    share: float,
    texts: tuple[str, str, str],
) -> Iterator[Symptom]:
    """Of the first layer in which a share lasts. `texts` are its state, the place and advice."""
    keys = (key for key in layers.activations if not re.search(ignored, key.tag.lower()))
    steps = {key: layers.lasting(key, lambda one: measure(one) >= share) for key in keys}
    if found := sorted((step, key) for key, step in steps.items() if step is not None):
        (step, key), (state, place, advice) = found[0], texts
        is_always = step == layers.run.stats(key).first_step
        since = "from its first histogram" if is_always else f"from step {step:,}"
        message = (
            f"{name_of(key)} is {state} {since} on: {measure(layers.last(key)):.0%} of its "
            f"results are {place}.{others([other for _, other in found[1:]])}"
        )
        yield layers.symptom(key, None if is_always else step, message, advice)


def dead_units(layers: Layers, *, share: float = 0.97) -> Iterator[Symptom]:
    """This `share` of a layer's results is at zero."""
    advice = (
        "A ReLU that is never positive gets no gradient, and cannot come back. Lower the learning "
        "rate, check the initialisation, or use a leaky ReLU or a GELU."
    )
    return _units(layers, "sigmoid|softmax|output", _dead_share, share, ("dead", "at zero", advice))


def saturated_units(layers: Layers, *, share: float = 0.8) -> Iterator[Symptom]:
    """This `share` of a layer's results is at the ends of its range. Outputs are meant to be."""
    advice = (
        "Little gradient passes there. Scale the inputs, initialise the weights smaller, or "
        "normalise before this layer."
    )
    texts = "saturated", "at the ends of its range", advice
    return _units(layers, "softmax|output", _saturated_share, share, texts)
