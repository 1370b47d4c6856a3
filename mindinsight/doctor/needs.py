"""The data that each of the doctor's own rules needs before it can find anything."""

from __future__ import annotations

from collections.abc import Callable, Collection
from typing import NamedTuple

from mindinsight.doctor.layers import Layers
from mindinsight.doctor.results import Need
from mindinsight.doctor.roles import Role

MIN_LOSS_POINTS = 20
"""With fewer, the rules about a loss's trend stay silent."""


class _Requirement(NamedTuple):
    text: str
    is_met: Callable[[Layers], object]
    rules: tuple[str, ...]


def _has(role: Role, points: int) -> Callable[[Layers], object]:
    return lambda layers: layers.vitals.track(role, points)


def _has_validation(layers: Layers) -> object:
    return layers.vitals.track("validation_loss", 5) or layers.vitals.track("validation_score", 5)


def _has_long_loss(layers: Layers) -> bool:
    loss = layers.vitals.loss
    return loss is not None and loss.track.count >= MIN_LOSS_POINTS


REQUIREMENTS: dict[Need, _Requirement] = {
    "loss": _Requirement(
        "a training loss that is meant to fall",
        lambda layers: layers.vitals.loss,
        ("zero-loss", "loss-spike", "loss-divergence", "resume-jump"),
    ),
    "long_loss": _Requirement(
        f"{MIN_LOSS_POINTS} points of a training loss that is meant to fall",
        _has_long_loss,
        ("no-learning", "plateau", "double-softmax", "epoch-pattern"),
    ),
    "validation": _Requirement(
        "five values of a validation loss or score",
        lambda layers: layers.vitals.loss and _has_validation(layers),
        ("overfitting",),
    ),
    "validation_loss": _Requirement(
        "five values of a validation loss",
        lambda layers: _has_long_loss(layers) and layers.vitals.track("validation_loss", 5),
        ("no-generalisation",),
    ),
    "learning_rate": _Requirement(
        "the learning rate",
        _has("learning_rate", 3),
        ("zero-learning-rate", "learning-rate-rise"),
    ),
    "loss_scale": _Requirement("the loss scale", _has("loss_scale", 3), ("loss-scale-collapse",)),
    "gradient_norm": _Requirement(
        "the gradient norm", _has("gradient_norm", 20), ("gradients-add-up",)
    ),
    "memory": _Requirement("the memory in use", _has("memory", 10), ("memory-growth",)),
    "timing": _Requirement(
        "20 points of a curve",
        lambda layers: layers.vitals.clock and layers.vitals.clock.count >= 20,
        ("falling-throughput",),
    ),
    "gradients": _Requirement(
        "gradient norms or histograms",
        lambda layers: layers.gradient_sizes or layers.total_gradient,
        ("gradient-growth",),
    ),
    "layer_gradients": _Requirement(
        "each layer's gradient, as a GradientMonitor records it",
        lambda layers: layers.is_monitored or layers.gradient_sizes,
        ("vanishing-gradient",),
    ),
    "weights": _Requirement(
        "histograms of the weights, or a GradientMonitor",
        lambda layers: layers.is_monitored or layers.weights,
        ("weight-growth", "weight-collapse", "frozen-weight"),
    ),
    "activations": _Requirement(
        "histograms of the activations",
        lambda layers: layers.activations,
        ("dead-units", "saturated-units"),
    ),
}


def unmet_needs(layers: Layers) -> list[Need]:
    return [need for need, requirement in REQUIREMENTS.items() if not requirement.is_met(layers)]


def rules_of(need: Need, off: Collection[str]) -> list[str]:
    """The rules that are switched on and have this need."""
    return [rule for rule in REQUIREMENTS[need].rules if rule not in off]
