"""Methods that take the gradient of a class's score."""

from __future__ import annotations

import logging
from typing import Any, ClassVar

import numpy as np

from mindinsight.collect.options import positive
from mindinsight.core.errors import InvalidValueError
from mindinsight.core.progress import Report
from mindinsight.explainer.inputs import BATCH_SIZE, pieces, predictions
from mindinsight.explainer.methods.base import Attribution, Method, Questions, silent
from mindinsight.explainer.pictures import resized
from mindinsight.frameworks.adapter import Rectifier
from mindinsight.model.series import Array

_log = logging.getLogger("mindinsight")


class Gradient(Method):
    """The gradient with respect to the image."""

    def answer(self, questions: Questions, report: Report = silent) -> Attribution:
        values = []
        for part in pieces(len(questions), self.batch_size):
            batch = self.adapter.tensor(questions.images[questions.rows[part]])
            values.append(self._values(batch, questions.targets[part]))
            report(part.stop / len(questions))
        return Attribution.of(np.concatenate(values))

    def _values(self, batch: Any, targets: Array) -> Array:
        return self.adapter.array(self.adapter.backward(batch, targets).gradient)


class _Rectified(Gradient):
    _RULE: ClassVar[Rectifier]
    _has_warned = False

    def _values(self, batch: Any, targets: Array) -> Array:
        with self.adapter.rectifying(self._RULE) as calls:
            values = super()._values(batch, targets)
        if not calls and not self._has_warned:
            self._has_warned = True
            _log.warning("%s met no ReLU in the network, so it equals Gradient.", self.name)
        return values


class Deconvolution(_Rectified):
    """Each ReLU hands back the positive gradients, whatever its input was."""

    _RULE = "deconvolution"


class GuidedBackprop(_Rectified):
    """Each ReLU hands back the positive gradients, where its input was positive."""

    _RULE = "guided"


class GradCAM(Gradient):
    """A layer's channels, each weighted by its mean gradient, at the size of the image.

    `layer` is a dotted name, most often of the last convolutional block. Empty, it is the input.
    """

    def __init__(self, network: Any, layer: str = "", *, batch_size: int = BATCH_SIZE) -> None:
        super().__init__(network, batch_size)
        self.layer = layer
        self._layer = self.adapter.layer(layer) if layer else None

    def _values(self, batch: Any, targets: Array) -> Array:
        activation, gradient = self.adapter.backward(batch, targets, self._layer)
        if len(shape := tuple(activation.shape)) != 4:
            raise InvalidValueError(
                f"GradCAM needs a layer that gives (N, channels, height, width), but "
                f"{self.layer!r} gives {shape}."
            )
        weights = gradient.mean((2, 3)).reshape((*shape[:2], 1, 1))
        maps = np.maximum(self.adapter.array((weights * activation).sum(1)), 0)
        return resized(maps[:, None], *batch.shape[2:])


class IntegratedGradients(Method):
    """The mean gradient on the straight way from a baseline, times the distance from it.

    The values should add up to the difference of the two scores. By how much they miss it, as a
    share of that difference, is the `completeness_error`. More `steps` make it smaller.
    """

    def __init__(
        self, network: Any, steps: int = 50, baseline: Any = 0.0, *, batch_size: int = BATCH_SIZE
    ) -> None:
        super().__init__(network, batch_size)
        from scipy.special import roots_legendre

        places, weights = roots_legendre(positive("steps", steps))
        self._places, self._weights = (places + 1) / 2, weights / 2
        self._baseline = self.adapter.array(baseline)

    def answer(self, questions: Questions, report: Report = silent) -> Attribution:
        adapter, images, steps = self.adapter, questions.images, len(self._places)
        try:
            baselines = np.broadcast_to(self._baseline, (1, *images.shape[1:])).astype(images.dtype)
        except ValueError:
            raise InvalidValueError(
                f"Expected a baseline that fits one image of the shape {images.shape[1:]}, "
                f"not {self._baseline.shape}."
            ) from None
        distances = (images - baselines)[questions.rows]
        sums, start = np.zeros(distances.shape), adapter.tensor(baselines)
        # A batch runs on into the next question's steps, so that each is full.
        for part in pieces(len(questions) * steps, self.batch_size):
            owners, numbers = np.divmod(np.arange(part.start, part.stop), steps)
            own = slice(owners[0], owners[-1] + 1)
            belongs = owners[:, None] == np.arange(own.start, own.stop)
            ways = adapter.tensor(distances[own].reshape(belongs.shape[1], -1))
            offsets = adapter.tensor(belongs * self._places[numbers, None]) @ ways
            batch = start + offsets.reshape((-1, *images.shape[1:]))
            gradient = adapter.backward(batch, questions.targets[owners]).gradient
            weights = adapter.tensor(belongs.T * self._weights[numbers])
            added = adapter.array(weights @ gradient.reshape((len(owners), -1)))
            sums[own] += added.reshape(sums[own].shape)
            report(part.stop / (len(questions) * steps))
        values = sums * distances
        scores = predictions(adapter, np.concatenate([images, baselines]), None, self.batch_size)
        gains = scores[questions.rows, questions.targets] - scores[-1, questions.targets]
        missed = np.abs(values.sum(axis=(1, 2, 3)) - gains)
        errors = missed / np.maximum(np.abs(gains), np.finfo(np.float32).eps)
        return Attribution.of(values.astype(images.dtype), errors)
