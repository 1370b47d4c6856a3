"""A landscape as plain lists, for the page and for `--json`."""

from dataclasses import dataclass
from typing import Optional

import numpy as np

from mindinsight.model.landscape import Landscape
from mindinsight.model.values import Unbounded


@dataclass
class PathPoint:
    """`loss` is that on the plane, and `true_loss` that of the weights themselves."""

    number: int
    x: Unbounded
    y: Unbounded
    loss: Unbounded
    true_loss: Optional[Unbounded]


@dataclass
class Terrain:
    """`losses` has a row for each `y`. `explained` is each axis's share of the path's variance."""

    name: str
    decomposition: str
    unit: str
    x: list[float]
    y: list[float]
    losses: list[list[Unbounded]]
    least_loss: Optional[float]
    greatest_loss: Optional[float]
    final_loss: Optional[Unbounded]
    path: list[PathPoint]
    explained: list[float]


def terrain(name: str, landscape: Landscape) -> Terrain:
    x, y, losses = landscape.surface
    finite, path = losses[np.isfinite(losses)], (axis.tolist() for axis in landscape.path)
    true = [*landscape.true_losses, *[None] * len(landscape.intervals)]
    return Terrain(
        name,
        landscape.decomposition,
        landscape.unit,
        x.tolist(),
        y.tolist(),
        losses.tolist(),
        float(finite.min()) if finite.size else None,
        float(finite.max()) if finite.size else None,
        next(iter(landscape.convergence_point.z.ravel().tolist()), None),
        list(map(PathPoint, landscape.intervals, *path, true)),
        [share for share in landscape.explained if 0 <= share <= 1],
    )
