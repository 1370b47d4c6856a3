"""What all methods share: how they are called, and what they give."""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from mindinsight.collect.options import positive
from mindinsight.core.errors import InvalidValueError
from mindinsight.core.progress import Report, reporting
from mindinsight.explainer import pictures
from mindinsight.explainer.inputs import BATCH_SIZE, examining, images_of, targets_of
from mindinsight.frameworks.adapter import adapter
from mindinsight.model.series import Array


@dataclass(frozen=True, eq=False)
class Attribution:
    """Arrays with a row for each image and target, the targets of one image side by side.

    `values` are signed, as (rows, channels or 1, height, width). `saliency` is what is drawn and
    scored, as (rows, height, width). `completeness_error` is only Integrated Gradients'.
    """

    values: Array
    saliency: Array
    completeness_error: Array | None = None

    @staticmethod
    def of(values: Array, completeness_error: Array | None = None) -> Attribution:
        return Attribution(values, np.abs(values).max(axis=1), completeness_error)


@dataclass(frozen=True, eq=False)
class Questions:
    """Which pixels of `images[rows[i]]` speak for the class `targets[i]`? `rows` never falls."""

    images: Array
    rows: Array
    targets: Array

    @staticmethod
    def of(inputs: Any, targets: Any) -> Questions:
        classes = targets_of(targets, len(images := images_of(inputs)))
        return Questions(images, np.arange(len(images)).repeat(classes.shape[1]), classes.ravel())

    def __len__(self) -> int:
        return len(self.rows)


def silent(_: float) -> None:
    """Reports no progress."""


class Method(ABC):
    """No more than `batch_size` images go through the network at once. It is left as it was."""

    def __init__(self, network: Any, batch_size: int = BATCH_SIZE) -> None:
        self.network, self.adapter = network, adapter(network)
        self.batch_size = positive("batch_size", batch_size)
        self.name = type(self).__name__
        """What a log calls it."""

    def __call__(
        self,
        inputs: Any,
        targets: Any,
        ret: Literal["tensor", "image"] = "tensor",
        show: bool | None = None,
    ) -> Any:
        """Saliency maps, as a tensor of the shape (N, K, height, width).

        Args:
            inputs: Images as (N, channels, height, width).
            targets: One class, one for each image, or K for each as (N, K).
            ret: With `image`, a list for each image of K Pillow images, the map laid over it.
            show: Also display those.
        """
        if ret not in ("tensor", "image"):
            raise InvalidValueError(f"ret must be 'tensor' or 'image', not {ret!r}.")
        images = images_of(inputs)
        saliency = self.attribute(images, targets).saliency
        maps = saliency.reshape(len(images), -1, *saliency.shape[1:])
        if show or ret == "image":
            drawn = [[pictures.overlay(x, one) for one in row] for x, row in zip(images, maps)]
            if show:
                pictures.display(drawn)
        return drawn if ret == "image" else self.adapter.tensor(maps)

    def attribute(self, inputs: Any, targets: Any, progress: Report | None = None) -> Attribution:
        """The signed values too. `progress` gets the share that is done, in place of a bar."""
        questions = Questions.of(inputs, targets)
        with examining(self.adapter), reporting(self.name, progress) as report:
            return self.answer(questions, report)

    @abstractmethod
    def answer(self, questions: Questions, report: Report = silent) -> Attribution:
        """The caller has put the network into evaluation mode."""
