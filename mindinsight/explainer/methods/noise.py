"""Methods made of random numbers."""

from __future__ import annotations

from typing import Any

import numpy as np

from mindinsight.collect.options import checked, positive
from mindinsight.core.errors import InvalidValueError
from mindinsight.core.progress import Report
from mindinsight.explainer.inputs import pieces
from mindinsight.explainer.methods.base import Attribution, Method, Questions, silent
from mindinsight.formats.explanation_log import RANDOM


class SmoothGrad(Method):
    """The mean of another method's maps over noisy copies of an image.

    `noise` is its standard deviation, as a share of the image's range.
    """

    def __init__(
        self, explainer: Method, samples: int = 25, noise: float = 0.15, *, seed: int = 0
    ) -> None:
        super().__init__(checked("explainer", explainer, Method).network, explainer.batch_size)
        if not noise >= 0:
            raise InvalidValueError(f"noise must be 0 or more, not {noise}.")
        self.name = f"Smooth{explainer.name}"
        self._explainer, self._samples = explainer, positive("samples", samples)
        self._noise, self._seed = noise, seed

    def answer(self, questions: Questions, report: Report = silent) -> Attribution:
        rows, means = np.unique(questions.rows), []
        for done, row in enumerate(rows):
            image, classes = questions.images[row], questions.targets[questions.rows == row]
            random, sums = np.random.default_rng(self._seed), [np.zeros(()), np.zeros(())]
            for part in pieces(self._samples, self.batch_size):
                count = part.stop - part.start
                noise = random.normal(0, self._noise * np.ptp(image), (count, *image.shape))
                noisy = Questions.of((image + noise).astype(image.dtype), [classes] * count)
                found = self._explainer.answer(noisy)
                for place, maps in enumerate((found.values, found.saliency)):
                    sums[place] = sums[place] + maps.reshape(count, -1, *maps.shape[1:]).sum(0)
                report((done + part.stop / self._samples) / len(rows))
            means.append([(one / self._samples).astype(image.dtype) for one in sums])
        values, saliency = map(np.concatenate, zip(*means))
        return Attribution(values, saliency)


class RandomMap(Method):
    """Noise that is new at each call: what a benchmark gives for a map that knows nothing."""

    def __init__(self, network: Any, *, seed: int = 0) -> None:
        super().__init__(network)
        self.name, self._random = RANDOM, np.random.default_rng(seed)

    def answer(self, questions: Questions, report: Report = silent) -> Attribution:
        shape = (len(questions), 1, *questions.images.shape[2:])
        report(1)
        return Attribution.of(self._random.random(shape, np.float32))
