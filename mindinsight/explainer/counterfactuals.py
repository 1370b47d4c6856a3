"""Hierarchical occlusion: a greedy search over windows, and then over smaller ones within those."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import product
from typing import Any, NamedTuple, get_args

import numpy as np

from mindinsight.collect.options import positive
from mindinsight.core.errors import InvalidValueError
from mindinsight.explainer import pictures
from mindinsight.explainer.inputs import (
    BATCH_SIZE,
    Activation,
    columns,
    examining,
    images_of,
    pieces,
    predictions,
)
from mindinsight.frameworks.adapter import adapter
from mindinsight.model.explanation import Counterfactual, CounterfactualLayer, Goal
from mindinsight.model.series import Array

THRESHOLD = 0.5
"""A label is predicted if its probability is above this."""

_LAYERS, _STRIDES_A_WINDOW, _BLURS_A_SIDE = 3, 5, 25
_MOST_PARTS = 3
"""With four windows of half its side, a box would be no smaller."""


class _Box(NamedTuple):
    left: int
    top: int
    width: int
    height: int

    def windows(self, side: int) -> list[_Box]:
        """From edge to edge."""
        stride = max(side // _STRIDES_A_WINDOW, 1)
        tops, lefts = (
            sorted({*range(start, start + size - side, stride), start + size - side})
            for start, size in ((self.top, self.height), (self.left, self.width))
        )
        return [_Box(left, top, side, side) for top, left in product(tops, lefts)]

    @property
    def region(self) -> tuple[Any, ...]:
        return (
            ...,
            slice(self.top, self.top + self.height),
            slice(self.left, self.left + self.width),
        )


class _Search:
    """Uncovers or covers boxes, until the probability has crossed the threshold."""

    def __init__(
        self,
        probabilities: Callable[[Array], Array],
        image: Array,
        cover: Array,
        goal: Goal,
        batch_size: int,
    ) -> None:
        self._probabilities, self.goal, self._batch_size = probabilities, goal, batch_size
        self._canvas, self._source = (cover, image) if goal == "keep" else (image, cover)

    def layers(self) -> Iterator[CounterfactualLayer]:
        height, width = self._canvas.shape[1:]
        side, whole = min(height, width) // 2, _Box(0, 0, width, height)
        # Twice the windows that would cover the image, since a greedy choice overlaps.
        most = 2 * -(-height // side) * -(-width // side)
        if (found := self._grow([], whole.windows(side), most)) is None:
            return
        boxes, probability = found
        yield CounterfactualLayer(probability, list(map(list, boxes)))
        for _ in range(_LAYERS - 1):
            parents, before = [box for box in boxes if box.width == side], boxes
            if not (side := side // 2):
                return
            for parent in parents:
                others = [box for box in boxes if box != parent]
                if found := self._grow(others, parent.windows(side), _MOST_PARTS):
                    boxes, probability = found
            if boxes == before:
                return
            yield CounterfactualLayer(probability, list(map(list, boxes)))

    def _grow(
        self, boxes: list[_Box], windows: list[_Box], most: int
    ) -> tuple[list[_Box], float] | None:
        """Adds the best window, again and again. None if `most` of them are not enough."""
        boxes, canvas = list(boxes), self._painted(self._canvas, boxes)
        probability = float(self._probabilities(canvas[None])[0])
        while (probability > THRESHOLD) != (self.goal == "keep"):
            if (most := most - 1) < 0 or not windows:
                return None
            tried = np.concatenate(
                [
                    self._probabilities(
                        np.stack([self._painted(canvas, [w]) for w in windows[part]])
                    )
                    for part in pieces(len(windows), self._batch_size)
                ]
            )
            best = tried.argmax() if self.goal == "keep" else tried.argmin()
            boxes.append(windows.pop(best))
            canvas, probability = self._painted(canvas, boxes[-1:]), float(tried[best])
        return boxes, probability

    def _painted(self, canvas: Array, boxes: Sequence[_Box]) -> Array:
        copy = canvas.copy()
        for box in boxes:
            copy[box.region] = self._source[box.region]
        return copy


class HierarchicalOcclusion:
    """Finds a small region that keeps a prediction, and one whose removal changes it.

    Windows begin at half the shorter side, and are halved twice: to 28 pixels of 224.
    """

    def __init__(
        self, network: Any, activation_fn: Activation | None, *, batch_size: int = BATCH_SIZE
    ) -> None:
        self._adapter, self._activation = adapter(network), activation_fn
        self._batch_size = positive("batch_size", batch_size)

    def __call__(self, image: Any, label: int) -> list[Counterfactual]:
        """For one image as (channels, height, width), and a label that is predicted for it.

        There are none if the prediction stands even when the whole image is covered.
        """
        pixels = self._adapter.array(image)
        [pixels] = images = images_of(pixels[None] if pixels.ndim == 3 else pixels[:1])
        if min(pixels.shape[1:]) < 2:
            raise InvalidValueError(f"An image of the shape {pixels.shape} has no parts.")

        def probabilities(batch: Array) -> Array:
            scores = predictions(self._adapter, batch, self._activation, self._batch_size)
            return columns(scores, np.array([label]))[:, 0]

        with examining(self._adapter):
            if not (probability := probabilities(images)[0]) > THRESHOLD:
                raise InvalidValueError(
                    f"The class {label} is not predicted: its probability is {probability:.3g}."
                )
            for name, cover in _covers(pixels):
                if probabilities(cover[None])[0] > THRESHOLD:
                    continue
                searches = (
                    _Search(probabilities, pixels, cover, goal, self._batch_size)
                    for goal in get_args(Goal)
                )
                found = (
                    Counterfactual(label, one.goal, name, list(one.layers())) for one in searches
                )
                return [one for one in found if one.layers]
        return []


def _covers(image: Array) -> Iterator[tuple[str, Array]]:
    """A blur hides shapes. Where a colour is the evidence, only a plain cover hides it."""
    from scipy.ndimage import gaussian_filter

    radius = max(round(min(image.shape[1:]) / _BLURS_A_SIDE), 1)
    yield f"gaussian:{radius}", gaussian_filter(image, (0, radius, radius), mode="nearest")
    typical, shown = np.median(image, axis=(1, 2), keepdims=True), pictures.colours(image)
    colour = pictures.levels(pictures.colours(typical), shown).tobytes().hex()
    yield f"#{colour}", np.broadcast_to(typical, image.shape).astype(image.dtype)
