"""How far two runs' gradients point the same way: the share of elements with the same sign."""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import cached_property

import numpy as np

from mindinsight.accuracy.gradients.sources import Source, TableSource
from mindinsight.accuracy.gradients.survey import NEGLIGIBLE, Survey
from mindinsight.accuracy.gradients.wording import link
from mindinsight.accuracy.weight_names import translated
from mindinsight.core.errors import InvalidValueError, NotFoundError
from mindinsight.core.findings import Finding, Severity
from mindinsight.core.text import listed, path_text, suggestion
from mindinsight.formats import gradient_records as records
from mindinsight.model.gradients import Curve
from mindinsight.model.series import Array, Floats

SIMILARITY = "similarity"
_PARTED = 0.9
_LEAST_FLIPS = 4


class Similarity:
    """Steps and parameters go by their names in the first run.

    Attributes:
        against: The name of the second run.
        steps: Those in which both runs have directions.
        parameters: Each one that has a partner, with that one's name.
        unmatched: The others, of the first run and of the second.
        shares: A row for each parameter and a column for each step. NaN is what either run lacks.
    """

    def __init__(self, survey: Survey, other: Source) -> None:
        self._survey, self._own, self._other = survey, survey.source, other
        own, self.against = survey.source, other.name
        self._shift = other.first_step - own.first_step
        for source in (own, other):
            if not len(source.direction_steps):
                raise InvalidValueError(
                    f"{path_text(source.folder)} has no directions. GradientMonitor records them, "
                    "and so does msprobe's grad tool at the levels L1 and L2, but not its monitor."
                )
        self.steps = np.intersect1d(own.direction_steps, other.direction_steps - self._shift)
        self.parameters = _partners(own, other)
        self._rows = {name: row for row, name in enumerate(self.parameters)}
        taken = set(self.parameters.values())
        self.unmatched = (
            [name for name in own.shapes if name not in self.parameters],
            [name for name in other.shapes if name not in taken],
        )
        if not (len(self.steps) and self.parameters):
            what = "no parameter of the same name and shape" if len(self.steps) else "no step"
            folders = " and ".join(path_text(source.folder) for source in (own, other))
            raise InvalidValueError(f"{folders} have {what} in common.")
        self._sizes = np.array([math.prod(own.shapes[name] or ()) for name in self.parameters])
        self.shares = np.stack([self._shares(step) for step in self.steps.tolist()], axis=1)

    def curve(self, parameter: str) -> Curve:
        """One parameter's shares."""
        if parameter not in self._own.shapes:
            hint = suggestion(parameter, self._own.shapes)
            raise NotFoundError(f"There is no parameter {parameter!r}.{hint}")
        row = self._rows.get(parameter)
        return Curve.empty() if row is None else Curve(self.steps, self.shares[row]).finite()

    def other_curve(self, figure: str, parameter: str) -> Curve:
        """A figure of a parameter's partner."""
        partner = self.parameters.get(parameter)
        steps, values = self._other.curve(figure, partner) if partner else Curve.empty()
        return Curve(steps - self._shift, values)

    @cached_property
    def overall(self) -> Curve:
        """The share of all elements, so that a parameter counts by its size."""
        weights = self._sizes[:, None] * ~np.isnan(self.shares)
        with np.errstate(invalid="ignore"):
            means = np.nansum(weights * self.shares, axis=0) / weights.sum(axis=0)
        return Curve(self.steps, means).finite()

    @cached_property
    def findings(self) -> list[Finding]:
        return list(self._parting())

    def _parting(self) -> Iterator[Finding]:
        """The sign of what is only rounding says nothing, and neither do one or two elements."""
        norms = np.array([self._survey.parameters[n].row.median_norm or 0 for n in self.parameters])
        is_telling = (norms > NEGLIGIBLE * norms.max()) | (not norms.any())
        flips = (1 - self.shares) * self._sizes[:, None]
        is_apart = (self.shares < _PARTED) & (flips > _LEAST_FLIPS - 0.5) & is_telling[:, None]
        if not is_apart.any():
            return
        column = int(is_apart.any(axis=0).argmax())
        names = [name for name, is_so in zip(self.parameters, is_apart[:, column]) if is_so]
        name, step = names[-1], int(self.steps[column])
        message = (
            f"At step {step:,} only {self.shares[self._rows[name], column]:.0%} of the signs of "
            f"{name} agree with those in the other run."
        )
        if names[1:]:
            message += f" Before it in the network, {listed(names[-2::-1])} differ too."
        if equal := int((self.shares < 1).any(axis=0).argmax()):
            message += f" Up to step {self.steps[equal - 1]:,} all compared signs are equal."
        advice = (
            "Rounding alone parts two runs in time, but slowly. If the map changes at once, look "
            "at what happens in this step."
            if column
            else "With the same weights and data, the cause is at this parameter or between it and "
            "the loss. Capture this step in both runs, and mindinsight compare names the call."
        )
        address = link(
            self._own.name, against=self.against, figure=SIMILARITY, parameter=name, step=step
        )
        severity: Severity = "info" if column else "warning"
        yield Finding("directions-part", severity, message, advice, address, step=step, name=name)

    def _shares(self, step: int) -> Floats:
        own, other, other_step = self._own, self._other, step + self._shift
        if isinstance(own, TableSource) and isinstance(other, TableSource):
            pairs = (
                (own.direction(step, name), other.direction(other_step, partner))
                for name, partner in self.parameters.items()
            )
            return np.array([_whole_share(*pair) for pair in pairs])
        first = own.signs(step, list(self.parameters))
        second = other.signs(other_step, list(self.parameters.values()))
        flips = np.unpackbits((first ^ second).astype(np.uint16).view(np.uint8), axis=1).sum(axis=1)
        is_absent = (first[:, 0] == records.ABSENT) | (second[:, 0] == records.ABSENT)
        return np.where(is_absent, np.nan, 1 - flips / np.clip(self._sizes, 1, records.SIGNS))


def _whole_share(first: Array | None, second: Array | None) -> float:
    if first is None or second is None or first.shape != second.shape or not first.size:
        return math.nan
    return np.count_nonzero(first == second) / first.size


def _partners(own: Source, other: Source) -> dict[str, str]:
    """By name. If that leaves some out although all shapes are the same in order, by order."""
    plain = {translated(name): name for name in other.shapes}
    pairs = {
        name: partner
        for name, shape in own.shapes.items()
        if (partner := name if name in other.shapes else plain.get(translated(name)))
        if other.shapes[partner] == shape
    }
    is_alike = list(own.shapes.values()) == list(other.shapes.values())
    return (
        dict(zip(own.shapes, other.shapes)) if is_alike and len(pairs) < len(own.shapes) else pairs
    )
