"""An imported profile, and a range of its steps."""

from __future__ import annotations

from functools import cached_property

import msgspec
import numpy as np

from mindinsight.core.diagnostics import Diagnostic
from mindinsight.core.errors import NotFoundError
from mindinsight.core.links import tab_link
from mindinsight.model.series import Array
from mindinsight.model.trace import DEVICE_WORK, NONE, Label, Work
from mindinsight.profiler.header import HEADER, ROOT, Header
from mindinsight.profiler.matrix_units import UNIT_NAMES
from mindinsight.profiler.sums import KEYS, reduced
from mindinsight.store.trace_file import TraceFile


class Imported:
    """One rank's profile, as the cache has it."""

    def __init__(self, name: str, file: TraceFile) -> None:
        self.name, self.file, self.tables = name, file, file.tables
        self.header = msgspec.json.decode(file.get(HEADER), type=Header)
        self.labels = self.header.labels
        self.steps = self.tables["steps"].whole
        self.rank = self.header.rank or 0
        self.diagnostics = [Diagnostic(*one) for one in self.header.diagnostics]
        self.work = np.array([label.work for label in self.labels], np.int8)
        """Of each label."""
        self.has_device = self.has(Work.KERNEL, Work.COLLECTIVE)
        self.matrix_unit = UNIT_NAMES.get(self.header.platform) if self.has_device else None

    def has(self, *sorts: Work) -> bool:
        return bool(np.isin(self.work, sorts).any())

    def path(self, number: int) -> list[str]:
        """The names of a path of scopes or frames, the outermost first."""
        names = []
        while number != ROOT:
            number, label = self.header.paths[number]
            names.append(self.labels[label].name)
        return names[::-1]

    def scope(self, path: int, label: Label) -> list[str]:
        return self.path(path) + (label.scope.split("/") if label.scope else [])

    def stack(self, path: int, label: Label) -> str:
        """The innermost line first."""
        return label.stack or "\n".join(reversed(self.path(path)))

    @cached_property
    def whole(self) -> Excerpt:
        return Excerpt(self, None, None)

    def excerpt(self, first: int | None = None, last: int | None = None) -> Excerpt:
        """By the numbers of the steps, both included."""
        return self.whole if first is None and last is None else Excerpt(self, first, last)


class Excerpt:
    """Some steps. The whole profile also has what lies outside all steps."""

    def __init__(self, profile: Imported, first: int | None, last: int | None) -> None:
        self.profile, self.labels = profile, profile.labels
        self.is_whole = first is None and last is None
        numbers = profile.steps["number"]
        is_chosen = (numbers >= (NONE if first is None else first)) & (
            numbers <= (numbers.max(initial=0) if last is None else last)
        )
        if not self.is_whole and not is_chosen.any():
            known = (
                f"Its steps are {numbers[0]} to {numbers[-1]}." if len(numbers) else "It has none."
            )
            raise NotFoundError(f"{profile.name} has no such steps. {known}")
        self.places = np.flatnonzero(is_chosen)
        self.steps = profile.steps[is_chosen]
        self.split_steps = self.steps[self.steps["compute"] != NONE]
        self.start = 0 if self.is_whole else int(self.steps["start"][0])
        self.end = profile.header.span if self.is_whole else int(self.steps["end"][-1])

    def sums(self, *reported: str) -> Array:
        """For the whole profile, the first of the profiler's own sums that it has, or else ours."""
        if by := self.reported_by(*reported):
            return self.profile.tables[f"sums by {by}"].whole
        return self._all if self.is_whole else self.stepped

    def reported_by(self, *reported: str) -> str | None:
        found = (by for by in reported if f"sums by {by}" in self.profile.tables)
        return next(found, None) if self.is_whole else None

    @cached_property
    def by_step(self) -> Array:
        sums = self.profile.tables["sums"].whole
        chosen: Array = sums[np.isin(sums["step"], self.places)]
        return chosen

    @cached_property
    def stepped(self) -> Array:
        """Our sums over the steps alone."""
        return reduced(self.by_step, *KEYS[1:])

    @cached_property
    def _all(self) -> Array:
        return reduced(self.profile.tables["sums"].whole, *KEYS[1:])

    def of(self, sums: Array, *sorts: Work) -> Array:
        chosen: Array = sums[np.isin(self.profile.work[sums["label"]], sorts)]
        return chosen

    def per_step(self, total: float) -> int:
        """Of a sum over the steps whose work was recorded."""
        return round(total / max(len(self.split_steps), 1))

    def main_time(self, sums: Array) -> Array:
        """The time that counts in each row: the device's, or the host's own if there is none."""
        is_device = np.isin(self.profile.work[sums["label"]], DEVICE_WORK)
        time: Array = sums["own"] * (is_device == self.profile.has_device)
        return time

    def link(self, view: str, **settings: object) -> str:
        """The page's address of a view of these steps."""
        steps = None if self.is_whole else "{}~{}".format(*self.steps["number"][[0, -1]])
        return tab_link(
            "profile", **{"name": self.profile.name, "view": view, "steps": steps, **settings}
        )


def known(value: object) -> int | None:
    """A figure of a table, which may be NONE."""
    number = int(value)  # type: ignore[call-overload]
    return None if number == NONE else int(number)
