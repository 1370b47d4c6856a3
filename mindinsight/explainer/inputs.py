"""Checking what a user hands to a method, and calling the network on it."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from mindinsight.core.errors import InvalidValueError
from mindinsight.frameworks.adapter import Adapter, one_hot
from mindinsight.frameworks.arrays import snapshot
from mindinsight.model.series import Array

Activation = Callable[[Any], Any]
BATCH_SIZE = 32


def images_of(inputs: Any) -> Array:
    images = snapshot(inputs).values
    if images.ndim != 4 or not images.size:
        hint = " For one image, pass image[None]." * (images.ndim == 3)
        raise InvalidValueError(
            f"Expected images of the shape (N, channels, height, width), not {images.shape}.{hint}"
        )
    if not np.isfinite(images).all():
        raise InvalidValueError("The images hold NaN or an infinity.")
    return images if images.dtype == np.float64 else images.astype(np.float32, copy=False)


def targets_of(targets: Any, count: int) -> Array:
    """As (N, K): K classes for each of the images."""
    given = snapshot(targets).values
    if given.dtype.kind not in "iu" or (given < 0).any():
        raise InvalidValueError("The targets must be numbers of classes: integers from 0.")
    if given.ndim > 2 or not given.size or (given.ndim and len(given) != count):
        raise InvalidValueError(
            f"Expected one target, or targets of the shape ({count},) or ({count}, K) for "
            f"{count} images, not {given.shape}."
        )
    return given.reshape(count, -1) if given.ndim else np.full((count, 1), given)


def pieces(count: int, size: int) -> Iterator[slice]:
    return (slice(start, min(start + size, count)) for start in range(0, count, size))


@contextmanager
def examining(adapter: Adapter) -> Iterator[None]:
    with adapter.eagerly(), adapter.evaluating():
        yield


def predictions(
    adapter: Adapter, images: Array, activation: Activation | None, batch_size: int = BATCH_SIZE
) -> Array:
    batches = (adapter.tensor(images[part]) for part in pieces(len(images), batch_size))
    return np.concatenate([adapter.array(adapter.outputs(one, activation)) for one in batches])


def columns(scores: Array, classes: Array) -> Array:
    """The scores of some classes, which the network must have."""
    one_hot(classes, scores.shape[1])
    return scores[:, classes].astype(np.float64)
