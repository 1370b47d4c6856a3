"""One interface to a monitor's values in a run, and to msprobe's tables."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np

from mindinsight.core.diagnostics import Diagnostic
from mindinsight.core.errors import FormatError, reason
from mindinsight.core.text import path_text
from mindinsight.formats import gradient_records as records
from mindinsight.formats import gradient_tables as tables
from mindinsight.model.gradients import FIGURES, GRAD_NORM, Buckets, Curve, Shape
from mindinsight.model.series import Array, Integers, Kind, SeriesKey
from mindinsight.store.gradient_folders import GradientTable
from mindinsight.store.run import Run

LAYOUT = SeriesKey(Kind.TEXT, records.LAYOUT)
_DIRECTIONS = SeriesKey(Kind.TENSOR, records.DIRECTIONS)


class Source(Protocol):
    name: str
    folder: Path
    format: str
    first_step: int
    """The number that its writer gives to a training's first step."""
    shapes: dict[str, Shape | None]
    """Of all parameters, in the network's order."""
    figures: list[str]
    steps: Integers
    """Each step of any curve, rising."""
    diagnostics: list[Diagnostic]

    @property
    def direction_steps(self) -> Integers: ...

    def curve(self, figure: str, parameter: str) -> Curve:
        """Empty if it was not recorded."""

    def signs(self, step: int, parameters: Sequence[str]) -> Array:
        """A row for each, as `gradient_records.directions` makes them."""

    def buckets(self, parameter: str, step: int) -> Buckets | None:
        """The histogram that is nearest to a step."""


def _nearest(steps: Integers, step: int) -> int:
    return int(np.abs(steps - float(step)).argmin())


class _Layout(NamedTuple):
    step: int
    rows: dict[str, int]


class RunSource:
    format, first_step = "MindInsight", 1

    def __init__(self, run: Run) -> None:
        self.name, self.folder, self._run = run.name, run.path, run
        self.diagnostics = list(run.snapshot.diagnostics)
        self.shapes: dict[str, Shape | None] = {}
        self._layouts: list[_Layout] = []
        for step, position in zip(*self._entries(LAYOUT)):
            try:
                shapes = records.read_layout(run.content(LAYOUT, int(position)))
            except FormatError as error:
                message = f"The text {records.LAYOUT!r} of step {step} is skipped: {error}."
                self.diagnostics.append(Diagnostic(path_text(run.path), None, message))
                shapes = {}
            self._layouts.append(_Layout(int(step), {name: row for row, name in enumerate(shapes)}))
            self.shapes = {**shapes, **{n: s for n, s in self.shapes.items() if n not in shapes}}
        self._tags = set(run.tags(Kind.SCALAR))
        prefixes = {tag.partition("/")[0] for tag in self._tags if "/" in tag}
        self.figures = [figure for figure in FIGURES if figure in prefixes]
        self.steps = self._scalars(records.TOTAL_NORM).step

    @property
    def direction_steps(self) -> Integers:
        return self._directions[0]

    def curve(self, figure: str, parameter: str) -> Curve:
        """A run that is being written may have more by now, which is left to the next source."""
        curve = self._scalars(records.tag_of(figure, parameter))
        if np.array_equal(curve.step, self.steps):
            return curve
        is_known = np.isin(curve.step, self.steps)
        return Curve(curve.step[is_known], curve.value[is_known])

    def signs(self, step: int, parameters: Sequence[str]) -> Array:
        steps, positions = self._directions
        table = self._run.content(_DIRECTIONS, int(positions[np.searchsorted(steps, step)])).values
        rows = next((one.rows for one in reversed(self._layouts) if one.step <= step), {})
        if table.shape != (len(rows), records.WORDS) or table.dtype != np.int32:
            return records.directions([None] * len(parameters))
        padded: Array = np.concatenate([table, records.directions([None])])
        return padded[[rows.get(name, -1) for name in parameters]]

    def buckets(self, parameter: str, step: int) -> Buckets | None:
        key = SeriesKey(Kind.HISTOGRAM, records.tag_of(records.HISTOGRAM, parameter))
        steps, positions = self._entries(key)
        if not len(steps):
            return None
        place = _nearest(steps, step)
        found = self._run.content(key, int(positions[place]))
        edges = [*found.left.tolist(), *found.right[-1:].tolist()]
        return Buckets(int(steps[place]), edges, found.count.tolist())

    @cached_property
    def _directions(self) -> tuple[Integers, Integers]:
        return self._entries(_DIRECTIONS)

    def _entries(self, key: SeriesKey) -> tuple[Integers, Integers]:
        """The steps and the positions of the current entries."""
        if not self._run.has(key):
            return np.empty(0, np.int64), np.empty(0, np.int64)
        history = self._run.history(key)
        return history.x, history.positions

    def _scalars(self, tag: str) -> Curve:
        if tag not in self._tags:
            return Curve.empty()
        points = self._run.curve(SeriesKey(Kind.SCALAR, tag)).placed
        return Curve(points.step, points.value)


