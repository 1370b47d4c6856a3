"""What all benchmarks share. A score runs from 0 to 1, and more is better."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mindinsight.collect.options import checked, positive
from mindinsight.core.errors import InvalidValueError
from mindinsight.explainer.inputs import examining
from mindinsight.explainer.methods.base import Method, Questions
from mindinsight.frameworks.arrays import snapshot
from mindinsight.model.series import Array


@dataclass(frozen=True, eq=False)
class Exhibit:
    """A method's maps for some questions. `masks` mark the objects, and are empty if unknown."""

    method: Method
    questions: Questions
    saliency: Array
    masks: Array | None = None


class Benchmark(ABC):
    """A score is NaN where it has no meaning, and is then left out of every mean."""

    def __init__(self, num_labels: int | None = None, metric: str = "") -> None:
        self.num_labels = None if num_labels is None else positive("num_labels", num_labels)
        self.name = f"{type(self).__name__}/{metric}".rstrip("/")
        """What a log calls it."""

    def evaluate(
        self, explainer: Method, inputs: Any, targets: Any, saliency: Any = None, mask: Any = None
    ) -> Array:
        """A score for each image. `saliency` spares making the maps again."""
        questions = Questions.of(inputs, targets)
        with examining(checked("explainer", explainer, Method).adapter):
            made = explainer.answer(questions).saliency if saliency is None else saliency
            masks = None if mask is None else _planes("mask", mask, questions) != 0
            maps = _planes("saliency", made, questions)
            return self.scores(Exhibit(explainer, questions, maps, masks))

    @abstractmethod
    def scores(self, exhibit: Exhibit) -> Array:
        """One for each question. The caller has put the network into evaluation mode."""


def _planes(name: str, given: Any, questions: Questions) -> Array:
    values, size = snapshot(given).values, questions.images.shape[2:]
    if values.shape[-2:] != size or values.size != len(questions) * size[0] * size[1]:
        expected = (len(questions), 1, *size)
        raise InvalidValueError(f"Expected a {name} of the shape {expected}, not {values.shape}.")
    return values.reshape(-1, *size)


def chosen(metric: str, metrics: Sequence[str]) -> str:
    if metric not in metrics:
        raise InvalidValueError(f"There is no metric {metric!r}. Use one of: {', '.join(metrics)}.")
    return metric


def correlation(first: Array, second: Array) -> float:
    """Pearson's, and 0 if either is constant."""
    if not np.ptp(first) or not np.ptp(second):
        return 0.0
    return float(np.corrcoef(first.ravel(), second.ravel())[0, 1])
