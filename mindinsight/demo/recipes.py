"""The demo's runs."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

BATCH_SIZE = 32
STEPS_PER_EPOCH = 50


@dataclass(frozen=True)
class Recipe:
    """`learning_rate` maps the share of the training that is done to the rate."""

    name: str
    note: str
    optimizer: str
    learning_rate: Callable[[float], float]
    epochs: int = 8
    resumes_after_epoch: int | None = None
    """The last epochs are trained again, from the weights that this epoch ended with."""
    captured: range = range(0)
    """These steps run in PyNative mode, and leave a dump of the last few before a NaN."""

    @property
    def steps(self) -> int:
        repeated = self.epochs - self.resumes_after_epoch if self.resumes_after_epoch else 0
        return (self.epochs + repeated) * STEPS_PER_EPOCH


FINISHED = (
    Recipe(
        "adam/cosine",
        "Adam, with a short warm-up and a cosine decay.",
        "Adam",
        lambda done: 0.008 * min(done / 0.05, 1) * (1 + math.cos(math.pi * done)) / 2,
    ),
    Recipe(
        "adam/resumed",
        "Resumed from the weights of epoch 6. The first attempt at the last two epochs is "
        "drawn faintly.",
        "Adam",
        lambda _: 0.002,
        resumes_after_epoch=6,
    ),
    Recipe("sgd/constant", "SGD with momentum, at a constant rate.", "Momentum", lambda _: 0.02),
    Recipe(
        "sgd/diverges",
        "The schedule has a fault: its warm-up never ends, and the rate grows until the loss "
        "is no number any more.",
        "Momentum",
        lambda done: 0.008 * math.exp(40 * max(done - 0.55, 0)),
        epochs=7,
        captured=range(220, 261),
    ),
)
LIVE = Recipe(
    "adam/live",
    "Slowed down to two steps a second, so that it can be watched.",
    "Adam",
    lambda done: 0.004 * (1 - done),
    epochs=16,
)


@dataclass(frozen=True)
class Setting:
    """One run of the sweep."""

    optimizer: str
    learning_rate: float
    seed: int

    @property
    def name(self) -> str:
        return f"sweep/{self.optimizer.lower()}-{self.learning_rate:g}/seed{self.seed}"


SWEEP = tuple(
    itertools.starmap(
        Setting, itertools.product(("Adam", "Momentum"), (0.0005, 0.005, 0.05), (1, 2, 3))
    )
)

_SWEPT = 'name contains "sweep/"'
DUMP = "dump"
MODELS = "models"
"""The run that holds only graphs."""

SLOW_LOADER = "profiled/mindspore-slow-loader"
PROFILES = {
    SLOW_LOADER: "mindspore",
    "profiled/mindspore": "mindspore",
    "profiled/pytorch": "torch",
}
"""The trainings that are profiled, each with its framework."""
SLOW_RANK = "profiled/slow-rank"
EXPLAINED = ("scenes/adam", "scenes/sgd")
"""Both have landscapes, and the first is explained."""
PORTED, GOLDEN = "transformer/port", "transformer/golden"

VIEWS: dict[str, tuple[str, dict[str, Any]]] = {
    "Five trainings": ("scalars", {"where": 'name matches "^(adam|sgd)/"'}),
    "The sweep: every run": ("compare", {"where": _SWEPT, "panel": "parallel", "differing": 1}),
    "The sweep: curves over seeds": (
        "scalars",
        {"where": _SWEPT, "group": ["optimizer", "learning_rate"]},
    ),
    "ResNet-50": ("graph", {"graph.run": MODELS, "graph.name": "resnet50"}),
    "A transformer in mixed precision": (
        "graph",
        {"graph.run": MODELS, "graph.name": "transformer-float16", "graph.precision": 1},
    ),
    "Why is this step slow?": ("profile", {"profile.name": SLOW_LOADER}),
    "Which rank is slow?": ("profile", {"profile.job": SLOW_RANK}),
    "Where did the NaN come from?": ("debug", {"debug.dump": f"sgd/diverges/{DUMP}"}),
    "Where does the port go wrong?": (
        "accuracy",
        {"accuracy.target": PORTED, "accuracy.golden": GOLDEN},
    ),
    "What does the network look at?": ("explain", {"explain.run": EXPLAINED[0]}),
    "Two optimizers' landscapes": ("landscape", {"landscape.runs": EXPLAINED}),
}
"""The views that the demo saves: each one's tab and settings. It opens with the first."""
