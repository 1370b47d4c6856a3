"""The timelines of several ranks as one. A lone profile is a timeline of one part."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from mindinsight.core.errors import NotFoundError
from mindinsight.model.series import Array
from mindinsight.profiler import timeline
from mindinsight.profiler.profile import Imported
from mindinsight.profiler.results import Tally

_NUMBERS, _ROWS = 2**32, 2**20
"""How many slices or labels, and how many lines, each part has to itself."""


@dataclass(frozen=True)
class Part:
    """A time of its own is `time * pace + shift` in the whole. `place` numbers it there."""

    profile: Imported
    place: int = 0
    prefix: str = ""
    shift: float = 0
    pace: float = 1

    def outward(self, times: Any) -> Any:
        return times + np.rint(times * (self.pace - 1) + self.shift).astype(np.int64)

    def inward(self, time: int) -> int:
        return round((time - self.shift) / self.pace) if self.shift or self.pace != 1 else time

    def row(self, rows: Any) -> Any:
        return rows + self.place * _ROWS

    def number(self, numbers: Any) -> Any:
        """Of slices or labels."""
        return np.asarray(numbers, np.int64) + self.place * _NUMBERS

    def brief(self, own: dict[str, Any]) -> dict[str, Any]:
        times = {name: int(self.outward(own[name])) for name in ("start", "end")}
        return {**own, **times, "id": int(self.number(own["id"])), "row": self.row(own["row"])}


def _part(parts: Sequence[Part], number: int, size: int) -> tuple[Part, int]:
    if not 0 <= number // size < len(parts):
        raise NotFoundError(f"There is no slice or line {number} in this timeline.")
    return parts[number // size], number % size


def visible(
    parts: Sequence[Part], table: str, rows: Sequence[int], start: int, end: int, pixels: int
) -> Iterator[tuple[int, Part, Array]]:
    """Each line that has anything, with its part and its entries, in that part's terms."""
    for row in rows:
        part, own = _part(parts, row, _ROWS)
        found = timeline.visible(
            part.profile, table, own, part.inward(start), part.inward(end), pixels
        )
        if found is not None:
            yield row, part, found


def arrows(parts: Sequence[Part], start: int, end: int) -> list[tuple[int, int, int, int]] | None:
    """The line and time of each one's two ends. None if they are too many to tell apart."""
    found: list[tuple[int, int, int, int]] = []
    for part in parts:
        if (own := timeline.arrows(part.profile, part.inward(start), part.inward(end))) is None:
            return None
        ends = part.row(own["source_row"]), part.outward(own["start"])
        found += zip(
            *(
                one.tolist()
                for one in (*ends, part.row(own["target_row"]), part.outward(own["end"]))
            )
        )
    return found


def details(parts: Sequence[Part], number: int) -> dict[str, Any]:
    part, own = _part(parts, number, _NUMBERS)
    found = timeline.details(part.profile, own)
    related = {
        name: found[name] and part.brief(found[name]) for name in ("parent", "launcher", "owner")
    }
    targets = list(map(part.brief, found["targets"]))
    return {
        **part.brief(found),
        **related,
        "targets": targets,
        "track": part.prefix + found["track"],
    }


def search(
    parts: Sequence[Part], query: str, after: int | None, since: int, backwards: bool
) -> tuple[int, int, dict[str, Any] | None]:
    """How many names hold a text, and the next after a slice or a time, with its place."""
    hits = [(part, *timeline.hits(part.profile, query)) for part in parts]
    start = np.concatenate([part.outward(starts) for part, starts, _ in hits])
    number = np.concatenate([part.number(numbers) for part, _, numbers in hits])
    if not len(number):
        return 0, 0, None
    place = int((start < since).sum()) - backwards
    if after is not None:
        time = _brief(parts, after)["start"]
        earlier = int(((start < time) | ((start == time) & (number < after))).sum())
        place = earlier - 1 if backwards else earlier + int((number == after).any())
    place %= len(number)
    return len(number), place, _brief(parts, int(number[np.argsort(start, kind="stable")[place]]))


def _brief(parts: Sequence[Part], number: int) -> dict[str, Any]:
    part, own = _part(parts, number, _NUMBERS)
    return part.brief(timeline.brief(part.profile, own))


def range_tallies(parts: Sequence[Part], start: int, end: int) -> list[Tally]:
    found = (
        replace(one, name=one.name if one.kind == "gap" else part.prefix + one.name)
        for part in parts
        for one in timeline.range_tallies(part.profile, part.inward(start), part.inward(end))
    )
    return sorted(found, key=lambda one: (-one.total_ns, one.name))
