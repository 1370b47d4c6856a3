"""A landscape as the value of a summary record, and back."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from mindinsight.core.text import decoded
from mindinsight.formats.wire import message, parse
from mindinsight.model.landscape import Coordinates, Landscape
from mindinsight.model.values import Tensor


def decode(tensor: Callable[[bytes], Tensor], data: bytes) -> Landscape:
    def axes(point: Any) -> Coordinates:
        given = point.x, point.y, point.z
        return Coordinates(*(tensor(one).values if one else np.empty(0) for one in given))

    source = parse("ms.Landscape", data)
    return Landscape(
        surface=axes(source.surface),
        path=axes(source.path.points),
        convergence_point=axes(source.convergence_point),
        intervals=tuple(source.path.intervals),
        decomposition=decoded(source.settings.decomposition),
        unit=decoded(source.settings.unit),
        steps_per_epoch=source.settings.steps_per_epoch,
        explained=tuple(source.explained),
        true_losses=tuple(source.true_losses),
    )


def encode(tensor: Callable[[Tensor], bytes], landscape: Landscape) -> bytes:
    def axes(points: Coordinates) -> dict[str, bytes]:
        named = points._asdict().items()
        return {name: tensor(Tensor(values, values.dtype.name)) for name, values in named}

    path = {"intervals": landscape.intervals, "points": axes(landscape.path)}
    payload: bytes = message("ms.Landscape")(
        surface=axes(landscape.surface),
        path=path if landscape.intervals else None,
        convergence_point=axes(landscape.convergence_point),
        settings={
            "decomposition": landscape.decomposition.encode(),
            "unit": landscape.unit.encode(),
            "steps_per_epoch": landscape.steps_per_epoch,
        },
        explained=landscape.explained,
        true_losses=landscape.true_losses,
    ).SerializeToString()
    return payload
