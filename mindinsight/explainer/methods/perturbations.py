"""Methods that hide parts of an image, and watch a class's score."""

from __future__ import annotations

from abc import abstractmethod
from collections.abc import Callable
from typing import Any, Union

import numpy as np

from mindinsight.collect.options import positive
from mindinsight.core.errors import InvalidValueError
from mindinsight.core.progress import Report
from mindinsight.explainer.inputs import BATCH_SIZE, Activation, columns, pieces
from mindinsight.explainer.methods.base import Attribution, Method, Questions, silent
from mindinsight.explainer.pictures import stretching
from mindinsight.model.series import Array

Extent = Union[int, tuple[int, int], None]
"""Pixels: one number, or the height and the width."""

_WINDOWS_A_SIDE, _SMALL_WINDOW = 32, 3


class _Perturbing(Method):
    """All classes of one image are answered by the same calls of the network."""

    def __init__(self, network: Any, activation: Activation | None, per_call: int) -> None:
        super().__init__(network, positive("perturbation_per_eval", per_call))
        self._activation = activation

    def answer(self, questions: Questions, report: Report = silent) -> Attribution:
        rows, values = np.unique(questions.rows), []
        for done, row in enumerate(rows):
            classes = questions.targets[questions.rows == row]

            def scores(batch: Any, classes: Array = classes) -> Array:
                outputs = self.adapter.outputs(batch, self._activation)
                return columns(self.adapter.array(outputs), classes)

            def advance(share: float, done: int = done) -> None:
                report((done + share) / len(rows))

            values.append(self._maps(self.adapter.tensor(questions.images[[row]]), scores, advance))
        return Attribution.of(np.concatenate(values)[:, None].astype(questions.images.dtype))

    @abstractmethod
    def _maps(self, image: Any, scores: Callable[[Any], Array], report: Report) -> Array:
        """(classes, height, width) for an image as (1, channels, height, width)."""


class Occlusion(_Perturbing):
    """By how much the score falls when a window is set to 0, averaged over a pixel's windows.

    `window` and `stride` are by default a 32nd of each side, or 3 and 1 for sides up to 32.
    """

    def __init__(
        self,
        network: Any,
        activation_fn: Activation | None = None,
        perturbation_per_eval: int = BATCH_SIZE,
        *,
        window: Extent = None,
        stride: Extent = None,
    ) -> None:
        super().__init__(network, activation_fn, perturbation_per_eval)
        self._windows, self._strides = _pair("window", window), _pair("stride", stride)

    def _maps(self, image: Any, scores: Callable[[Any], Array], report: Report) -> Array:
        rows, across = map(_windows, image.shape[2:], self._windows, self._strides)
        count, original, falls = len(rows) * len(across), scores(image), []
        for part in pieces(count, self.batch_size):
            down, right = np.divmod(np.arange(part.start, part.stop), len(across))
            hidden = self.adapter.tensor(rows[down, None, :, None])
            hidden = hidden * self.adapter.tensor(across[right, None, None, :])
            falls.append(original - scores(image * (1 - hidden)))
            report(part.stop / count)
        grid = np.concatenate(falls).T.reshape(-1, len(rows), len(across))
        maps: Array = (rows / rows.sum(0)).T @ grid @ (across / across.sum(0))
        return maps


def _pair(name: str, extent: Extent) -> tuple[int | None, ...]:
    sides = extent if isinstance(extent, (tuple, list)) else (extent, extent)
    if len(sides) != 2:
        raise InvalidValueError(f"{name} must be one number, or a height and a width.")
    return tuple(None if side is None else positive(name, side) for side in sides)


def _windows(side: int, window: int | None, stride: int | None) -> Array:
    """For each window along a side, which pixels it covers. The last may stick out."""
    usual = side // _WINDOWS_A_SIDE if side > _WINDOWS_A_SIDE else 0
    stride = stride or window or usual or 1
    window = min(window or usual or _SMALL_WINDOW, side)
    if stride > window < side:
        raise InvalidValueError(f"A stride of {stride} leaves gaps between windows of {window}.")
    within = np.arange(side) - np.arange(0, side - window + stride, stride)[:, None]
    return np.asarray((within >= 0) & (within < window), np.float32)


class RISE(_Perturbing):
    """The mean of smooth random masks, each weighted by the score of what it lets through."""

    def __init__(
        self,
        network: Any,
        activation_fn: Activation | None = None,
        perturbation_per_eval: int = BATCH_SIZE,
        *,
        masks: int = 6000,
        cells: int = 10,
        seed: int = 0,
    ) -> None:
        super().__init__(network, activation_fn, perturbation_per_eval)
        self._count, self._cells = positive("masks", masks), positive("cells", cells)
        self._seed = seed

    def _maps(self, image: Any, scores: Callable[[Any], Array], report: Report) -> Array:
        adapter, (height, width) = self.adapter, image.shape[2:]
        random = np.random.default_rng(self._seed)
        grids = random.random((self._count, self._cells, self._cells)) < 0.5
        down, across = (
            _Shifted(self._cells, side, random, self._count) for side in (height, width)
        )
        weighted, plain, total = np.zeros(()), np.zeros(()), np.zeros(())
        for part in pieces(self._count, self.batch_size):
            masks = adapter.tensor(down[part] @ grids[part].astype(np.float32))
            masks = masks @ adapter.tensor(across[part].transpose(0, 2, 1))
            found = scores(image * masks.reshape((-1, 1, height, width))).T
            weights = adapter.tensor(np.concatenate([found, np.ones_like(found[:1])]))
            sums = adapter.array(weights @ masks.reshape((found.shape[1], -1)))
            weighted, plain = weighted + sums[:-1], plain + sums[-1]
            total = total + found.sum(axis=1, keepdims=True)
            report(part.stop / self._count)
        # By chance, some pixels are let through more often than half the time. That is taken out.
        maps = weighted / self._count - total / self._count * (plain / self._count - 0.5)
        return np.asarray(maps).reshape(-1, height, width)


class _Shifted:
    """For each mask, the matrix that stretches its cells over a side, shifted by up to a cell."""

    def __init__(self, cells: int, side: int, random: np.random.Generator, count: int) -> None:
        cell = -(-side // cells)
        self._matrix, self._pixels = stretching(cells, side + cell), np.arange(side)
        self._shifts = random.integers(cell + 1, size=(count, 1))

    def __getitem__(self, masks: slice) -> Array:
        matrices: Array = self._matrix[self._shifts[masks] + self._pixels]
        return matrices
