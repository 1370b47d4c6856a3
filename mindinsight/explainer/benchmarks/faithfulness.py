"""Do the pixels that a map marks move the score?"""

from __future__ import annotations

import math

import numpy as np

from mindinsight.explainer.benchmarks.base import Benchmark, Exhibit, chosen, correlation
from mindinsight.explainer.inputs import Activation, columns, pieces, predictions
from mindinsight.explainer.methods.base import Method
from mindinsight.model.series import Array


class Faithfulness(Benchmark):
    """The more salient half of the pixels is cut into groups, the most salient first.

    `NaiveFaithfulness` sets each group to 0 alone, and correlates its saliency with the fall of
    the score. `DeletionAUC` removes one group after the other and `InsertionAUC` adds them to a
    blank image. Those two take the mean change of the score. Each result f becomes (1 + f) / 2.
    """

    def __init__(
        self, num_labels: int, activation_fn: Activation | None, metric: str = "NaiveFaithfulness"
    ) -> None:
        self._metric = chosen(metric, ("NaiveFaithfulness", "DeletionAUC", "InsertionAUC"))
        super().__init__(num_labels, metric)
        self._activation = activation_fn

    def scores(self, exhibit: Exhibit) -> Array:
        asked = exhibit.questions
        found = [
            self._figure(exhibit.method, asked.images[row], target, saliency)
            for row, target, saliency in zip(asked.rows, asked.targets, exhibit.saliency)
        ]
        return np.array([(1 + figure) / 2 for figure in found])

    def _figure(self, method: Method, image: Array, target: int, saliency: Array) -> float:
        count = math.isqrt(saliency.size)
        # Ties are broken at random, since the order of rows would favour the image's top.
        ties = np.random.default_rng(0).permutation(saliency.size)
        ranks = np.lexsort((ties, -saliency.ravel())).argsort().reshape(saliency.shape)
        groups = ranks // max(saliency.size // 2 // count, 1)
        is_naive = self._metric == "NaiveFaithfulness"
        # Before the first group, nothing is touched.
        numbers, outputs = np.arange(-1, count)[:, None, None, None], []
        for part in pieces(count + 1, method.batch_size):
            touched = groups == numbers[part] if is_naive else groups <= numbers[part]
            shown = image * (touched if self._metric == "InsertionAUC" else ~touched)
            scores = predictions(method.adapter, shown, self._activation, method.batch_size)
            outputs.append(columns(scores, np.array([target]))[:, 0])
        start, *changed = np.concatenate(outputs)
        if is_naive:
            importance = np.bincount(groups.ravel(), saliency.ravel())[:count]
            return -correlation(importance, np.array(changed))
        gain = float(np.mean(changed) - start)
        return gain if self._metric == "InsertionAUC" else -gain
