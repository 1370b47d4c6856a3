"""Arrays as pictures, and changing their size."""

from __future__ import annotations

from typing import Any

import numpy as np
from PIL import Image

from mindinsight.model.series import Array

_HEAT = np.array([(0, 0, 4), (87, 16, 110), (188, 55, 84), (249, 142, 9), (252, 255, 164)])
_OPACITY, _BRIGHTEST = 0.65, 99.5


def stretching(old: int, new: int) -> Array:
    """The (new, old) matrix that interpolates linearly between the centres of pixels."""
    places = np.clip((np.arange(new) + 0.5) * old / new - 0.5, 0, old - 1)
    return np.asarray(np.maximum(1 - np.abs(places[:, None] - np.arange(old)), 0), np.float32)


def resized(maps: Array, height: int, width: int) -> Array:
    result: Array = stretching(maps.shape[-2], height) @ maps @ stretching(maps.shape[-1], width).T
    return result


def levels(values: Array, within: Array | None = None) -> Array:
    """From 0 to 255 over the range of `within`, by default their own."""
    low, high = (end(values if within is None else within) for end in (np.min, np.max))
    with np.errstate(invalid="ignore", divide="ignore"):
        return np.asarray(np.nan_to_num((values - low) / (high - low) * 255).round(), np.uint8)


def heat_levels(saliency: Array) -> Array:
    """The few highest pixels are cut off, since they would leave all others in the dark."""
    top = np.percentile(saliency, _BRIGHTEST)
    return levels(np.minimum(saliency, top) if top > saliency.min() else saliency)


def colours(image: Array) -> Array:
    """The three channels that are shown of (channels, height, width)."""
    return image[:3] if len(image) >= 3 else image[[0, 0, 0]]


def picture(image: Array) -> Image.Image:
    return Image.fromarray(levels(colours(image)).transpose(1, 2, 0))


def overlay(image: Array, saliency: Array) -> Image.Image:
    stops = np.linspace(0, 255, len(_HEAT))
    heat = np.stack([np.interp(heat_levels(saliency), stops, channel) for channel in _HEAT.T], -1)
    return Image.blend(picture(image), Image.fromarray(heat.astype(np.uint8)), _OPACITY)


def display(pictures: list[list[Any]]) -> None:
    """In a notebook's cell, or else in the system's viewer."""
    try:
        from IPython.display import display as shown
    except ImportError:
        shown = Image.Image.show
    for row in pictures:
        for one in row:
            shown(one)
