"""Does a map change with what it should, and stay with what it should not?"""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from mindinsight.collect.options import checked
from mindinsight.explainer.benchmarks.base import Benchmark, Exhibit, correlation
from mindinsight.explainer.inputs import Activation, examining, images_of, predictions
from mindinsight.explainer.methods.base import Method, Questions
from mindinsight.model.series import Array

_PERTURBATIONS, _RADIUS = 10, 0.2
_MOST_CHANGE, _HALVINGS = 0.1, 6


class Robustness(Benchmark):
    """exp(−‖change of the map‖ / ‖map‖), for the worst of ten slightly noisy images.

    The noise is uniform within ±0.2. It is halved while it moves the probabilities by over 0.1,
    since a map should change when the prediction does.
    """

    def __init__(self, num_labels: int, activation_fn: Activation | None, *, seed: int = 0) -> None:
        super().__init__(num_labels)
        self._activation, self._seed = activation_fn, seed

    def scores(self, exhibit: Exhibit) -> Array:
        method, asked = exhibit.method, exhibit.questions
        random, changes = np.random.default_rng(self._seed), []

        def outputs(images: Array) -> Array:
            return predictions(method.adapter, images, self._activation, method.batch_size)

        original = outputs(asked.images)
        for _ in range(_PERTURBATIONS):
            noise = random.uniform(-_RADIUS, _RADIUS, asked.images.shape).astype(asked.images.dtype)
            for _ in range(_HALVINGS):
                moved = np.linalg.norm(outputs(asked.images + noise) - original, axis=1)
                if not (is_strong := moved > _MOST_CHANGE).any():
                    break
                noise[is_strong] /= 2
            saliency = method.answer(replace(asked, images=asked.images + noise)).saliency
            changes.append(np.linalg.norm(saliency - exhibit.saliency, axis=(1, 2)))
        sizes = np.linalg.norm(exhibit.saliency, axis=(1, 2))
        return np.asarray(np.exp(-np.max(changes, 0) / np.where(sizes, sizes, np.nan)), np.float64)


class ClassSensitivity(Benchmark):
    """(1 − correlation) / 2 between the maps of the likeliest and the least likely class."""

    def __init__(self) -> None:
        super().__init__()

    def evaluate(self, explainer: Method, inputs: Any, *_: Any, **__: Any) -> Array:
        """A score for each image. It takes no targets."""
        with examining(checked("explainer", explainer, Method).adapter):
            return self._of_images(explainer, images_of(inputs))

    def scores(self, exhibit: Exhibit) -> Array:
        scores: Array = self._of_images(exhibit.method, exhibit.questions.images)
        return scores[exhibit.questions.rows]

    def _of_images(self, method: Method, images: Array) -> Array:
        outputs = predictions(method.adapter, images, None, method.batch_size)
        ends = np.stack([outputs.argmax(axis=1), outputs.argmin(axis=1)], axis=1)
        maps = method.answer(Questions.of(images, ends)).saliency
        return np.array([(1 - correlation(*pair)) / 2 for pair in zip(maps[::2], maps[1::2])])


class WeightRandomization(Benchmark):
    """1 − |rank correlation| with the map of a network whose weights are shuffled in each layer.

    A method that scores low draws the image, and not what the network has learnt.
    """

    def __init__(self, *, seed: int = 0) -> None:
        super().__init__()
        self._seed = seed

    def scores(self, exhibit: Exhibit) -> Array:
        from scipy.stats import rankdata

        adapter, random = exhibit.method.adapter, np.random.default_rng(self._seed)
        with adapter.borrowed() as load:
            for name, tensor in adapter.state().items():
                if len(tensor.shape) > 1 and (values := adapter.array(tensor)).dtype.kind == "f":
                    load({name: random.permutation(values.ravel()).reshape(values.shape)})
            untrained = exhibit.method.answer(exhibit.questions).saliency
        return np.array(
            [
                1 - abs(correlation(rankdata(own), rankdata(other))) if np.ptp(own) else np.nan
                for own, other in zip(exhibit.saliency, untrained)
            ]
        )
