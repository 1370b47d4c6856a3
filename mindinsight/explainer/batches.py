"""The batches of a data set of either framework, as arrays."""

from __future__ import annotations

from collections.abc import Iterator, Sized
from dataclasses import dataclass
from typing import Any

import numpy as np

from mindinsight.core.errors import InvalidValueError
from mindinsight.explainer.inputs import images_of
from mindinsight.frameworks.arrays import snapshot
from mindinsight.model.series import Array


@dataclass(frozen=True, eq=False)
class Batch:
    """`labels` is (N, L), padded with negative numbers. `boxes` is (N, L, 4), one for each."""

    images: Array
    labels: Array
    boxes: Array | None

    def true_labels(self, row: int) -> list[int]:
        return sorted({int(label) for label in self.labels[row] if label >= 0})

    def mask(self, row: int, label: int) -> Array:
        """Where the label's boxes are."""
        mask = np.zeros(self.images.shape[2:], bool)
        if self.boxes is not None:
            for left, top, width, height in self.boxes[row, self.labels[row] == label]:
                rows, across = np.maximum([[top, top + height], [left, left + width]], 0)
                mask[slice(*rows), slice(*across)] = True
        return mask


def batch_count(dataset: Any) -> int | None:
    if hasattr(dataset, "get_dataset_size"):
        return int(dataset.get_dataset_size())
    try:
        return len(dataset) if isinstance(dataset, Sized) else None
    except TypeError:  # PyTorch's loader of a stream
        return None


def batches(dataset: Any, classes: int) -> Iterator[Batch]:
    """Each item is images, with or without labels, and with or without boxes."""
    if hasattr(dataset, "create_tuple_iterator"):
        dataset = dataset.create_tuple_iterator(num_epochs=1, output_numpy=True)
    for item in dataset:
        columns = item if isinstance(item, (tuple, list)) else [item]
        if isinstance(item, dict) or not 1 <= len(columns) <= 3:
            raise InvalidValueError(
                "Expected each batch to be (images), (images, labels) or (images, labels, boxes)."
            )
        images, *rest = (snapshot(column).values for column in columns)
        yield _batch(images_of(images[None] if images.ndim == 3 else images), rest, classes)


def _batch(images: Array, rest: list[Array], classes: int) -> Batch:
    count = len(images)
    labels = rest[0] if rest else np.empty((count, 0), int)
    if (count > 1 and labels.shape[:1] != (count,)) or (labels % 1).any():
        raise InvalidValueError(
            f"Expected labels as whole numbers of the shape ({count},) or ({count}, L), not "
            f"{labels.dtype} of the shape {labels.shape}."
        )
    labels = labels.reshape(count, labels.size // count).astype(int)
    if labels.size and labels.max() >= classes:
        raise InvalidValueError(f"The data has the label {labels.max()}, but only {classes} names.")
    if len(rest) < 2:
        return Batch(images, labels, None)
    if rest[1].shape[-1:] != (4,) or rest[1].size != 4 * labels.size:
        raise InvalidValueError(
            f"Expected boxes of the shape {(*labels.shape, 4)}, each its left, top, width and "
            f"height, not {rest[1].shape}."
        )
    return Batch(images, labels, rest[1].reshape(count, -1, 4).round().astype(int))
