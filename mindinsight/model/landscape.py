"""The loss over a plane through a network's weights."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import NamedTuple

from mindinsight.model.series import Array

Weights = Mapping[str, Array]


class Coordinates(NamedTuple):
    """`z` is the loss. On a surface, `z[row, column]` belongs to `x[column]` and `y[row]`."""

    x: Array
    y: Array
    z: Array


@dataclass(frozen=True, eq=False)
class Plane:
    """The weights `centre + x * first + y * second`."""

    centre: Weights
    first: Weights
    second: Weights

    def at(self, x: float, y: float) -> dict[str, Array]:
        return {
            name: centre + float(x) * self.first[name] + float(y) * self.second[name]
            for name, centre in self.centre.items()
        }


@dataclass(frozen=True, eq=False)
class Landscape:
    """`path` is a training's shadow on the plane, at the epochs or steps in `intervals`.

    MindSpore's own files have neither `explained`, each axis's share of the path's variance, nor
    `true_losses`, those of the weights themselves. No file has the `plane`.
    """

    surface: Coordinates
    path: Coordinates
    convergence_point: Coordinates
    intervals: tuple[int, ...]
    decomposition: str
    unit: str
    steps_per_epoch: int
    explained: tuple[float, ...] = ()
    true_losses: tuple[float, ...] = ()
    plane: Plane | None = None
