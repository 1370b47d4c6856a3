"""The loss landscape of a network of either framework."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, Literal, Union

import numpy as np

from mindinsight.collect.landscape_plan import LEAST_POINTS, check_size
from mindinsight.collect.options import positive
from mindinsight.collect.record import SummaryRecord
from mindinsight.core.errors import InvalidValueError
from mindinsight.core.files import is_remote
from mindinsight.core.output_folders import writable_folder
from mindinsight.core.progress import Report, reporting
from mindinsight.frameworks.adapter import Adapter
from mindinsight.landscape import planes
from mindinsight.landscape.crew import Crew, Meter, Subject
from mindinsight.landscape.journal import Journal
from mindinsight.landscape.weights import Kept, only
from mindinsight.model.landscape import Coordinates, Landscape, Plane, Weights
from mindinsight.model.series import Array

Directions = Union[Literal["pca", "random"], tuple[Any, Any]]

_MARGIN, _NARROWEST = 0.2, 0.05


def loss_landscape(
    network: Any,
    loss: Callable[[Any], Any],
    path: Mapping[int, Any] | Sequence[Any] = (),
    *,
    directions: Directions | None = None,
    size: int = 25,
    span: float | None = None,
    log_dir: str | os.PathLike[str] | None = None,
    unit: Literal["epoch", "step"] = "epoch",
    batch_statistics: bool = True,
    workers: int = 1,
    seed: int = 0,
    progress: Report | None = None,
) -> Landscape:
    """The loss on a grid around the end of a path, or around the weights that the network has.

    >>> loss_landscape(net, lambda net: criterion(net(x), y), checkpoints, log_dir="runs/a")

    Args:
        network: A MindSpore cell or a PyTorch module. It is left as it was.
        loss: Gives the network's loss, always on the same data.
        path: The weights along a training, each a checkpoint's path or a mapping by name. They
            count from 1, unless they come as a mapping by epoch or step.
        directions: `pca` of the path, which is the default if there is one. `random`, normalised
            by filter. Or two mappings of your own.
        size: Points along each axis, from 3 to 256.
        span: The axes run from `-span` to `span`. By default 1, but for `pca` they cover the path.
        log_dir: A run's folder, to write it into. A call that was interrupted then goes on.
        unit: What the path's numbers count.
        batch_statistics: Batch normalisation uses each batch's own, since running statistics suit
            only the weights that they were taken with. Dropout is off in any case.
        workers: Processes, this one among them. The others get a copy of `network` and `loss`.
        progress: Gets the share that is done, in place of a bar.
    """
    folder = None if log_dir is None else writable_folder(log_dir)
    subject = Subject(network, loss, batch_statistics)
    numbered = dict(sorted(path.items()) if isinstance(path, Mapping) else enumerate(path, 1))
    helpers = [lambda: subject] * (positive("workers", workers) - 1)
    with Meter(subject) as meter:
        kept = {n: Kept(one, meter.adapter, f"the {unit} {n}") for n, one in numbered.items()}
        ends = list(kept.values()) or [Kept(meter.adapter.values(), meter.adapter, "the network")]
        meter.load(ends[-1])
        with Crew(meter, helpers) as crew, reporting("Landscape", progress) as report:
            surveyor = Surveyor(crew, size, folder, seed)
            chosen = directions or ("pca" if kept else "random")
            landscape = replace(surveyor.survey(ends[-1], kept, chosen, span, report), unit=unit)
    surveyor.write([landscape])
    return landscape


@dataclass
class Surveyor:
    """With a local `folder`, what it has measured survives an interruption until it is written."""

    crew: Crew
    size: int
    folder: Path | None
    seed: int = 0
    _journals: list[Journal] = field(default_factory=list)

    def survey(
        self,
        end: Weights,
        path: Mapping[int, Weights],
        directions: Directions,
        span: float | None,
        report: Report,
    ) -> Landscape:
        check_size("size", self.size)
        if span is not None and not 0 < span < np.inf:
            raise InvalidValueError(f"span must be greater than 0, not {span}.")
        meter, points = self.crew.meter, list(path.values())
        plane = self._plane(meter.adapter, end, points, directions)
        places, explained = planes.shadow(points, plane) if path else (np.empty((0, 2)), ())
        x, y = _axes(places if directions == "pca" else None, span, self.size)
        true_losses = tuple(meter.loss(one) for one in points)
        centre = meter.loss(end)
        grid = np.stack(np.meshgrid(x, y), axis=-1).reshape(-1, 2)
        losses = self._losses(plane, np.concatenate([grid, places]), centre, report)
        return Landscape(
            Coordinates(x, y, losses[: len(grid)].reshape(len(y), len(x))),
            Coordinates(places[:, 0], places[:, 1], losses[len(grid) :]),
            Coordinates(np.zeros(1), np.zeros(1), np.array([centre])),
            tuple(path),
            {"pca": "PCA", "random": "Random"}[directions]
            if isinstance(directions, str)
            else "Given",
            unit="epoch",
            steps_per_epoch=1,
            explained=explained,
            true_losses=true_losses,
            plane=plane,
        )

    def write(self, landscapes: Sequence[Landscape]) -> None:
        """A landscape replaces an earlier one of the same interval."""
        if self.folder is None:
            return
        with SummaryRecord(self.folder, raise_exception=True, collect_origin=False) as record:
            record.set_mode("eval")
            for one in landscapes:
                ends = [one.intervals[0], one.intervals[-1]] if one.intervals else "final"
                record.add_value("landscape", f"landscape_{ends}", one)
            record.record(0)
        for journal in self._journals:
            journal.path.unlink(missing_ok=True)

    def _plane(
        self, network: Adapter, end: Weights, path: list[Weights], directions: Directions
    ) -> Plane:
        if not (names := network.trained()):
            raise InvalidValueError("The network has no weight that takes a gradient.")
        centre = only(end, names)
        if directions == "random":
            return planes.random_plane(centre, self.seed)
        if directions == "pca":
            if len(path) < LEAST_POINTS:
                raise InvalidValueError(f"PCA needs a path of at least {LEAST_POINTS} points.")
            return planes.principal_plane(path, centre, self.seed)
        if isinstance(directions, str) or len(directions) != 2:
            raise InvalidValueError("directions must be 'pca', 'random' or a pair of mappings.")
        return Plane(
            centre, *(only(Kept(one, network, "a direction"), names) for one in directions)
        )

    def _losses(self, plane: Plane, points: Array, centre: float, report: Report) -> Array:
        journal = None
        if self.folder and not is_remote(self.folder):
            journal = Journal(self.folder, plane, points, centre)
        known = dict(journal.known) if journal else {}
        self._journals += [journal] if journal else []
        wanted = {key: (x, y) for key, (x, y) in enumerate(points.tolist()) if key not in known}
        for key, loss in self.crew.losses(plane, wanted):
            known[key] = loss
            if journal:
                journal.add(key, loss)
            report(len(known) / len(points))
        return np.array([known[key] for key in range(len(points))])


def _axes(places: Array | None, span: float | None, size: int) -> list[Array]:
    if places is None or span is not None:
        return [np.linspace(-(span or 1), span or 1, size)] * 2
    widths = np.ptp(places, axis=0)
    margins = _MARGIN * np.where(widths < _NARROWEST * widths.max(), widths.max(), widths)
    return list(np.linspace(places.min(axis=0) - margins, places.max(axis=0) + margins, size).T)
