"""How a classifier is trained: the habits of healthy trainings, and the faults."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np


class Plan(NamedTuple):
    """`schedule` and `delay` take the share of the steps that is done. `fault_at` is one too."""

    steps: int = 400
    batch: int = 32
    examples: int = 1440
    order: str = "shuffled"
    has_random_labels: bool = False
    schedule: Callable = lambda done: 1
    adam_rate: float = 0
    """With this, Adam takes the place of the model's optimizer."""
    decay: float = 0
    activation: str = "relu"
    extra_depth: int = 0
    initial: Callable = lambda name, values: values
    left_out: tuple = ()
    detached_before: str = ""
    has_softmax: bool = False
    sign: int = 1
    accumulates: bool = False
    half_factor: float = 0
    """The logits pass through float16, and the loss is weighted so."""
    is_scaled: bool = False
    event: str = ""
    """What happens at `fault_at`."""
    fault_at: float = 0.6
    delay: Callable = lambda done: 0
    leaked_bytes: int = 0
    is_profiled: bool = False


def _cosine(done):
    return (1 + math.cos(math.pi * done)) / 2


HABITS = {
    "constant": Plan(),
    "warm-up": Plan(schedule=lambda done: 2 * min(done / 0.15, 1) * _cosine(done)),
    "cosine-restarts": Plan(steps=600, schedule=lambda done: 2 * _cosine(done * 3.5 % 1)),
    "step-decay": Plan(schedule=lambda done: 0.2 ** int(done * 3)),
    "linear-to-zero": Plan(schedule=lambda done: 1 - done),
    "small-batches": Plan(steps=800, batch=4, schedule=lambda done: 0.3),
    "large-batches": Plan(steps=200, batch=240),
    "resumed": Plan(event="resume"),
    "loss-scaling": Plan(half_factor=1, is_scaled=True),
    "tanh": Plan(activation="tanh"),
    "short": Plan(steps=60),
}


def _scaled(factor):
    return lambda name, values: values * factor if values.ndim > 1 else values


def _negative_bias(name, values):
    is_last = name in ("hidden0.bias", "norm0.bias", "norm0.beta")
    return values - 10 if is_last else values


_BLOW_UP = ("large-update", "gradient-growth", "weight-growth", "loss-divergence", "non-finite")
FAULTS = {
    "high-rate": (
        Plan(schedule=lambda done: 300),
        (*_BLOW_UP, "loss-spike", "gradient-spike", "dead-units"),
    ),
    "low-rate": (Plan(schedule=lambda done: 1e-4), ("small-update", "no-learning")),
    "endless-warm-up": (
        Plan(schedule=lambda done: math.exp(25 * max(done - 0.5, 0))),
        ("learning-rate-rise",),
    ),
    "rate-runs-out": (Plan(schedule=lambda done: max(1 - 4 * done, 0)), ("zero-learning-rate",)),
    "no-zero-grad": (Plan(accumulates=True), ("gradients-add-up", "gradient-growth")),
    "wrong-sign": (Plan(sign=-1), ("loss-divergence", "gradient-growth")),
    "left-out-layer": (Plan(left_out=("hidden0.weight", "hidden0.bias")), ("frozen-weight",)),
    "detached": (Plan(detached_before="head"), ("frozen-weight", "vanishing-gradient")),
    "random-labels": (
        Plan(has_random_labels=True),
        ("no-learning", "no-generalisation", "overfitting"),
    ),
    "sorted-data": (Plan(order="sorted"), ("epoch-pattern",)),
    "never-shuffled": (Plan(order="fixed"), ("epoch-pattern",)),
    "few-examples": (Plan(examples=64), ("overfitting",)),
    "softmax-twice": (Plan(steps=600, has_softmax=True), ("double-softmax", "plateau")),
    "zero-weights": (
        Plan(initial=lambda name, values: np.zeros_like(values)),
        ("dead-units", "vanishing-gradient", "frozen-weight", "no-learning"),
    ),
    "huge-weights": (Plan(initial=_scaled(100), activation="tanh"), ("saturated-units",)),
    "negative-bias": (Plan(initial=_negative_bias), ("dead-units",)),
    "deep-sigmoids": (Plan(activation="sigmoid", extra_depth=10), ("vanishing-gradient",)),
    "strong-decay": (Plan(decay=1), ("weight-collapse", "no-learning")),
    "float16-unscaled": (
        Plan(half_factor=1e-7),
        ("vanishing-gradient", "frozen-weight", "no-learning"),
    ),
    "overflowing-gradient": (
        Plan(half_factor=1, is_scaled=True, event="poison"),
        ("loss-scale-collapse",),
    ),
    "nan-input": (Plan(event="nan"), ("non-finite",)),
    "corrupt-batch": (
        Plan(event="corrupt"),
        ("loss-spike", "gradient-spike", "layer-spike", "large-update"),
    ),
    "optimizer-lost": (
        Plan(batch=240, adam_rate=0.01, event="lose optimizer"),
        ("resume-jump",),
    ),
    "weights-lost": (Plan(event="lose weights"), ("resume-jump",)),
    "hang": (Plan(event="hang"), ("stalled",)),
    "leak": (Plan(delay=lambda done: 0.03, leaked_bytes=1 << 20), ("memory-growth",)),
    "slowing-loader": (Plan(delay=lambda done: 0.06 * done**2), ("falling-throughput",)),
    "slow-loader": (Plan(steps=60, delay=lambda done: 0.05, is_profiled=True), ("input-bound",)),
}
"""Each with the rules that describe it or its direct symptom."""
