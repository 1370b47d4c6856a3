"""A data set of noisy shapes, drawn at random places and sizes."""

from __future__ import annotations

from typing import Any

import numpy as np
from numpy.typing import NDArray

CLASSES = ("disc", "ring", "square", "frame", "cross", "triangle")
SIDE = 16


def shapes(count: int, seed: int) -> tuple[NDArray[np.float32], NDArray[np.int32]]:
    """Pictures as (N, 3, SIDE, SIDE) from 0 to 1, and the number of each one's class."""
    random = np.random.default_rng(seed)

    def each(low: float, high: float, channels: int = 1) -> NDArray[Any]:
        return random.uniform(low, high, (count, channels, 1, 1))

    radius, pixels = each(3.5, 5.5), np.arange(SIDE)
    x, y = (pixels - each(5.5, 9.5)) / radius, (pixels[:, None] - each(5.5, 9.5)) / radius
    circle, box = np.hypot(x, y), np.maximum(abs(x), abs(y))
    masks = [
        circle < 1,
        (circle < 1) & (circle > 0.6),
        box < 0.9,
        (box < 0.9) & (box > 0.55),
        (box < 1) & (np.minimum(abs(x), abs(y)) < 0.3),
        (y < 0.9) & (y > 2 * abs(x) - 1),
    ]
    labels = random.integers(len(CLASSES), size=count)
    ink = np.stack(masks)[labels, np.arange(count)] * each(0.3, 0.9, channels=3)
    pictures = ink + random.normal(0.1, 0.1, ink.shape)
    return np.clip(pictures, 0, 1).astype(np.float32), labels.astype(np.int32)


def scenes(count: int, seed: int) -> tuple[NDArray[Any], ...]:
    """Pictures of twice the side, with a shape somewhere. Then its class, and its box."""
    random, (patches, labels) = np.random.default_rng([seed, 1]), shapes(count, seed)
    pictures = random.normal(0.1, 0.1, (count, 3, 2 * SIDE, 2 * SIDE)).clip(0, 1)
    corners = random.integers(SIDE + 1, size=(count, 2))
    for picture, patch, (left, top) in zip(pictures, patches, corners):
        picture[:, top : top + SIDE, left : left + SIDE] = patch
    boxes = np.concatenate([corners + 2, np.full((count, 2), SIDE - 4)], axis=1)
    return pictures.astype(np.float32), labels, boxes
