"""The timeline: what a viewport shows, and finding, summing and describing its slices."""

from __future__ import annotations

from bisect import bisect_right
from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np

from mindinsight.core.errors import NotFoundError
from mindinsight.formats.profiles.spill import records
from mindinsight.model.series import Array
from mindinsight.model.trace import NONE, Doubt, Flow
from mindinsight.profiler import zoom
from mindinsight.profiler.profile import Imported, known
from mindinsight.profiler.results import Tally

MOST_ARROWS = 600
MOST_LINKED = 50


def visible(
    profile: Imported, name: str, row: int, start: int, end: int, pixels: int
) -> Array | None:
    """Of the table `slices` or `counters`. What is narrower than a pixel is merged."""
    pixel = max((end - start) // pixels, 1)
    return zoom.visible(
        profile.file, name, profile.header.zoom_widths[name], row, start, end, pixel
    )


def _arrows(profile: Imported, start: int, end: int) -> Iterator[Array]:
    for _, part in profile.tables["arrows"].around((start,), (end,)):
        yield part[(part["start"] >= start) & (part["start"] <= end)]


def arrows(profile: Imported, start: int, end: int) -> Array | None:
    """Those that begin in a stretch of time. None if they are too many to tell apart."""
    found = [profile.tables["arrows"].take(np.empty(0, int))]
    for part in _arrows(profile, start, end):
        found.append(part)
        if sum(map(len, found)) > MOST_ARROWS:
            return None
    return np.concatenate(found)


def slices_between(profile: Imported, rows: Iterable[int], start: int, end: int) -> Array:
    """All that touch a stretch of time, by line and start."""
    columns = ("id", "row", "start", "end", "label")
    parts = [
        records(**{name: entries[name] for name in columns})
        for row in rows
        for entries in zoom.window(profile.tables["slices"], row, start, end)
    ]
    return np.concatenate(parts) if parts else np.empty(0, [(name, "i8") for name in columns])


def range_tallies(profile: Imported, start: int, end: int) -> list[Tally]:
    """What runs in a stretch of time, by name. A slice counts with its part inside."""
    counts, times = np.zeros((2, len(profile.labels)))
    for row in range(len(profile.header.rows)):
        for part in zoom.window(profile.tables["slices"], row, start, end):
            inside = np.minimum(part["end"], end) - np.maximum(part["start"], start)
            counts += np.bincount(part["label"], minlength=len(counts))
            times += np.bincount(part["label"], inside, len(times))
    sums: dict[tuple[str, str], tuple[int, int]] = {}
    for number in np.flatnonzero(counts).tolist():
        key = profile.labels[number].name, profile.labels[number].work.name.lower()
        count, time = sums.get(key, (0, 0))
        sums[key] = count + int(counts[number]), time + int(times[number])
    found = (Tally(*key, *figures) for key, figures in sums.items())
    return sorted(found, key=lambda one: (-one.total_ns, one.name))


def hits(profile: Imported, query: str) -> tuple[Array, Array]:
    """The starts and the numbers of the slices whose names hold a text."""
    is_hit = np.array([query.lower() in label.name.lower() for label in profile.labels], bool)
    starts, numbers = [np.empty(0, np.int64)], [np.empty(0, np.int64)]
    for first, part in profile.tables["slices"].parts() if is_hit.any() else ():
        rows = np.flatnonzero(is_hit[part["label"]])
        starts.append(part["start"][rows])
        numbers.append(rows + first)
    return np.concatenate(starts), np.concatenate(numbers)


def _slice(profile: Imported, number: int) -> Any:
    if not 0 <= number < len(profile.tables["slices"]):
        raise NotFoundError(f"There is no slice {number} in {profile.name}.")
    return profile.tables["slices"][number]


def brief(profile: Imported, number: int) -> dict[str, Any]:
    row = _slice(profile, number)
    label = profile.labels[row["label"]]
    places = {name: int(row[name]) for name in ("row", "start", "end")}
    return {"id": number, "name": label.name, "kind": label.work.name.lower(), **places}


def details(profile: Imported, number: int) -> dict[str, Any]:
    """All that is known of a slice, and the slices that it is linked with."""
    own = brief(profile, number)
    label, links = profile.labels[_slice(profile, number)["label"]], profile.tables["links"][number]
    track = profile.header.tracks[profile.header.rows[own["row"]]]
    related = {name: known(links[name]) for name in ("parent", "launcher", "owner")}
    operator = (
        label
        if links["owner"] == NONE
        else profile.labels[_slice(profile, links["owner"])["label"]]
    )
    return {
        **own,
        "track": f"{track.group} · {track.name}",
        "step": None if links["step"] == NONE else int(profile.steps["number"][links["step"]]),
        "is_suspect": label.doubt is not Doubt.NO,
        "shapes": label.shapes or operator.shapes,
        "dtypes": label.dtypes or operator.dtypes,
        "scope": "/".join(profile.scope(links["scope"], operator)),
        "stack": profile.stack(links["stack"], operator),
        "args": _args(profile, int(links["event"])),
        **{
            name: None if other in (None, number) else brief(profile, other or 0)
            for name, other in related.items()
        },
        "targets": [brief(profile, other) for other in _targets(profile, own)],
    }


def _args(profile: Imported, event: int) -> dict[str, Any]:
    from mindinsight.formats.profiles.chrome import event_args  # It brings in all readers.

    if event == NONE:
        return {}
    text = bisect_right(profile.header.texts, event) - 1
    return event_args(profile.file.get(f"events/{text}"), event - profile.header.texts[text])


def _targets(profile: Imported, source: dict[str, Any]) -> list[int]:
    """Where its own arrows lead, and what the calls inside it launch."""
    rows, found = np.array(profile.header.rows), dict[int, None]()
    for part in _arrows(profile, source["start"], source["end"]):
        is_inside = (rows[part["source_row"]] == rows[source["row"]]) & (
            part["source_row"] > source["row"]
        )
        is_launch = np.isin(part["flow"], (Flow.LAUNCH, Flow.OPERATOR))
        found |= dict.fromkeys(
            part["target"][(part["source"] == source["id"]) | (is_inside & is_launch)].tolist()
        )
        if len(found) >= MOST_LINKED:
            break
    return list(found)[:MOST_LINKED]