class TableSource:
    format, first_step = "msprobe", 0

    def __init__(self, name: str, table: GradientTable) -> None:
        self.name, self.folder, self._table = name, table.found.folder, table
        self.diagnostics, self.steps = list(table.diagnostics), table.steps
        has_reduced = bool(table.names["reduced"])
        gradient = "reduced" if has_reduced else "unreduced"
        weight = "param_origin" if table.names["param_origin"] else "param_updated"
        places = {
            **{f"grad_{column}": (gradient, column) for column in tables.COLUMNS},
            **({"unreduced_norm": ("unreduced", "norm")} if has_reduced else {}),
            "weight_norm": (weight, "norm"),
            "moment1_norm": ("exp_avg", "norm"),
            "moment2_norm": ("exp_avg_sq", "norm"),
        }
        self._places = {figure: at for figure, at in places.items() if at in table.columns}
        self.figures = [figure for figure in FIGURES if figure in self._places]
        # Unreduced gradients are written as the backward pass makes them.
        orders = [names for scope, names in table.names.items() if scope != "unreduced"]
        orders.append(table.names["unreduced"][::-1])
        self.shapes = {name: table.shapes.get(name) for names in orders for name in names}
        summaries = (tables.summary_step(name) for name in table.found.files)
        self._summaries = np.array(sorted(one for one in summaries if one is not None), np.int64)
        if GRAD_NORM not in self.figures and self.figures:
            self._note(path_text(self.folder), "No norms of gradients, which most rules need.")

    @cached_property
    def direction_steps(self) -> Integers:
        has_folder = [bool(tables.direction_folder(self.folder, s)) for s in self._summaries]
        steps: Integers = self._summaries[np.array(has_folder, bool)]
        return steps

    def curve(self, figure: str, parameter: str) -> Curve:
        place = self._places.get(figure)
        return self._table.curve(*place, parameter) if place else Curve.empty()

    def direction(self, step: int, parameter: str) -> Array | None:
        """Of all elements."""
        folder = tables.direction_folder(self.folder, step)
        if not (path := folder and tables.direction_file(folder, parameter)):
            return None
        try:
            return tables.read_direction(path, self.shapes[parameter])
        except (OSError, FormatError) as error:
            self._note(path_text(path), f"The file cannot be read: {reason(error)}.")
            return None

    def signs(self, step: int, parameters: Sequence[str]) -> Array:
        whole = (self.direction(step, name) for name in parameters)
        return records.directions([None if d is None else records.packed_signs(d) for d in whole])

    def buckets(self, parameter: str, step: int) -> Buckets | None:
        if not len(self._summaries):
            return None
        nearest = int(self._summaries[_nearest(self._summaries, step)])
        return tables.read_buckets(self.folder, nearest, parameter)

    def _note(self, file: str, message: str) -> None:
        if (diagnostic := Diagnostic(file, None, message)) not in self.diagnostics:
            self.diagnostics.append(diagnostic)
