"""Pictures as PyTorch's `SummaryWriter` takes them, each as a batch (N, C, H, W)."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mindinsight.frameworks.arrays import snapshot

_AXES = "NCHW"


def batch(value: Any, axes: str) -> NDArray[Any]:
    """`axes` names those of the value, such as `HWC`. Only uint8 counts from 0 to 255."""
    array, axes = snapshot(value).values, axes.upper()
    missing = "".join(axis for axis in "NC" if axis not in axes)
    if sorted(missing + axes) != sorted(_AXES) or array.ndim != len(axes):
        raise ValueError(f"the dataformats {axes!r} do not fit the shape {array.shape}")
    array = array.reshape((1,) * len(missing) + array.shape)
    array = array.transpose([(missing + axes).index(axis) for axis in _AXES])
    if array.shape[1] not in (1, 3, 4):
        raise ValueError(f"expected 1, 3 or 4 channels, but got {array.shape[1]}")
    return array if array.dtype == np.uint8 else array.astype(np.float32, copy=False)


def with_boxes(
    pictures: NDArray[Any], boxes: Any, labels: Sequence[str] | None, scale: float
) -> NDArray[Any]:
    """A batch of one, with a red frame for each row `left, top, right, bottom`."""
    from PIL import Image, ImageDraw  # Other recordings need no Pillow.

    [pixels] = pictures if pictures.dtype == np.uint8 else np.clip(pictures, 0, 1) * 255
    colours = np.broadcast_to(pixels[:3], (3, *pixels.shape[1:]))
    picture = Image.fromarray(colours.astype(np.uint8).transpose(1, 2, 0))
    picture = picture.resize((int(picture.width * scale), int(picture.height * scale)))
    pen = ImageDraw.Draw(picture)
    for number, box in enumerate((snapshot(boxes).values.reshape(-1, 4) * scale).tolist()):
        pen.rectangle(box, outline="red")
        if labels:
            pen.text((box[0] + 2, box[1] + 1), str(labels[number]), fill="red")
    return batch(np.asarray(picture), "HWC")


def drawn(figures: Any, close: bool) -> NDArray[Any]:
    """One of Matplotlib's figures, or a list of some of one size."""
    from matplotlib import pyplot
    from matplotlib.backends.backend_agg import FigureCanvasAgg

    pictures = []
    for figure in figures if isinstance(figures, (list, tuple)) else [figures]:
        canvas = FigureCanvasAgg(figure)
        canvas.draw()
        pictures.append(np.array(canvas.buffer_rgba())[..., :3])
        if close:
            pyplot.close(figure)
    return batch(np.stack(pictures), "NHWC")
